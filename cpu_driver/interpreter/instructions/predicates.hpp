// Logic on predicates, each of which is one mask for a whole warp.
#pragma once

#include <functional>

#include "cpu_driver/interpreter/decode/decoder.hpp"

namespace opencudart::cpu {

namespace predicate_detail {

template <typename Function>
void combine(Warp& warp, const Op& op) {
  warp.set_predicate(op.result(), Function{}(warp.predicate(op.rows[1]), warp.predicate(op.rows[2])));
}

}  // namespace predicate_detail

// The one of and, or and xor that the instruction names.
inline Operation predicate_logic(const Decoder& d) {
  using predicate_detail::combine;
  constexpr std::array<Handler, 3> handlers{combine<std::bit_and<>>, combine<std::bit_or<>>,
                                            combine<std::bit_xor<>>};
  const size_t which = d.which({"and", "or", "xor"});
  return {std::array{"and", "or", "xor"}[which],
          handlers[which],
          Width::predicate,
          {Width::predicate, Width::predicate},
          std::array{Flow::bit_and, Flow::bit_or, Flow::bit_xor}[which],
          on_bits(std::array{Opcode::bit_and, Opcode::bit_or, Opcode::bit_xor}[which], Width::predicate)};
}

inline Value negated(Decoder& d, Value predicate) {
  const Value result = d.temporary(Width::predicate);
  d.emit("xor", predicate_detail::combine<std::bit_xor<>>, {result},
         {predicate, d.literal(1, Width::predicate)})
      .primitive = on_bits(Opcode::bit_xor, Width::predicate);
  return result;
}

}  // namespace opencudart::cpu
