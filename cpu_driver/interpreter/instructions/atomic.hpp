// The atomic updates, for the other instructions that make them.
#pragma once

#include "cpu_driver/interpreter/decode/decoder.hpp"

namespace opencudart::cpu {

// Combines one element of `operand` into one of global memory.
using Reduce = void (*)(std::byte* target, const std::byte* operand);

// The one that the instruction's operation names. The type must be one that it takes.
[[nodiscard]] Reduce reduction_of(const Decoder& d, const Type& type);

}  // namespace opencudart::cpu
