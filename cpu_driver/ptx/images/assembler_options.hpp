// What the options of NVIDIA's assembler change in the results of a module's code.
#pragma once

#include <string>
#include <string_view>

namespace opencudart::cpu::ptx {

// Whether ptxas, given these options, may fuse a multiplication with an addition.
[[nodiscard]] bool allows_contraction(std::string_view options);

// A module-level .pragma of our own. As part of the text, it stays with a module through the linker.
inline constexpr std::string_view no_contraction_pragma = "opencudart_no_contraction";

// The pragma goes last, so that lines keep their numbers.
void forbid_contraction(std::string& module_text);

}  // namespace opencudart::cpu::ptx
