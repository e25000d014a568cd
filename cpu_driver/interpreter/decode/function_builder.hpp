// Turns one function's PTX into IR.
#pragma once

#include "cpu_driver/interpreter/decode/kernel_builder.hpp"

namespace opencudart::cpu {

// Throws LoadError.
[[nodiscard]] ir::Function build_function(KernelBuilder& kernel, const ptx::Defined<ptx::Function>& function,
                                          const ptx::Body& body);

}  // namespace opencudart::cpu
