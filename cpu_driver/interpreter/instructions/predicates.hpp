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
  return {handlers[d.which({"and", "or", "xor"})], Width::predicate, {Width::predicate, Width::predicate}};
}

inline Value negated(Decoder& d, Value predicate) {
  const Value result = d.temporary(Width::predicate);
  d.emit(predicate_detail::combine<std::bit_xor<>>, {result}, {predicate, d.literal(1, Width::predicate)});
  return result;
}

}  // namespace opencudart::cpu
