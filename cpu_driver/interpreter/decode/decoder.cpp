// Reads an instruction's modifiers and collects its steps. Its operands are in operands.cpp.
#include "cpu_driver/interpreter/decode/decoder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text/printable.hpp"
#include "cpu_driver/interpreter/decode/kernel_builder.hpp"
#include "cpu_driver/interpreter/decode/nan_trap.hpp"
#include "cpu_driver/interpreter/decode/validity.hpp"
#include "cpu_driver/interpreter/instructions/lanewise.hpp"

namespace opencudart::cpu {
namespace {

template <typename T>
T same(T value) {
  return value;
}

void copy_predicate(Warp& warp, const Op& op) {
  warp.set_predicate(op.result(), warp.predicate(op.source()));
}

void meet_whole_warp(Warp& warp, const Op& op) { warp.meet(op, op.source(op.source_count - 1)); }

}  // namespace

Decoded Decoder::decode() {
  const FormTable::Decode decode_form = form_table().find(instruction_);
  if (decode_form == nullptr) {
    check_spelling(instruction_, module());
    if (queries_an_object(instruction_)) reject("an object answers only for its size");
    unsupported("unsupported instruction");
  }
  const Values verdicts = watch_sources(*this);
  operands_used_ = 0;  // The trap looks at them all, even those that the form has no place for.
  decode_form(*this);
  if (operands_used_ < operand_count() || (has_second_result() && !second_result_used_)) {
    reject("too many operands");
  }
  for (const auto& [to, from, is_signed] : extensions_) assign(to, resized(from, Width::wide, is_signed));
  watch_result(*this, verdicts);
  return std::move(decoded_);
}

bool Decoder::has(std::string_view modifier) const {
  return std::ranges::find(instruction_.modifiers, modifier) != instruction_.modifiers.end();
}

std::optional<size_t> Decoder::position_among(std::initializer_list<std::string_view> names) const {
  const auto* found =
      std::ranges::find_if(names, [&](std::string_view name) { return is(name) || has(name); });
  return found == names.end() ? std::nullopt : std::optional<size_t>{found - names.begin()};
}

Type Decoder::type(size_t index) const {
  for (const std::string_view modifier : instruction_.modifiers) {
    const std::optional<Type> type = ptx::find_type(modifier);
    if (type && index-- == 0) return *type;
  }
  reject("a type is missing");
}

Type Decoder::last_type() const {
  const auto is_type = [](std::string_view modifier) { return ptx::find_type(modifier).has_value(); };
  return type(std::ranges::count_if(instruction_.modifiers, is_type) - 1);
}

unsigned Decoder::vector_length() const { return 1U << which({"", "v2", "v4", "v8"}); }

ptx::Space Decoder::space() const {
  for (const std::string_view modifier : instruction_.modifiers) {
    const std::string_view name = modifier.substr(0, modifier.find(':'));
    if (name == "global") return ptx::Space::global;
    if (name == "shared") return ptx::Space::shared;
    if (name == "local") return ptx::Space::local;
    if (name == "const") return ptx::Space::constant;
    if (name == "param") return ptx::Space::parameter;
  }
  return ptx::Space::generic;
}

ir::Order Decoder::order(ir::Order absent) const {
  return which({"weak", "volatile", "", "relaxed", "acquire", "release", "acq_rel"}, absent);
}

ir::Scope Decoder::scope(ir::Scope absent) const {
  return has("gl") || has("cluster") ? ir::Scope::device : which({"", "cta", "gpu", "sys"}, absent);
}

Value Decoder::temporary(Width width) {
  function_.registers.push_back({width, static_cast<uint8_t>(width == Width::wide   ? 64
                                                             : width == Width::word ? 32
                                                                                    : 1)});
  return {width, Bank::registers, static_cast<uint32_t>(function_.registers.size() - 1)};
}

Value Decoder::literal(uint64_t bits, Width width) {
  return invariant({.width = width, .value = width == Width::word ? static_cast<Word>(bits) : bits});
}

Value Decoder::invariant(const Invariant& invariant) { return function_.kernel.row_for(invariant); }

Value Decoder::carry_flag() {
  if (!function_.carry) function_.carry = temporary(Width::predicate);
  return *function_.carry;
}

ir::Instruction& Decoder::emit(std::string_view name, Handler handler, Values results, Values sources,
                               Detail detail) {
  return decoded_.steps.emplace_back(ir::Instruction{.name = name,
                                                     .run = handler,
                                                     .detail = detail,
                                                     .results = std::move(results),
                                                     .sources = std::move(sources)});
}

ir::Instruction& Decoder::emit_for_whole_warp(std::string_view name, Handler handler, Values results,
                                              Values sources, Detail detail) {
  sources.push_back(literal(all_lanes, Width::word));
  ir::Instruction& step = emit(name, meet_whole_warp, std::move(results), std::move(sources), detail);
  step.inner = handler;
  step.role = ir::Role::schedules;
  step.flow = Flow::opaque;
  return step;
}

void Decoder::copy(Value to, Value from) {
  if (to.width != from.width) reject("operands differ in size");
  const Handler handler = to.width == Width::predicate ? copy_predicate
                          : to.width == Width::word    ? lanewise<same<Word>>().handler
                                                       : lanewise<same<Wide>>().handler;
  emit("copy", handler, {to}, {from}).role = ir::Role::copy;
  latest().flow = Flow::copies;
  latest().primitive = on_bits(Opcode::convert, to.width);
}

void Decoder::assign(Value to, Value from) {
  const bool is_temporary = from.is_register() && from.index >= function_.body.registers.size();
  if (!is_temporary || decoded_.steps.empty() || to.width != from.width ||
      decoded_.steps.back().results != Values{from}) {
    return copy(to, from);
  }
  decoded_.steps.back().results = {to};
}

Value Decoder::compute(const Operation& operation, Values sources, Detail detail) {
  const Value result = temporary(operation.result);
  compute(result, operation, std::move(sources), detail);
  return result;
}

void Decoder::compute(Value result, const Operation& operation, Values sources, Detail detail) {
  if (result.width != operation.result ||
      !std::ranges::equal(sources, operation.sources, {}, &Value::width)) {
    reject("operands have the wrong sizes");
  }
  emit(operation.name, operation.handler, {result}, std::move(sources), detail).flow = operation.flow;
  latest().primitive = operation.primitive;
}

Values Decoder::sources_for(const Operation& operation) {
  Values values;
  for (const Width width : operation.sources) values.push_back(source(values.size() + 1, width));
  return values;
}

void Decoder::apply(const Operation& operation, Detail detail) {
  compute(result(0, operation.result), operation, sources_for(operation), detail);
}

void Decoder::branch_to(const Operand& label) {
  if (label.kind != Operand::Kind::label) reject(fmt::format("'{}' is not a label", label.name));
  decoded_.targets.push_back(label.index);
  end_block();
}

const ptx::Module& Decoder::module() const { return function_.kernel.linked().modules()[function_.module]; }

void Decoder::require_target(int capability) const {
  if (module().target.capability < capability) reject(fmt::format("it needs sm_{} or later", capability));
}

void Decoder::reject(std::string_view why) const {
  ptx::invalid_ptx(instruction_.location.ptx_line, fmt::format("{}: {}", instruction_.spelling(), why));
}

void Decoder::unsupported(std::string_view what) const {
  throw LoadError(CUDA_ERROR_NOT_SUPPORTED,
                  printable(fmt::format("PTX line {}: {}: {}", instruction_.location.ptx_line,
                                        instruction_.spelling(), what)));
}

}  // namespace opencudart::cpu
