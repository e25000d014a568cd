// The atomic updates, for the other instructions that make them.
#pragma once

#include <cstring>

#include "cpu_driver/interpreter/decode/decoder.hpp"

namespace opencudart::cpu {

// How a copy's bytes meet those that are there.
struct Combiner {
  void (*reduce)(std::byte* target,
                 const std::byte* operand) = nullptr;  // For one element. Null to overwrite.
  uint8_t element_size = 0;

  void operator()(std::byte* to, std::span<const std::byte> from) const {
    if (reduce == nullptr) std::memmove(to, from.data(), from.size());
    for (size_t done = 0; reduce != nullptr && done + element_size <= from.size(); done += element_size)
      reduce(to + done, &from[done]);
  }
};

// The one that the instruction's operation names. The type must be one that it takes.
[[nodiscard]] Combiner reduction_of(const Decoder& d, const Type& type, bool flushes_subnormals = false);

}  // namespace opencudart::cpu
