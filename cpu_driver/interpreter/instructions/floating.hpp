// What the floating-point instructions share: NaNs, and the .ftz, .sat and rounding modifiers.
#pragma once

#include <cmath>
#include <limits>

#include "base/arch/processor.hpp"
#include "cpu_driver/interpreter/decode/decoder.hpp"
#include "cpu_driver/interpreter/numbers/minifloat.hpp"

namespace opencudart::cpu {

// In single precision the GPU gives one NaN, whatever the operands.
inline float canonical(float value, auto... /*operands*/) {
  return std::isnan(value) ? std::bit_cast<float>(formats::f32.nan()) : value;
}

// In double precision it keeps an operand's payload, and a NaN that it makes is negative.
inline double canonical(double value, [[maybe_unused]] auto... operands) {
  if constexpr (!arch::makes_negative_nans && sizeof...(operands) != 0) {
    if (!std::isnan(value)) return value;
    value = -std::numeric_limits<double>::quiet_NaN();
    ((value = std::isnan(operands) ? operands + operands : value), ...);
  }
  return value;
}

inline float flushed(float value) {
  const auto bits = std::bit_cast<Word>(value);
  return std::bit_cast<float>((bits & 0x7f800000) == 0 ? bits & 0x80000000 : bits);
}

// Whether a result is too small is decided at full precision, so one that rounds up to the least normal value
// only because subnormals are coarse is flushed too. `doubled` is twice the result, at full precision.
inline float flushed_result(float result, float doubled) {
  constexpr float least_normal = std::numeric_limits<float>::min();
  const Word kept = std::abs(doubled) < 2 * least_normal ? 0x80000000 : 0xffffffff;
  const float small = std::bit_cast<float>(std::bit_cast<Word>(result) & kept);
  return std::abs(result) <= least_normal ? flushed(small) : result;
}

// For any floating-point type but f64 and ue8m0. A packed type gives that of its elements.
[[nodiscard]] FloatFormat format_of(const Type& type);
[[nodiscard]] Rounding rounding_of(const Decoder& d);

// The value, with subnormals made zero and NaNs canonical if the instruction has .ftz and `type` is f32.
Value flush_if_asked(Decoder& d, Value value, const Type& type);
// The value, within [0, 1] if the instruction has .sat. It is an f32 or an f64.
Value saturate_if_asked(Decoder& d, Value value);
// Rounds as the instruction says.
Value compute_rounded(Decoder& d, const Operation& operation, Values sources);
// Decoder::apply for f32 and f64, with all three modifiers.
void apply_floating(Decoder& d, const Operation& operation);

// min and max, for any format, on values that a double holds exactly.
struct Extreme {
  bool wants_least;
  bool keeps_nan;
  bool xors_signs;

  [[nodiscard]] static Extreme of(const Decoder& d) { return {d.is("min"), d.has("NaN"), d.has("xorsign")}; }
  [[nodiscard]] double operator()(double a, double b) const;
};

}  // namespace opencudart::cpu
