#include "cpu_driver/jit/translate/builder.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace opencudart::cpu::jit {
namespace {

std::string suffix(Type type) {
  const std::string element = type.kind == Type::Kind::pointer
                                  ? "p0"
                                  : fmt::format("{}{}", type.is_floating() ? 'f' : 'i', type.bits);
  return type.lanes == 0 ? element : fmt::format("v{}{}", type.lanes, element);
}

template <typename Range, typename Show>
std::string listed(const Range& items, Show show) {
  std::string all;
  for (const auto& item : items) all += (all.empty() ? "" : ", ") + show(item);
  return all;
}

std::string listed(std::initializer_list<Term> terms) {
  return listed(terms, [](const Term& it) { return text(it); });
}

std::string literal_vector(Type element, std::span<const int64_t> values) {
  return fmt::format("{} <{}>", text(element.with_lanes(values.size())),
                     listed(values, [&](int64_t it) { return text(constant(element, it)); }));
}

uint64_t unsigned_value(const Term& term) {
  return static_cast<uint64_t>(term.value) & UINT64_MAX >> (64 - term.type.bits);
}

// Masks and strides are often known, and the translation looks at them.
std::optional<Term> folded(std::string_view instruction, const Term& a, const Term& b) {
  if (!b.is_constant || b.type.bits > 64) return std::nullopt;
  const auto x = static_cast<uint64_t>(a.value);
  const auto y = static_cast<uint64_t>(b.value);
  const auto fold = [&](uint64_t result, int64_t identity) -> std::optional<Term> {
    if (a.is_constant) return constant(a.type, static_cast<int64_t>(result));
    return b.is(identity) ? std::optional{a} : std::nullopt;
  };
  if (instruction == "add") return fold(x + y, 0);
  if (instruction == "sub") return fold(x - y, 0);
  if (instruction == "mul") return fold(x * y, 1);
  if (instruction == "and") return fold(x & y, -1);
  if (instruction == "or") return fold(x | y, 0);
  if (instruction == "xor") return fold(x ^ y, 0);
  return std::nullopt;
}

}  // namespace

Term constant(Type type, int64_t value) {
  const int spare = 64 - type.bits;
  return {type, true, static_cast<int64_t>(static_cast<uint64_t>(value) << spare) >> spare};
}

std::string text(Type type) {
  const std::string element = type.kind == Type::Kind::pointer ? "ptr"
                              : !type.is_floating()            ? fmt::format("i{}", type.bits)
                              : type.bits == 32                ? "float"
                                                               : "double";
  return type.lanes == 0 ? element : fmt::format("<{} x {}>", type.lanes, element);
}

std::string name(const Term& term) {
  if (!term.is_constant) return fmt::format("%v{}", term.value);
  if (term.type.lanes == 0) return std::to_string(term.value);
  return fmt::format("splat ({} {})", text(term.type.with_lanes(0)), term.value);
}

std::string text(const Term& term) { return text(term.type) + ' ' + name(term); }

Builder::Block Builder::new_block() {
  blocks_.emplace_back();
  return blocks_.size() - 1;
}

void Builder::jump(Block target) { line("br label %b{}", target); }

void Builder::branch(Term condition, Block if_true, Block if_false) {
  line("br {}, label %b{}, label %b{}", text(condition), if_true, if_false);
}

Builder::Block Builder::expect(Term condition) {
  const Block usual = new_block();
  const Block rare = new_block();
  line("br {}, label %b{}, label %b{}, !prof !1", text(condition), usual, rare);
  continue_in(usual);
  return rare;
}

void Builder::give_back(uint32_t result) { line("ret {}", text(constant(i32, result))); }

std::pair<Term, Builder::Phi> Builder::phi(Block block, Type type) {
  const Term result{type, false, next_value_++};
  blocks_[block].phis.push_back(fmt::format("  {} = phi {}", name(result), text(type)));
  return {result, {block, blocks_[block].phis.size() - 1}};
}

void Builder::add_incoming(Phi phi, Term value, Block from) {
  std::string& line = blocks_[phi.first].phis[phi.second];
  line += fmt::format("{} [{}, %b{}]", line.ends_with(']') ? "," : "", name(value), from);
}

Term Builder::binary(std::string_view instruction, Term a, Term b) {
  if (const std::optional<Term> known = folded(instruction, a, b)) return *known;
  return emit(a.type, "{} {}, {}", instruction, text(a), name(b));
}

Term Builder::compare(std::string_view predicate, Term a, Term b) {
  return emit(a.type.integer(1), "{}cmp {} {}, {}", a.type.is_floating() ? 'f' : 'i', predicate, text(a),
              name(b));
}

Term Builder::cast(std::string_view instruction, Term value, Type to) {
  return value.type == to ? value : emit(to, "{} {} to {}", instruction, text(value), text(to));
}

Term Builder::resize(Term value, unsigned bits, bool is_signed) {
  const Type to = value.type.integer(bits);
  if (value.is_constant)
    return constant(to, is_signed ? value.value : static_cast<int64_t>(unsigned_value(value)));
  return cast(bits < value.type.bits ? "trunc" : is_signed ? "sext" : "zext", value, to);
}

Term Builder::float_constant(Type type, double value) {
  const int64_t bits =
      type.bits == 32 ? std::bit_cast<int32_t>(static_cast<float>(value)) : std::bit_cast<int64_t>(value);
  return bits_as(constant(type.integer(type.bits), bits), type);
}

