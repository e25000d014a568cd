// The types that operands are stored in, and their conversion to and from those that we compute in.
#pragma once

#include <cstddef>

#include "cpu_libraries/common/numbers.hpp"

namespace opencudart::libraries {

// Zero for a type that we cannot convert.
size_t size_of(cudaDataType type);
bool has_two_parts(cudaDataType type);
// BLAS's four types, half and bfloat16.
bool is_floating(cudaDataType type);
// The type of its real part.
cudaDataType real_type(cudaDataType type);
// The one of BLAS's four types that holds each of its values.
cudaDataType working_type(cudaDataType type);
inline bool is_working_type(cudaDataType type) { return type == working_type(type); }

template <typename T>
inline constexpr cudaDataType type_of = std::is_same_v<T, float>     ? CUDA_R_32F
                                        : std::is_same_v<T, double>  ? CUDA_R_64F
                                        : std::is_same_v<T, Complex> ? CUDA_C_32F
                                                                     : CUDA_C_64F;

// Calls `body.operator()<T>()` for the working type of `type`.
template <typename Body>
void with_working_type(cudaDataType type, const Body& body) {
  switch (working_type(type)) {
    case CUDA_R_32F: return body.template operator()<float>();
    case CUDA_R_64F: return body.template operator()<double>();
    case CUDA_C_32F: return body.template operator()<Complex>();
    default: return body.template operator()<DoubleComplex>();
  }
}

// Both convert `count` elements. Real is float or double, and takes the two parts of a complex element in
// turn.
template <typename Real>
void widen(cudaDataType type, const std::byte* from, Real* to, int64_t count);
// It rounds to the nearest. A byte saturates, and a 32-bit integer wraps as a GPU's sum does.
template <typename Real>
void narrow(cudaDataType type, const Real* from, std::byte* to, int64_t count);

DoubleComplex read_number(cudaDataType type, const std::byte* from);
void write_number(cudaDataType type, DoubleComplex value, std::byte* to);

// BLAS's measure for sums, extremes and pivots.
template <typename T>
RealOf<T> magnitude(T value) {
  return std::abs(std::real(value)) + std::abs(std::imag(value));
}

// A real T drops the imaginary part.
template <typename T>
T number_as(DoubleComplex value) {
  if constexpr (is_complex<T>) {
    return T(value);
  } else {
    return static_cast<T>(value.real());
  }
}

}  // namespace opencudart::libraries
