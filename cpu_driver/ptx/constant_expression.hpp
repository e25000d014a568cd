// Constant expressions, which have C's operators and 64-bit values, and may stand wherever a literal operand
// or an initial value does.
#pragma once

#include "cpu_driver/ptx/lexer.hpp"

namespace opencudart::cpu::ptx {

struct Constant {
  enum class Kind : uint8_t { s64, u64, f32, f64 };

  Kind kind = Kind::s64;
  uint64_t bits = 0;

  [[nodiscard]] bool is_integer() const { return kind == Kind::s64 || kind == Kind::u64; }
};

// Both take the longest expression that they can, and throw LoadError.
[[nodiscard]] Constant parse_constant(Lexer& lexer);
[[nodiscard]] uint64_t parse_integer_constant(Lexer& lexer);

// What may follow a name, or else 0. All that follows the '+' is one expression: `a+1<<2` is `a+(1<<2)`.
[[nodiscard]] uint64_t parse_offset(Lexer& lexer);

}  // namespace opencudart::cpu::ptx