Term Builder::select(Term condition, Term a, Term b) {
  return emit(a.type, "select {}, {}, {}", text(condition), text(a), text(b));
}

Term Builder::negate_float(Term a) { return emit(a.type, "fneg {}", text(a)); }

Term Builder::call_declared(const std::string& function, Type result, std::initializer_list<Term> arguments) {
  declarations_.insert(fmt::format("declare {} @{}({})\n", text(result), function,
                                   listed(arguments, [](const Term& it) { return text(it.type); })));
  return emit(result, "call {} @{}({})", text(result), function, listed(arguments));
}

Term Builder::intrinsic(std::string_view name, std::initializer_list<Term> arguments,
                        std::optional<Type> result) {
  const Type type = arguments.begin()->type;
  return call_declared(fmt::format("llvm.{}.{}", name, suffix(type)), result.value_or(type), arguments);
}

Term Builder::call(Type result, Term function, std::initializer_list<Term> arguments) {
  return emit(result, "call {} {}({})", text(result), name(function), listed(arguments));
}

Term Builder::splat(Term scalar, unsigned lanes) {
  if (scalar.is_constant) return constant(scalar.type.with_lanes(lanes), scalar.value);
  const Type one = scalar.type.with_lanes(1);
  const Term vector = emit(one, "insertelement {} poison, {}, i32 0", text(one), text(scalar));
  return emit(one.with_lanes(lanes), "shufflevector {}, {} poison, <{} x i32> zeroinitializer", text(vector),
              text(one), lanes);
}

Term Builder::vector_of(Type element, std::span<const int64_t> values) {
  const Type type = element.with_lanes(values.size());
  return emit(type, "bitcast {} to {}", literal_vector(element, values), text(type));
}

Term Builder::shuffle(Term a, Term b, std::span<const int64_t> indices) {
  return emit(a.type.with_lanes(indices.size()), "shufflevector {}, {}, {}", text(a), text(b),
              literal_vector(i32, indices));
}

Term Builder::concatenate(std::span<const Term> parts) {
  if (parts.size() == 1) return parts[0];
  const Term low = concatenate(parts.first(parts.size() / 2));
  const Term high = concatenate(parts.subspan(parts.size() / 2));
  std::vector<int64_t> indices(size_t{2} * low.type.lanes);
  std::iota(indices.begin(), indices.end(), 0);
  return shuffle(low, high, indices);
}

Term Builder::slice(Term vector, unsigned first, unsigned count, unsigned step) {
  if (count == vector.type.lanes) return vector;
  std::vector<int64_t> indices(count);
  for (unsigned index = 0; index < count; ++index) indices[index] = first + index * step;
  return shuffle(vector, vector, indices);
}

Term Builder::element(Term vector, Term index) {
  return emit(vector.type.with_lanes(0), "extractelement {}, {}", text(vector), text(index));
}

Term Builder::with_element(Term vector, Term value, unsigned index) {
  return emit(vector.type, "insertelement {}, {}, i32 {}", text(vector), text(value), index);
}

Term Builder::offset(Term pointer, Term bytes) {
  if (bytes.type.lanes == 0 && bytes.is(0)) return pointer;
  return emit(ptr.with_lanes(bytes.type.lanes), "getelementptr i8, {}, {}", text(pointer), text(bytes));
}

Term Builder::load(Type type, Term pointer, bool is_invariant) {
  return emit(type, "load {}, {}, align {}{}", text(type), text(pointer), type.bits / 8,
              is_invariant ? ", !invariant.load !0" : "");
}

void Builder::store(Term value, Term pointer) {
  line("store {}, {}, align {}", text(value), text(pointer), value.type.bits / 8);
}

void Builder::prefetch(Term pointer) {
  declarations_.insert("declare void @llvm.prefetch.p0(ptr, i32, i32, i32)\n");
  line("call void @llvm.prefetch.p0({}, i32 0, i32 3, i32 1)", text(pointer));
}

Term Builder::gather(Type element, Term pointers) {
  const Type type = element.with_lanes(pointers.type.lanes);
  return call_declared(
      fmt::format("llvm.masked.gather.{}.{}", suffix(type), suffix(pointers.type)), type,
      {pointers, constant(i32, element.bits / 8), constant(type.integer(1), 1), constant(type, 0)});
}

Term Builder::add_atomically(Term pointer, Term value) {
  return emit(value.type, "atomicrmw add {}, {} seq_cst", text(pointer), text(value));
}

Term Builder::scratch(unsigned number) {
  const Block user = std::exchange(current_, 0);
  while (scratch_.size() <= number) scratch_.push_back(emit(ptr, "alloca [32 x i64], align 64"));
  current_ = user;
  return scratch_[number];
}

std::string Builder::finish() const {
  std::string all = fmt::format("define i32 @{}(ptr noalias {}, ptr noalias align 64 {}) #0 {{\n",
                                function_name, name(context), name(registers));
  for (Block block = 0; block < blocks_.size(); ++block) {
    all += fmt::format("b{}:\n", block);
    for (const std::string& phi : blocks_[block].phis) all += phi + '\n';
    all += blocks_[block].text + (block == 0 ? "  br label %b1\n" : "");
  }
  all += "}\n";
  for (const std::string& declaration : declarations_) all += declaration;
  return all +
         R"(attributes #0 = { nounwind "min-legal-vector-width"="512" "prefer-vector-width"="512" "probe-stack"="inline-asm" }
!0 = !{}
!1 = !{!"branch_weights", i32 2000, i32 1}
)";
}

}  // namespace opencudart::cpu::jit
