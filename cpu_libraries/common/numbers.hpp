// The types that libraries compute with, and CUDA's names for them.
#pragma once

#include <library_types.h>

#include <bit>
#include <cmath>
#include <complex>
#include <cstdint>
#include <tuple>

#include "base/arch/processor.hpp"

namespace opencudart::libraries {

// These have the layout of cuComplex and cuDoubleComplex.
using Complex = std::complex<float>;
using DoubleComplex = std::complex<double>;

template <typename T>
inline constexpr bool is_complex = std::is_same_v<T, Complex> || std::is_same_v<T, DoubleComplex>;

template <typename T>
using RealOf = decltype(std::abs(T{}));

template <typename T>
T conjugated(T value) {
  if constexpr (is_complex<T>) return std::conj(value);
  return value;
}

// The one of four that is for T, in the order of BLAS's letters: s, d, c and z.
template <typename T, typename... Choices>
auto for_type(Choices... choices) {
  return std::get<(is_complex<T> ? 2 : 0) + (sizeof(RealOf<T>) == sizeof(double) ? 1 : 0)>(
      std::tuple{choices...});
}

// Both round to the nearest, and ties to even.
struct Half {
  arch::Float16 value;

  Half() = default;
  explicit Half(float wide) : value(static_cast<arch::Float16>(wide)) {}
  explicit operator float() const { return value; }
};

struct Bfloat16 {
  uint16_t bits;

  Bfloat16() = default;
  explicit Bfloat16(float wide) {
    const auto word = std::bit_cast<uint32_t>(wide);
    bits = std::isnan(wide) ? 0x7fff : (word + 0x7fff + (word >> 16 & 1)) >> 16;
  }
  explicit operator float() const { return std::bit_cast<float>(uint32_t{bits} << 16); }
};

}  // namespace opencudart::libraries
