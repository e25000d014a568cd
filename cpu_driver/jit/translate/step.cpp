#include "cpu_driver/jit/translate/step.hpp"

#include <cstddef>

namespace opencudart::cpu::jit {
namespace {

using Form = Shape::Form;

bool sets_rounding(const Code& code, uint32_t op) {
  return code.op_facts[op].primitive.opcode == Opcode::set_rounding;
}

uint32_t main_op(const Code& code, uint32_t op) { return sets_rounding(code, op) ? op + 1 : op; }

}  // namespace

WarpValue read_guard(WarpBuilder& builder, RegisterFile& registers, const Code& code, uint32_t op) {
  WarpValue guard = registers.read(code.ops[op].guard, {code.op_facts[op].guard_slot, Width::predicate});
  guard.terms[0] = builder.binary("xor", guard.terms[0], code.ops[op].guard_flip);
  return guard;
}

Step::Step(const Surroundings& around, uint32_t index)
    : builder(around.builder),
      op(around.flow.code.ops[main_op(around.flow.code, index)]),
      primitive(around.flow.code.facts_of(op).primitive),
      around_(around),
      registers_(around.registers),
      is_rounded_(sets_rounding(around.flow.code, index)),
      index_(index),
      facts_(around.flow.code.facts_of(op)),
      rows_(around.flow.code.rows_of(op)),
      lanes_(registers_.running()) {
  if (!facts_.is_guarded) return;
  const WarpValue guard = read_guard(builder, registers_, around.flow.code, main_op(around.flow.code, index));
  lanes_ = {merged(lanes_, guard), Width::predicate, {builder.binary("and", guard.terms[0], lanes())}};
}

void Step::translate() {
  if (primitive.opcode == Opcode::nothing) return;
  const bool is_translated = is_rounded_ ? translate_rounded(*this)
                                         : translate_affine(*this) || translate_lanewise(*this) ||
                                               translate_access(*this) || translate_exchange(*this);
  if (!is_translated) interpret();
}

bool Step::is_gather() const {
  return primitive.opcode == Opcode::load && op.source().bank == Bank::registers &&
         !registers_.state[rows_[op.result_count].slot].has_bases();
}

Step::Span Step::span() const {
  const int32_t offset = op.detail.as<Access>().offset;
  return serial() != nullptr ? serial()->spans.at(index_) : Span{index_, offset, offset};
}

WarpValue Step::source(size_t index, bool allows_any_nans) {
  WarpValue value = registers_.read(op.source(index), rows_[op.result_count + index]);
  value.is_saved = false;
  return allows_any_nans ? value : builder.with_canonical_nans(value);
}

bool Step::is_used(size_t result) const {
  return around_.flow.live_at(index_ + length()).contains(rows_[result].slot);
}

bool Step::keeps_old_lanes(uint32_t slot) const {
  return facts_.is_guarded || around_.live_for_others.contains(slot);
}

void Step::set_result(size_t index, WarpValue value) {
  const uint32_t slot = rows_[index].slot;
  if (!is_used(index)) return;
  if (keeps_old_lanes(slot)) value = builder.choose(lanes_, value, registers_.read(slot));
  registers_.state[slot] = value;
}

void Step::call_interpreter() {
  for (int index = 0; index < op.source_count; ++index)
    registers_.write_row(rows_[op.result_count + index].slot);
  const Term interpret = builder.field(ptr, offsetof(Context, interpret), /*is_invariant=*/true);
  const Term succeeded = builder.call(i1.integer(8), interpret,
                                      {Builder::context, Builder::registers, constant(i32, index_), lanes()});
  const Builder::Block failed = builder.expect(builder.compare("ne", succeeded, 0));
  const Builder::Block next = builder.block();
  builder.continue_in(failed);
  builder.jump(around_.thrown);
  builder.continue_in(next);
}

void Step::interpret() {
  for (int index = 0; index < op.result_count; ++index) {
    if (keeps_old_lanes(rows_[index].slot)) registers_.write_row(rows_[index].slot);
  }
  call_interpreter();
  for (int index = 0; index < op.result_count; ++index)
    registers_.state[rows_[index].slot] = {{Form::in_row}, rows_[index].width};
}

// Lanes that read one place at once may be taken to have read the same.
WarpValue Step::result_from_row(size_t index, const Shape& shape) {
  const Width width = rows_[index].width;
  const Term row = builder.offset(Builder::registers, op.result(index).offset);
  const auto first_of = [&](Mask among) {
    const Term present = builder.binary("or", builder.binary("and", lanes(), among), std::bit_floor(among));
    const Term lane = builder.resize(builder.intrinsic("cttz", {present, constant(i1, 0)}), 64);
    return builder.load(type_of(width),
                        builder.offset(row, builder.binary("mul", lane, type_of(width).bits / 8)));
  };
  if (shape.form == Form::uniform) return uniform(width, first_of(all_lanes));
  if (shape.form == Form::varying) return registers_.from_row(rows_[index].slot);
  return builder.affine(width, 0, [&](unsigned run) { return first_of(builder.layout.lanes_of_run(run)); });
}

void Step::set_results_unless(Builder::Block rare, std::vector<WarpValue> results) {
  serial() != nullptr ? around_.give_up_guess(rare) : interpret_instead(rare, results);
  for (size_t index = 0; index < results.size(); ++index) set_result(index, results[index]);
}

void Step::interpret_instead(Builder::Block rare, std::vector<WarpValue>& results) {
  const Builder::Block usual = builder.block();
  const Builder::Block after = builder.new_block();
  builder.jump(after);
  builder.continue_in(rare);
  call_interpreter();
  for (size_t index = 0; index < results.size(); ++index) {
    const WarpValue interpreted = result_from_row(index, results[index]);
    for (unsigned run = 0; run < builder.term_count(interpreted); ++run) {
      const auto [term, phi] = builder.phi(after, interpreted.terms[run].type);
      builder.add_incoming(phi, std::exchange(results[index].terms[run], term), usual);
      builder.add_incoming(phi, interpreted.terms[run], builder.block());
    }
  }
  builder.jump(after);
  builder.continue_in(after);
}

}  // namespace opencudart::cpu::jit
