// Conversions to and from the binary floating-point formats that are narrower than double.
#pragma once

#include <cstdint>

namespace opencudart::cpu {

enum class Rounding : uint8_t { nearest_even, toward_zero, down, up, nearest_away };

struct FloatFormat {
  // What is not a number. Without infinities the top exponent holds numbers too, and only all ones is NaN.
  enum class Specials : uint8_t { infinity_and_nan, nan, none };

  uint8_t exponent_bits;
  uint8_t fraction_bits;
  Specials specials = Specials::infinity_and_nan;

  [[nodiscard]] constexpr uint32_t sign() const { return uint32_t{1} << (exponent_bits + fraction_bits); }
  // The NaN that the GPU's arithmetic gives. In a format that has none, it is the largest number.
  [[nodiscard]] constexpr uint32_t nan() const { return sign() - 1; }
  [[nodiscard]] constexpr uint32_t least_normal() const { return uint32_t{1} << fraction_bits; }
  [[nodiscard]] constexpr uint32_t largest() const {
    if (specials == Specials::infinity_and_nan) return sign() - least_normal() - 1;
    return specials == Specials::nan ? nan() - 1 : nan();
  }
  [[nodiscard]] constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  [[nodiscard]] constexpr uint32_t magnitude(uint32_t bits) const { return bits & (sign() - 1); }
  // Subnormal values become zeros of the same sign.
  [[nodiscard]] constexpr uint32_t flushed(uint32_t bits) const {
    return magnitude(bits) < least_normal() ? bits & sign() : bits;
  }

  // Exact, apart from a NaN's payload. Bits above the sign are ignored.
  [[nodiscard]] double decode(uint32_t bits) const;
  // Rounds once. Every NaN becomes nan(). A format without specials needs a value within its range.
  [[nodiscard]] uint32_t encode(double value, Rounding rounding = Rounding::nearest_even) const;
};

namespace formats {
inline constexpr FloatFormat f32{8, 23};
inline constexpr FloatFormat tf32{8, 10};
inline constexpr FloatFormat f16{5, 10};
inline constexpr FloatFormat bf16{8, 7};
inline constexpr FloatFormat e5m2{5, 2};
inline constexpr FloatFormat e4m3{4, 3, FloatFormat::Specials::nan};
inline constexpr FloatFormat e3m2{3, 2, FloatFormat::Specials::none};
inline constexpr FloatFormat e2m3{2, 3, FloatFormat::Specials::none};
inline constexpr FloatFormat e2m1{2, 1, FloatFormat::Specials::none};
}  // namespace formats

// a + b, with the last bit set if anything was lost, so that rounding it to a narrower format rounds only
// once.
[[nodiscard]] double sum_rounded_to_odd(double a, double b);

}  // namespace opencudart::cpu
