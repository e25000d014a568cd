// Turns one function's IR into the interpreter's ops.
#pragma once

#include "cpu_driver/interpreter/decode/kernel_builder.hpp"

namespace opencudart::cpu {

// Appends to the kernel's code and fills in the routine, or throws LoadError, which blames `line`, and
// appends nothing.
void lower(ir::Function& function, uint32_t line, KernelBuilder& kernel, Routine& routine);

}  // namespace opencudart::cpu
