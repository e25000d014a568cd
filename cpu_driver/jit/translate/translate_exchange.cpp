// Shuffles and votes. A region has them only where all 32 lanes run, so none has to wait for another.
#include <cstddef>

#include "cpu_driver/jit/translate/step.hpp"

namespace opencudart::cpu::jit {
namespace {

void shuffle(Step& step) {
  WarpBuilder& b = step.builder;
  const Opcode opcode = step.primitive.opcode;
  const Term values = b.vector(step.source(0));
  // A later shuffle of fewer lanes may read what the others have left.
  const Term left = b.field(ptr, offsetof(Context, shuffled), /*is_invariant=*/true);
  b.store(values, left);

  const Term lane = b.vector(b.affine(
      Width::word, 1, [&](unsigned run) { return constant(i32, int64_t{run} * b.layout.run_length); }));
  const Term control = b.vector(step.source(2));
  const Term operand = b.binary("and", b.vector(step.source(1)), 31);
  const Term segment = b.binary("and", b.binary("lshr", control, 8), 31);
  const auto in_segment = [&](Term place) {
    return b.binary("or", b.binary("and", lane, segment),
                    b.binary("and", place, b.binary("xor", segment, -1)));
  };
  const Term bound = in_segment(b.binary("and", control, 31));
  const Term other = opcode == Opcode::shuffle_index ? in_segment(operand)
                                                     : b.binary(opcode == Opcode::shuffle_up     ? "sub"
                                                                : opcode == Opcode::shuffle_down ? "add"
                                                                                                 : "xor",
                                                                lane, operand);
  const Term is_valid = b.compare(opcode == Opcode::shuffle_up ? "sge" : "sle", other, bound);
  const Term from = b.select(is_valid, other, lane);

  // LLVM makes one shuffle of these, since it knows the indices.
  const bool is_known = step.source(1).is_constant() && step.source(2).is_constant();
  Term shuffled = values;
  for (unsigned index = 0; index < warp_size && is_known; ++index)
    shuffled = b.with_element(shuffled, b.element(values, b.element(from, constant(i32, index))), index);
  if (!is_known) shuffled = b.gather(i32, b.offset(left, b.binary("mul", from, sizeof(Word))));
  step.set_result(0, varying(Width::word, shuffled));
  step.set_result(1, varying(Width::predicate, b.mask_of(is_valid)));
}

}  // namespace

bool translate_exchange(Step& step) {
  const Opcode opcode = step.primitive.opcode;
  if (opcode >= Opcode::shuffle_up && opcode <= Opcode::shuffle_index) return shuffle(step), true;
  if (opcode < Opcode::vote_all || opcode > Opcode::ballot) return false;
  if (const WarpValue members = step.source(1); !members.is_constant() || !members.terms[0].is(-1))
    return false;

  WarpBuilder& b = step.builder;
  const Term votes = step.source(0).terms[0];
  step.set_result(
      0, opcode == Opcode::ballot
             ? uniform(Width::word, votes)
             : uniform(Width::predicate, b.resize(opcode == Opcode::vote_all ? b.compare("eq", votes, -1)
                                                                             : b.compare("ne", votes, 0),
                                                  32, true)));
  return true;
}

}  // namespace opencudart::cpu::jit
