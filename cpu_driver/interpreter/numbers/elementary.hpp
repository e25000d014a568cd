// The functions behind the approximate instructions, beside exponential.hpp. None has a branch, so loops over
// them vectorise, and none depends on the host's maths library.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

#include "cpu_driver/interpreter/numbers/exponential.hpp"

namespace opencudart::cpu::elementary {

// The sum of coefficient(n) * x^n for n below `count`.
template <int count, int n = 0, typename T, typename Coefficient>
[[gnu::always_inline]] inline T series(T x, Coefficient coefficient) {
  constexpr auto own = static_cast<T>(Coefficient{}(n));
  if constexpr (n + 1 == count)
    return own;
  else
    return own + x * series<count, n + 1>(x, coefficient);
}

// Of an angle in whole turns.
inline float sine_of_turns(double turns) {
  const double within = turns - std::nearbyint(turns);
  const double folded = std::abs(within) > 0.25 ? std::copysign(0.5, within) - within : within;
  const double x = folded * 2 * std::numbers::pi;
  return static_cast<float>(x * series<7>(-x * x, [](int n) {
                              double factorial = 1;
                              for (int factor = 2; factor <= 2 * n + 1; ++factor) factorial *= factor;
                              return 1 / factorial;
                            }));
}

inline float sine(float x) { return x == 0 ? x : sine_of_turns(x * (std::numbers::inv_pi / 2)); }
inline float cosine(float x) { return sine_of_turns(x * (std::numbers::inv_pi / 2) + 0.25); }

// log(m) is 2 atanh((m - 1) / (m + 1)), and m is brought near to 1.
inline float logarithm(float x) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const bool is_tiny = x < std::numeric_limits<float>::min();
  const auto bits = std::bit_cast<uint32_t>(is_tiny ? x * 0x1p23F : x);
  const int32_t exponent =
      static_cast<int32_t>(bits - std::bit_cast<uint32_t>(std::numbers::sqrt2_v<float> / 2)) >> 23;
  const double near_one = std::bit_cast<float>(bits - (static_cast<uint32_t>(exponent) << 23));
  const double ratio = (near_one - 1) / (near_one + 1);
  const double rest =
      ratio * series<6>(ratio * ratio, [](int n) { return 2 * std::numbers::log2e / (2 * n + 1); });
  const auto result = static_cast<float>((exponent - (is_tiny ? 23 : 0)) + rest);
  const float of_others = x == 0 ? -infinity : x == infinity ? x : std::numeric_limits<float>::quiet_NaN();
  return ((x > 0) & (x < infinity)) ? result : of_others;
}

// Near zero the quotient would lose its leading bits.
inline float hyperbolic_tangent(float x) {
  const float size = std::abs(x);
  const float near_zero = size * series<5>(-size * size, [](int n) {
                            return std::array{1.0, 1.0 / 3, 2.0 / 15, 17.0 / 315, 62.0 / 2835}[n];
                          });
  const float elsewhere = 1 - 2 / (exponential::of(size * (2 * std::numbers::log2e_v<float>)) + 1);
  return std::copysign(size < 0.3F ? near_zero : elsewhere, x);
}

}  // namespace opencudart::cpu::elementary
