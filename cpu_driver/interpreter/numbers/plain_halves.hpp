// f16 and bf16, rounded to nearest, without branches, so that loops over them vectorise. FloatFormat has
// every other case.
#pragma once

#include <bit>
#include <cmath>
#include <type_traits>

#include "cpu_driver/interpreter/numbers/minifloat.hpp"
#include "cpu_driver/interpreter/numbers/widened_half.hpp"

namespace opencudart::cpu {

// Of two neighbours that an exact result lies between, the odd one. Rounding that further rounds only once.
template <typename T, typename Error>
T rounded_to_odd(T nearest, Error error) {
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  const auto bits = std::bit_cast<Bits>(nearest);
  const Bits is_inexact = (error < 0) | (error > 0);
  const Bits is_too_far = (error > 0) == (bits >> (8 * sizeof(T) - 1) != 0);
  return std::bit_cast<T>((bits - (is_inexact & is_too_far)) | is_inexact);
}

// The product must be exact.
template <typename T>
T fused_to_odd(T a, T b, T c) {
  const T product = a * b;
  const T sum = product + c;
  const T c_part = sum - product;
  return rounded_to_odd(sum, (product - (sum - c_part)) + (c - c_part));
}

template <bool is_bfloat>
struct PlainHalf {
  static constexpr FloatFormat format = is_bfloat ? formats::bf16 : formats::f16;

  static float widen(uint32_t bits) {
    return is_bfloat ? std::bit_cast<float>(bits << 16) : widened_half(bits);
  }

  static uint32_t narrow(float value) {
    constexpr int dropped = 23 - format.fraction_bits;
    constexpr uint32_t rebias = (127 - format.bias()) << 23;
    const float size = std::abs(value);
    const auto bits = std::bit_cast<uint32_t>(size);
    uint32_t kept = (bits - rebias + (1 << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped;
    if constexpr (!is_bfloat) {
      // Beside a half, the float's last place is that of a subnormal f16.
      const uint32_t subnormal = std::bit_cast<uint32_t>(size + 0.5F) - std::bit_cast<uint32_t>(0.5F);
      kept = size < 0x1p-14F ? subnormal : size >= 0x1p16F ? format.largest() + 1 : kept;
    }
    return std::isnan(value) ? format.nan() : kept | (std::bit_cast<uint32_t>(value) >> 16 & format.sign());
  }

  // A product of bf16 values may lie outside a float's range.
  static uint32_t fused(float a, float b, float c) {
    if constexpr (!is_bfloat) return narrow(fused_to_odd(a, b, c));
    const auto exact = fused_to_odd<double>(a, b, c);
    const auto nearest = static_cast<float>(exact);
    return narrow(rounded_to_odd(nearest, exact - nearest));
  }
};

}  // namespace opencudart::cpu
