// The part of Decoder that turns operands into rows.
#include <fmt/core.h>

#include "cpu_driver/interpreter/decode/decoder.hpp"
#include "cpu_driver/interpreter/decode/kernel_builder.hpp"
#include "cpu_driver/interpreter/grid.hpp"
#include "cpu_driver/interpreter/instructions/lanewise.hpp"
#include "cpu_driver/interpreter/instructions/predicates.hpp"
#include "cpu_driver/interpreter/report.hpp"
#include "cpu_driver/interpreter/special_registers.hpp"

namespace opencudart::cpu {
namespace {

using Kind = Operand::Kind;
using ptx::Space;

Word low_word(Wide value) { return static_cast<Word>(value); }
Wide zero_extended(Word value) { return value; }
int64_t sign_extended(int32_t value) { return value; }
Wide sum(Wide a, Wide b) { return a + b; }
Word word_sum(Word a, Word b) { return a + b; }
Word low_half(uint16_t value) { return value; }
Wide indexed(Wide start, Wide index, Wide size) { return start + index * size; }
Wide in_window(Wide window, Wide offset) { return window + static_cast<Word>(offset); }

bool is_small(Space space) { return space == Space::shared || space == Space::local; }

void add_frame_base(Warp& warp, const Op& op) {
  const Wide address = op.detail.as<Wide>() + warp.frame().base;
  write_lanes<Wide>(warp, op.result(), [&](unsigned) { return address; });
}

void widen_constant_address(Warp& warp, const Op& op) {
  const Input<Word> addresses{warp, op.source()};
  write_active_lanes<Wide>(warp, op.result(), [&](unsigned lane) {
    return warp.grid().launch.instance->constant_address(addresses[lane]);
  });
}

// Both clocks count nanoseconds. The detail is how far to shift.
void read_clock(Warp& warp, const Op& op) {
  const Wide now = std::chrono::nanoseconds{Warp::Clock::now().time_since_epoch()}.count();
  write_lanes<Wide>(warp, op.result(), [&](unsigned) { return now >> op.detail.as<int>(); });
}

std::optional<int> clock_shift(std::string_view name) {
  if (name == "%clock" || name == "%clock64" || name == "%globaltimer" || name == "%globaltimer_lo") return 0;
  if (name == "%clock_hi" || name == "%globaltimer_hi") return 32;
  return std::nullopt;
}

}  // namespace

const Operand& Decoder::operand(size_t index) {
  if (index >= operand_count()) reject("too few operands");
  operands_used_ = std::max(operands_used_, index + 1);
  return instruction_.operands[index];
}

uint64_t Decoder::immediate(size_t index) {
  if (operand(index).kind != Kind::integer) reject(fmt::format("operand {} must be a number", index + 1));
  return operand(index).value;
}

Value Decoder::resized(Value value, Width width, bool is_signed) {
  if (value.width == width) return value;
  if (width == Width::predicate) reject("an operand must be a predicate");
  if (width == Width::word) return compute(lanewise<low_word, Opcode::convert>().with(Flow::copies), {value});
  return compute(
      (is_signed ? lanewise<sign_extended, Opcode::convert>() : lanewise<zero_extended, Opcode::convert>())
          .with(Flow::copies),
      {value});
}

Value Decoder::source(const Operand& operand, Width width) {
  switch (operand.kind) {
    case Kind::reg: return register_source(operand, width);
    case Kind::integer:
    case Kind::f32: return literal(operand.value, width);  // ptxas does not widen it for an f64.
    case Kind::f64:
      if (width == Width::wide) return literal(operand.value, width);
      return literal(std::bit_cast<Word>(static_cast<float>(std::bit_cast<double>(operand.value))), width);
    case Kind::symbol: return symbol_source(operand, width);
    case Kind::element: return element_address(operand, width);
    case Kind::local:
      return naming(frame_address(operand.index + operand.value, width),
                    {Space::local, operand.index, operand.size}, operand.name.starts_with("__local_depot"));
    // A parameter's address is generic already, so ld.param can tell the two kinds apart.
    case Kind::call_parameter: return frame_address(window::local + operand.index + operand.value, width);
    case Kind::kernel_parameter: return literal(window::parameters + operand.index + operand.value, width);
    case Kind::shared: return shared_address(function_.body.shared[operand.index], operand.value, width);
    default: reject("an operand is not a value");
  }
}

Value Decoder::register_source(const Operand& operand, Width width) {
  if (!operand.selector.empty() || operand.has_minus) reject("this operand takes no selector or sign");
  const Value value =
      plus({function_.registers[operand.index].width, Bank::registers, operand.index}, operand.value);
  if (value.width == Width::wide && width == Width::word) return resized(value, width);
  if (value.width != width) reject(fmt::format("'{}' has the wrong size", operand.name));
  if (!operand.negated) return value;
  if (width != Width::predicate) reject("only a predicate can be negated");
  return negated(*this, value);
}

Value Decoder::symbol_source(const Operand& operand, Width width) {
  KernelBuilder& kernel = function_.kernel;
  const std::optional<ptx::Symbol> symbol = kernel.linked().resolve(function_.module, operand.name);
  if (!symbol) return plus(special_source(operand, width), operand.value);
  if (!symbol->is_function) {
    const ptx::Variable& variable = *kernel.linked().variables()[symbol->index].entity;
    if (variable.is_opaque) unsupported("texture and surface references are not supported");
    if (variable.space == Space::shared) return shared_address(variable, operand.value, width);
  }
  if (width != Width::wide &&
      (symbol->is_function || kernel.linked().variables()[symbol->index]->space != Space::constant))
    reject("a global address has 64 bits");
  if (symbol->is_function) return literal(function_address(symbol->index), width);
  return resized(kernel.variable_address(symbol->index, operand.value), width);
}

Value Decoder::special_source(const Operand& operand, Width width) {
  if (const std::optional<int> shift = clock_shift(operand.name)) {
    const Value now = temporary(Width::wide);
    emit("read_clock", read_clock, {now}, {}, *shift).polls = true;
    return resized(now, width);
  }
  const SpecialRegister* special = find_special_register(operand.name);
  if (special == nullptr) reject(fmt::format("'{}' is not defined", readable_name(operand.name)));
  const size_t axis = std::string_view{"xyz"}.find(operand.selector);
  if (operand.selector.size() != (special->has_axes ? 1 : 0) || axis == std::string_view::npos) {
    reject(fmt::format("'{}' has no element '{}'", operand.name, operand.selector));
  }
  if (operand.name.starts_with("%reserved_smem")) function_.kernel.code().shared_begin = 0;
  const Width stored = special->bank == Bank::warp ? Width::word : width;
  return resized(invariant({.kind = Invariant::Kind::special,
                            .width = stored,
                            .index = static_cast<uint32_t>(axis),
                            .special = special,
                            .name = operand.name}),
                 width);
}

Value Decoder::plus(Value value, uint64_t offset) {
  if (offset == 0) return value;
  if (value.width == Width::predicate) reject("a predicate cannot have an offset");
  return compute(
      (value.width == Width::wide ? lanewise<sum, Opcode::add>() : lanewise<word_sum, Opcode::add>())
          .with(Flow::sum),
      {value, literal(offset, value.width)});
}

Value Decoder::element_address(const Operand& element, Width width) {
  Operand array = element.parts[0];
  const Operand& index = element.parts[1];
  uint64_t size = array.element_size;
  const ptx::Linked& linked = function_.kernel.linked();
  if (array.kind == Kind::symbol) {
    const std::optional<ptx::Symbol> symbol = linked.resolve(function_.module, array.name);
    if (symbol && !symbol->is_function) size = linked.variables()[symbol->index]->element_size();
  }
  if (size == 0) reject(fmt::format("'{}' is not an array", element.name));
  if (index.kind != Kind::integer && index.kind != Kind::reg)
    reject("an index must be a number or a register");
  array.value += index.value * size;
  const Value start = source(array, width);
  if (index.kind == Kind::integer) return start;
  const Value count =
      base_address({.kind = Kind::reg, .index = index.index, .name = index.name}, Space::generic);
  return resized(
      compute(lanewise<indexed>().with(Flow::sum),
              {resized(start, Width::wide), resized(count, Width::wide), literal(size, Width::wide)}),
      width);
}

Value Decoder::frame_address(uint64_t address, Width width) {
  if (function_.is_kernel) return literal(address, width);
  const Value value = temporary(Width::wide);
  emit("frame_address", arch::vectorised<add_frame_base>(), {value}, {}, address);
  return resized(value, width);
}

// A literal says nothing of where it came from, so the address goes through a copy, which a pass takes out
// again.
Value Decoder::naming(Value address, ir::Variable variable, bool is_depot) {
  const Value named = temporary(address.width);
  copy(named, address);
  latest().names = variable;
  latest().is_depot = is_depot;
  return named;
}

Value Decoder::shared_address(const ptx::Declaration& variable, uint64_t addend, Width width) {
  if (variable.size == 0) return function_.kernel.dynamic_shared_address(variable, addend, width);
  const uint32_t begin = function_.kernel.place_in_shared_memory(variable);
  return naming(literal(begin + addend, width), {Space::shared, begin, static_cast<uint32_t>(variable.size)});
}

Value Decoder::result(const Operand& operand, Width width, bool is_signed) {
  if (operand.kind == Kind::sink) return temporary(width);
  if (operand.kind != Kind::reg || operand.value != 0) reject("a result must be a register");
  if (!operand.selector.empty() || operand.has_minus) reject("this operand takes no selector or sign");
  const Value value{function_.registers[operand.index].width, Bank::registers, operand.index};
  if (value.width == width) return value;
  if (value.width != Width::wide || width != Width::word)
    reject(fmt::format("'{}' has the wrong size", operand.name));
  return extensions_.emplace_back(Extension{value, temporary(width), is_signed}).from;
}

Value Decoder::second_result() {
  second_result_used_ = true;
  return result(instruction_.second_result, Width::predicate);
}

std::span<const Operand> Decoder::elements(const Operand& operand, size_t count) const {
  const std::span found = operand.kind == Kind::list ? std::span{operand.parts} : std::span{&operand, 1};
  if (found.size() != count) reject(fmt::format("an operand must have {} elements", count));
  return found;
}

Values Decoder::sources(const Operand& list, Width width, size_t count) {
  Values values;
  for (const Operand& element : elements(list, count)) values.push_back(source(element, width));
  return values;
}

Values Decoder::results(const Operand& list, Width width, size_t count, bool is_signed) {
  Values values;
  for (const Operand& element : elements(list, count)) values.push_back(result(element, width, is_signed));
  return values;
}

// A register keeps its own width. Any other base gets that of the space's addresses.
Value Decoder::base_address(const Operand& base, Space space) {
  if (base.kind != Kind::reg) return source(base, is_small(space) ? Width::word : Width::wide);
  const Type& type = function_.body.registers[base.index];
  const Value value = source(base, type.bytes > 4 ? Width::wide : Width::word);
  return type.bytes == 2 ? compute(lanewise<low_half, Opcode::convert>(), {value}) : value;
}

MemoryOperand Decoder::memory(const Operand& operand, Space space, unsigned size, bool writes) {
  const bool is_element = operand.kind == Kind::element;
  if (!is_element && (operand.kind != Kind::address || operand.parts.size() != 1))
    reject("an operand must be an address");
  const Operand& base = operand.parts[0];
  if (space == Space::generic && base.kind == Kind::local) space = Space::local;
  if (space == Space::generic && function_.kernel.is_shared_variable(function_.module, base))
    space = Space::shared;

  const bool is_small_space = is_small(space);
  Value addresses = base_address(is_element ? operand : base, space);
  if (addresses.width == Width::word && space == Space::constant) {
    const Value whole = temporary(Width::wide);
    emit("widen_constant_address", widen_constant_address, {whole}, {addresses});
    addresses = whole;
  } else if (addresses.width == Width::word && !is_small_space) {
    if (space != Space::parameter) reject(fmt::format("'{}' has the wrong size", base.name));
    const Address window = function_.is_kernel ? window::parameters : window::local;
    addresses =
        compute(lanewise<in_window>(), {literal(window, Width::wide), resized(addresses, Width::wide)});
  }
  const Width width = addresses.width;
  auto offset = static_cast<int32_t>(operand.value);
  if (!is_small_space && offset != static_cast<int64_t>(operand.value)) {
    addresses = plus(addresses, operand.value);
    offset = 0;
  }
  return {addresses,
          {locator_for(width), offset, space, width == Width::wide, writes, static_cast<uint8_t>(size),
           function_.kernel.next_site()}};
}

Value Decoder::generic_address(const Operand& operand, Space space) {
  const auto [addresses, access] = memory(operand, space, 1, false);
  const Value address = compute(lanewise<sum, Opcode::add>(),
                                {resized(addresses, Width::wide), literal(access.offset, Width::wide)});
  if (access.space != Space::shared && access.space != Space::local) return address;
  const Address base = access.space == Space::shared ? window::shared : window::local;
  return compute(lanewise<in_window>(), {literal(base, Width::wide), address});
}

}  // namespace opencudart::cpu
