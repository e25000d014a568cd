// The sizes past which an image is refused, so that a damaged one cannot exhaust memory, the stack or
// patience.
#pragma once

#include <cstddef>

namespace opencudart::cpu::ptx::limits {

inline constexpr size_t module_bytes = size_t{256} << 20;  // Of text, decompressed; also of initial values.
inline constexpr size_t nesting = 64;                      // Of scopes, initialisers and operands.
inline constexpr size_t symbols = size_t{1} << 20;     // Of a module: declared, in an initialiser, or files.
inline constexpr size_t parameters = size_t{1} << 21;  // Of all the functions of a module.
inline constexpr size_t statements = size_t{1} << 20;  // Of one function: instructions, names and scopes.
inline constexpr size_t operands = size_t{1} << 22;    // Of one function, with its modifiers.
inline constexpr size_t registers = size_t{1} << 20;   // Used by one function.
inline constexpr size_t live_register_bytes = size_t{4} << 20;  // For one warp in one function.
inline constexpr size_t liveness_steps = size_t{1} << 28;       // Registers times the edges they live across.
inline constexpr size_t variable_bytes = size_t{1} << 40;
inline constexpr size_t alignment = size_t{1} << 20;
inline constexpr size_t frame_bytes = size_t{512} << 10;  // The GPU's limit on a thread's local memory.
inline constexpr size_t shared_bytes = size_t{256} << 10;
inline constexpr size_t parameter_bytes = 32764;
inline constexpr size_t unsized_parameter_bytes = 4096;  // What a function can see of `.param .b8 rest[]`.

}  // namespace opencudart::cpu::ptx::limits
