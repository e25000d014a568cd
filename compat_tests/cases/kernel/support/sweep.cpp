// Builds one module from a table of forms, runs it and records what each form gave.
#include "compat_tests/cases/kernel/support/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <iterator>
#include <map>

namespace corpus {
namespace {

// The assembler's time is mostly for each kernel, but one form that a driver lacks fails its whole kernel.
constexpr std::size_t forms_per_kernel = 24;
constexpr unsigned block_size = 128;
constexpr std::size_t cell_bytes = 64;
constexpr std::size_t column_bytes = sample_count * sizeof(Bits);

constexpr std::string_view parameters =
    "(.param .u64 operand_table, .param .u64 result_table, .param .u64 cells)";
constexpr std::string_view prologue = R"(
{
.shared .align 128 .b8 shared_cells[8192];
.local .align 16 .b8 local_cell[64];
.reg .pred live, p, q;
.reg .b16 h;
.reg .b32 sample, lane, in_shared, r, s;
.reg .b64 operands, results, in_global, in_local, to_global, to_shared, to_local, x, y;
mov.u32 r, %tid.x;
mov.u32 s, %ctaid.x;
mad.lo.u32 sample, s, 128, r;
and.b32 lane, r, 31;
mov.u32 in_shared, shared_cells;
mad.lo.u32 in_shared, r, 64, in_shared;
cvt.u64.u32 x, in_shared;
cvta.shared.u64 to_shared, x;
mov.u64 in_local, local_cell;
cvta.local.u64 to_local, in_local;
ld.param.u64 x, [cells];
mad.wide.u32 to_global, sample, 64, x;
cvta.to.global.u64 in_global, to_global;
ld.param.u64 x, [operand_table];
mad.wide.u32 operands, sample, 8, x;
ld.param.u64 x, [result_table];
mad.wide.u32 results, sample, 8, x;
and.b32 r, sample, 0x2c5;
setp.ne.u32 live, r, 0x2c1;
)";

// Replaces T, U and W in a list of types by what they are for this form.
std::vector<std::string> resolve_types(std::string_view list, const std::vector<std::string>& suffixes) {
  std::vector<std::string> types = split(list, ' ');
  const std::string& last = suffixes.back();
  for (std::string& type : types) {
    if (type[0] == 'T') type.replace(0, 1, last);
    if (type[0] == 'U') type.replace(0, 1, suffixes[suffixes.size() - 2]);
    if (type[0] == 'W') type.replace(0, 1, last[0] + std::to_string(2 * OperandType{last}.element_bits));
  }
  return types;
}

std::string plain_code(const Sweep::Form& form) {
  std::string code = "@live $ d0";
  for (std::size_t index = 1; index < form.results.size(); ++index) code += fmt::format("|d{}", index);
  for (std::size_t index = 0; index < form.operands.size(); ++index) {
    code += fmt::format(", {}", operand_names[index]);
  }
  return code + ';';
}

// The form's code in a scope of its own, between the loads of its operands and the stores of its results.
std::string scope(const Sweep::Form& form, std::size_t operand_column, std::size_t result_column) {
  std::string before;
  std::string after;
  for (std::size_t index = 0; index < form.operands.size(); ++index) {
    const unsigned bits = OperandType{form.operands[index]}.register_bits();
    const char name = operand_names.at(index);
    const std::size_t offset = (operand_column + index) * column_bytes;
    before += bits == 1
                  ? fmt::format(".reg .pred {0}; ld.global.b32 r, [operands+{1}]; setp.ne.b32 {0}, r, 0;\n",
                                name, offset)
                  : fmt::format(".reg .b{0} {1}; ld.global.b{0} {1}, [operands+{2}];\n", bits, name, offset);
  }
  for (std::size_t index = 0; index < form.results.size(); ++index) {
    const unsigned bits = OperandType{form.results[index]}.register_bits();
    const std::size_t offset = (result_column + index) * column_bytes;
    before += bits == 1 ? fmt::format(".reg .pred d{0}; setp.lt.u32 d{0}, lane, 16;\n", index)
                        : fmt::format(".reg .b{0} d{1}; mov.b{0} d{1}, 0x5a;\n", bits, index);
    after += bits == 1 ? fmt::format("selp.b32 r, 1, 0, d{}; st.global.b32 [results+{}], r;\n", index, offset)
                       : fmt::format("st.global.b{} [results+{}], d{};\n", bits, offset, index);
  }
  return fmt::format("{{\n{}{}\n{}}}\n", before, form.code, after);
}

std::string operand_label(const std::vector<std::string>& types) {
  std::string label;
  for (const std::string& type : types) label += (label.empty() ? "" : " ") + type;
  return '(' + label + ')';
}

// The operand columns of a sweep, end to end. Forms with the same operand types share them.
class OperandTable {
 public:
  struct Entry {
    std::size_t first_column;
    std::vector<Column> columns;
  };

