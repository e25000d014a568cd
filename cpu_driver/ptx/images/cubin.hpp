// What the assembler wrote down about its machine code, in a cubin's headers and `.nv.info` section. The code
// itself is never read.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "base/binaries/target.hpp"

namespace opencudart::cpu::ptx {

// Each figure counts the functions that the kernel calls.
struct KernelMetadata {
  uint32_t registers = 0;
  uint32_t stack_bytes = 0;
  uint32_t shared_bytes = 0;
  bool is_native = false;    // The device could run this very code. Otherwise the figures are another GPU's.
  bool is_replaced = false;  // The device could run it, and PTX for another device runs in its place.
};
using KernelsMetadata = std::unordered_map<std::string, KernelMetadata>;

struct Cubin {
  Target source;  // Of the PTX that it was made from.
  KernelsMetadata kernels;
};

// From its header, which does not tell sm_90a from sm_90.
[[nodiscard]] Target target_of_cubin(std::string_view image);

// `target` is what its fat binary says of it. Nothing if it is not 64-bit ELF; damaged parts read as absent.
[[nodiscard]] std::optional<Cubin> read_cubin(std::string_view image, Target target);

}  // namespace opencudart::cpu::ptx
