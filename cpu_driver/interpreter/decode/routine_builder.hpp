// Turns one function's instructions into ops.
#pragma once

#include "cpu_driver/interpreter/decode/kernel_builder.hpp"

namespace opencudart::cpu {

struct BuiltRoutine {
  uint32_t entry;
  uint32_t register_bytes;
  bool polls;
};

// Appends to the kernel's ops, rows and origins, or throws LoadError and appends nothing.
[[nodiscard]] BuiltRoutine append_routine(KernelBuilder& kernel, const ptx::Defined<ptx::Function>& function,
                                          const ptx::Body& body);

}  // namespace opencudart::cpu
