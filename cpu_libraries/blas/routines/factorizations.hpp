// How the batched factorizations report bad parameters and singular matrices, which is LAPACK's way.
#pragma once

#include "cpu_libraries/blas/entry_points.hpp"

namespace opencudart::libraries::blas {

struct Parameter {
  int number;
  bool is_valid;
};

// `info` is on the host, and gets 0 or the negated number of the first bad parameter.
inline void check_parameters(int* info, std::initializer_list<Parameter> parameters) {
  require(info != nullptr, CUBLAS_STATUS_INVALID_VALUE, "info is null");
  for (const auto& [number, is_valid] : parameters) {
    *info = is_valid ? 0 : -number;
    require(is_valid, CUBLAS_STATUS_INVALID_VALUE, "parameter {} is out of range", number);
  }
}

inline bool holds_rows(const Matrix& matrix) { return matrix.ld >= std::max<int64_t>(matrix.rows, 1); }

template <typename T>
T* element_at(T* first, int64_t index) {
  return reinterpret_cast<T*>(reinterpret_cast<uintptr_t>(first) + index * sizeof(T));
}

// `infos` is on the device, and gets 0 or the place of the first zero on the diagonal, counted from 1.
template <typename T>
void report_singularity(const Device& device, const View<T>& factors, int* infos, int problem) {
  if (infos == nullptr) return;
  int place = 0;
  while (place < factors.columns && factors(place, place) != T{}) ++place;
  device.array("infoArray", Use::write, element_at(infos, problem), 1)[0] =
      place == factors.columns ? 0 : place + 1;
}

}  // namespace opencudart::libraries::blas
