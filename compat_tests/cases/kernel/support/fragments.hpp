// The operands of matrix instructions, in a sweep.
#pragma once

#include <fmt/core.h>

#include "compat_tests/cases/kernel/support/sweep.hpp"

namespace corpus {

// What one thread holds of a matrix.
struct Fragment {
  std::string type;
  unsigned registers;

  [[nodiscard]] std::string types() const {
    std::string list;
    for (unsigned index = 0; index < registers; ++index) list += type + ' ';
    return list;
  }
};

inline std::string operand_list(unsigned first, unsigned count) {
  std::string list;
  for (const char name : operand_names.substr(first, count)) list.append(", ").push_back(name);
  return '{' + list.substr(2) + '}';
}

// Which two of four elements a sparse matrix keeps: the sixteen choices that a random digit picks from.
inline constexpr Bits rising_pairs = 0x489cde489cde9cde;
inline constexpr Bits any_pairs = 0x489cde12367b19b6;
inline constexpr Bits whole_words = 0x4e4e4e4e4e4e4e4e;  // For tf32, which keeps one of two.

// Sets the register `kept` to eight such choices, by the digits of `random`.
inline std::string choose_kept(char random, Bits choices) {
  std::string code = fmt::format(".reg .b32 kept; mov.b32 kept, 0; mov.b64 y, {:#x}; ", choices);
  for (unsigned start = 0; start < 32; start += 4) {
    code += fmt::format(
        "bfe.u32 r, {0}, {1}, 4; shl.b32 r, r, 2; shr.b64 x, y, r; cvt.u32.u64 r, x; "
        "bfi.b32 kept, r, kept, {1}, 4; ",
        random, start);
  }
  return code;
}

}  // namespace corpus