  const Entry& entry(const std::vector<std::string>& types) {
    if (const auto found = entries_.find(types); found != entries_.end()) return found->second;
    Entry entry{values_.size() / sample_count, make_operands(types)};
    for (std::size_t index = 0; index < types.size(); ++index) {
      const Column& column = entry.columns[index];
      values_.insert(values_.end(), column.begin(), column.end());
      print_details(fmt::format("operand {} of {}", operand_names[index], operand_label(types)), column);
    }
    return entries_.emplace(types, std::move(entry)).first->second;
  }

  [[nodiscard]] const Column& values() const { return values_; }

 private:
  std::map<std::vector<std::string>, Entry> entries_;
  Column values_ = Column(sample_count);  // Never empty, even if no form has operands.
};

void record_form(const Sweep::Form& form, const std::vector<Column>& operands, std::span<const Bits> values) {
  if (form.judge) {
    std::vector<Column> results;
    for (auto from = values.begin(); from != values.end(); from += sample_count) {
      results.emplace_back(from, from + sample_count);
    }
    compat::record(form.label, fmt::format("{} outside the bound", form.judge(operands, results)));
  } else {
    compat::record(form.label, digest(values));
  }
  // Forms with 128 bits of results or more move data about, and their first two warps show how.
  const bool is_wide = form.results.size() * OperandType{form.results[0]}.register_bits() >= 128;
  const std::size_t shown = is_wide ? 64 : sample_count;
  Column details;
  for (auto from = values.begin(); from != values.end(); from += sample_count) {
    std::copy_n(from, shown, std::back_inserter(details));
  }
  print_details(fmt::format("{} on {}", form.label, operand_label(form.operands)), details);
}

}  // namespace

void Sweep::add(std::string_view pattern, std::string_view signature, std::string_view code) {
  add_bounded(pattern, signature, nullptr, code);
}

void Sweep::add_bounded(std::string_view pattern, std::string_view signature, const Judge& judge,
                        std::string_view code) {
  const std::size_t equals = signature.find('=');
  for (const std::string& label : expand(pattern)) {
    const std::string name = label.substr(0, label.find(' '));
    const std::vector<std::string> suffixes = split(name, '.');
    Form form{.label = label,
              .results = resolve_types(signature.substr(0, equals), suffixes),
              .operands = resolve_types(signature.substr(equals + 1), suffixes),
              .judge = judge};
    form.code = code.empty() ? plain_code(form) : code;
    form.code = replace_all(replace_all(form.code, "$T", suffixes.back()), "$", name);
    forms_.push_back(std::move(form));
  }
}

void Sweep::run() const {
  OperandTable table;
  std::string text = declarations_;
  std::size_t result_columns = 0;
  for (std::size_t index = 0; index < forms_.size(); ++index) {
    const Form& form = forms_[index];
    if (index % forms_per_kernel == 0)
      text += fmt::format("\n.visible .entry forms_{}{} {}{}", index, parameters, directives_, prologue);
    text += scope(form, table.entry(form.operands).first_column, result_columns);
    result_columns += form.results.size();
    if ((index + 1) % forms_per_kernel == 0 || index + 1 == forms_.size()) text += "ret;\n}\n";
  }

  const Module module{ptx_module(text, target_)};
  const DeviceArray<Bits> operands{table.values()};
  const DeviceArray<Bits> results(result_columns * sample_count);
  const DeviceArray<std::byte> cells(sample_count * cell_bytes);
  for (std::size_t first = 0; first < forms_.size(); first += forms_per_kernel) {
    const CUresult result =
        module.run(fmt::format("forms_{}", first), {{sample_count / block_size}, {block_size}},
                   operands.address(), results.address(), cells.address());
    if (result != CUDA_SUCCESS) compat::observe("the kernel that starts with " + forms_[first].label, result);
  }

  Column values = results.read();
  if (ignores_payloads_) {
    const auto is_nan = [](Bits bits) { return std::isnan(std::bit_cast<double>(bits)); };
    std::ranges::replace_if(values, is_nan, ~Bits{0});
  }
  std::span<const Bits> rest = values;
  for (const Form& form : forms_) {
    const std::size_t count = form.results.size() * sample_count;
    record_form(form, table.entry(form.operands).columns, rest.first(count));
    rest = rest.subspan(count);
  }
}

}  // namespace corpus
