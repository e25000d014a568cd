// Each lanewise opcode as LLVM's instructions, for scalars and vectors alike. Each must give its handler's
// bits.
#pragma once

#include "cpu_driver/ir/opcode.hpp"
#include "cpu_driver/jit/translate/builder.hpp"

namespace opencudart::cpu::jit {

// The sources and the result are integers as wide as their rows, but a comparison gives truth values.
// `detail` is the start of the op's.
Term integer_formula(Builder& b, const ir::Primitive& primitive, uint64_t detail,
                     std::span<const Term> sources);

// For an op that has a floating-point source or result. Which NaN its arithmetic gives is left open.
Term floating_formula(Builder& b, const ir::Primitive& primitive, std::span<const Term> sources);

}  // namespace opencudart::cpu::jit
