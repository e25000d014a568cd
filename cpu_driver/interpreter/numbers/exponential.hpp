// 2 to the power of x, within an ulp. It has no branch, so loops over it vectorise.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace opencudart::cpu::exponential {

// Past these the result is zero or infinite.
inline constexpr float least = -160;
inline constexpr float most = 130;
// Adding it rounds to a whole number, which the sum's low bits then hold.
inline constexpr float rounder = 0x1.8p23F;

// Taylor's series for a power of up to a half, from its last term.
inline constexpr std::array series = [] {
  std::array<float, 8> all{};
  double term = 1;
  for (size_t power = 0; power < all.size(); term *= std::numbers::ln2 / static_cast<double>(++power))
    all[all.size() - 1 - power] = static_cast<float>(term);
  return all;
}();

// The power of two is applied in halves, since the whole may be no normal number.
inline float of(float x) {
  const float bounded = x < least ? least : x > most ? most : x;
  const float shifted = bounded + rounder;
  const float rest = bounded - (shifted - rounder);
  float sum = series[0];
#pragma GCC unroll 8
  for (size_t index = 1; index < series.size(); ++index) sum = std::fma(sum, rest, series[index]);
  const auto whole =
      static_cast<int32_t>(std::bit_cast<uint32_t>(shifted) - std::bit_cast<uint32_t>(rounder));
  const auto power = [](int32_t exponent) {
    return std::bit_cast<float>((static_cast<uint32_t>(exponent) + 127) << 23);
  };
  return sum * power(whole >> 1) * power(whole - (whole >> 1));
}

}  // namespace opencudart::cpu::exponential
