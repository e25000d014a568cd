// Tells PTX that is wrong from PTX that we lack the means to run. A doubtful case counts as the second.
#pragma once

#include <span>

#include "base/binaries/load_error.hpp"
#include "cpu_driver/ptx/body.hpp"

namespace opencudart::cpu {

// Throws LoadError if ptxas would certainly refuse the instruction's opcode and modifiers.
void check_spelling(const ptx::Instruction& instruction, const ptx::Module& module);

// For one that the table of forms lacks: whether it is a query of a texture or surface object. ptxas takes
// those, but a GPU answers only for sizes, and refuses the kernel.
[[nodiscard]] bool queries_an_object(const ptx::Instruction& instruction);

// The manual's opcodes of which the table has no form.
[[nodiscard]] std::span<const std::string_view> absent_opcodes();

// Whether an error in part of `module` shows a gap in this driver, and not a mistake in the PTX.
[[nodiscard]] inline bool is_gap(const LoadError& error, const ptx::Module& module) {
  return error.code() == CUDA_ERROR_NOT_SUPPORTED || module.was_assembled;
}

}  // namespace opencudart::cpu
