// Integer arithmetic on the bits of a double, which is independent of the host's rounding mode.
#include "cpu_driver/interpreter/numbers/minifloat.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace opencudart::cpu {
namespace {

constexpr int double_bias = 1023;
constexpr int double_fraction_bits = 52;

double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<uint64_t>(exponent + double_bias) << double_fraction_bits);
}

bool rounds_away(Rounding rounding, bool negative, uint64_t kept, uint64_t lost, uint64_t half) {
  switch (rounding) {
    case Rounding::nearest_even: return lost + (kept & 1) > half;
    case Rounding::nearest_away: return lost >= half;
    case Rounding::down: return negative && lost != 0;
    case Rounding::up: return !negative && lost != 0;
    case Rounding::toward_zero: break;
  }
  return false;
}

}  // namespace

double FloatFormat::decode(uint32_t bits) const {
  const uint32_t size = magnitude(bits);
  double value = std::numeric_limits<double>::quiet_NaN();
  if (size <= largest()) {
    const int exponent = std::max(static_cast<int>(size >> fraction_bits), 1);
    const uint32_t significand = size - (exponent - 1) * least_normal();
    value = significand * power_of_two(exponent - bias() - fraction_bits);
  } else if (specials == Specials::infinity_and_nan && size == largest() + 1) {
    value = std::numeric_limits<double>::infinity();
  }
  return (bits & sign()) != 0 ? -value : value;
}

uint32_t FloatFormat::encode(double value, Rounding rounding) const {
  if (std::isnan(value)) return nan();
  const bool negative = std::signbit(value);
  const uint32_t sign_bit = negative ? sign() : 0;
  if (std::isinf(value)) return sign_bit | (largest() + 1);

  const auto bits = std::bit_cast<uint64_t>(std::abs(value));
  const int field = std::max(static_cast<int>(bits >> double_fraction_bits), 1);
  const uint64_t significand = bits - (static_cast<uint64_t>(field - 1) << double_fraction_bits);
  const int exponent = field - double_bias + bias();
  const int shift = std::min(double_fraction_bits - fraction_bits + std::max(1 - exponent, 0), 63);
  const uint64_t half = uint64_t{1} << (shift - 1);
  uint64_t kept = significand >> shift;
  kept += rounds_away(rounding, negative, kept, significand & (2 * half - 1), half) ? 1 : 0;
  // The leading bit adds the last one to the exponent, and a carry out of the fraction one more.
  const uint64_t size = kept + (static_cast<uint64_t>(std::max(exponent - 1, 0)) << fraction_bits);
  if (size <= largest()) return sign_bit | size;
  return sign_bit | (largest() + (rounds_away(rounding, negative, 0, 2, 1) ? 1 : 0));
}

double sum_rounded_to_odd(double a, double b) {
  const double sum = a + b;
  const double b_part = sum - a;
  const double error = (a - (sum - b_part)) + (b - b_part);
  const auto bits = std::bit_cast<uint64_t>(sum);
  if (!std::isfinite(sum) || error == 0 || (bits & 1) != 0) return sum;
  return std::bit_cast<double>((error > 0) == (sum > 0) ? bits + 1 : bits - 1);
}

}  // namespace opencudart::cpu
