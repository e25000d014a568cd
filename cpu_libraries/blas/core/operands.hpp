// A routine's operands: as the program names them, and as running work sees them.
//
// Types are values here, so a routine is one function for all of its forms, and is compiled only for the four
// types that it computes in.
#pragma once

#include <cublas_api.h>

#include <algorithm>
#include <memory>

#include "cpu_libraries/common/matrices.hpp"
#include "cpu_libraries/common/work.hpp"

namespace opencudart::libraries::blas {

// A pointer that the program gave, with the type of its elements. In a batch it stands for one in each
// problem.
struct Pointer {
  const void* address = nullptr;
  cudaDataType type = CUDA_R_32F;
  bool is_list = false;  // Whether it leads to an array of pointers.
  int64_t stride = 0;    // Otherwise, the elements from one problem to the next.

  Pointer() = default;
  Pointer(const void* first, cudaDataType element, int64_t step = 0)
      : address(first), type(element), stride(step) {}
  Pointer(const float* first, int64_t step = 0) : Pointer(first, CUDA_R_32F, step) {}
  Pointer(const double* first, int64_t step = 0) : Pointer(first, CUDA_R_64F, step) {}
  Pointer(const cuComplex* first, int64_t step = 0) : Pointer(first, CUDA_C_32F, step) {}
  Pointer(const cuDoubleComplex* first, int64_t step = 0) : Pointer(first, CUDA_C_64F, step) {}
  Pointer(const __half* first, int64_t step = 0) : Pointer(first, CUDA_R_16F, step) {}
  Pointer(const __nv_bfloat16* first, int64_t step = 0) : Pointer(first, CUDA_R_16BF, step) {}
  Pointer(const void* const* list, cudaDataType element) : address(list), type(element), is_list(true) {}
  template <typename T>
  Pointer(const T* const* list)
      : address(list), type(Pointer{static_cast<const T*>(nullptr)}.type), is_list(true) {}

  // The address for one problem, as yet unchecked.
  [[nodiscard]] const void* in_problem(const Device& device, const char* name, int64_t problem) const;
};

// Moves a pointer that may be wild, which only Device may judge.
inline const void* advanced(const void* address, int64_t count, size_t element_size) {
  return reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(address) + count * element_size);
}

// A column-major matrix. A vector is one row, with its increment as `ld`, which may then be negative.
struct Matrix {
  const char* name;
  Pointer first;
  int64_t rows;
  int64_t columns;
  int64_t ld;
};

inline Matrix vector(const char* name, Pointer first, int64_t count, int64_t increment) {
  return {name, first, 1, count, increment};
}

// The matrix that has `rows` and `columns` once `operation` is applied to it.
inline Matrix operand_of(cublasOperation_t operation, Matrix result) {
  if (operation != CUBLAS_OP_N && operation != CUBLAS_OP_CONJG) std::swap(result.rows, result.columns);
  return result;
}

template <typename T>
using View = MatrixView<T, int64_t>;
template <typename T>
using Scratch = OwnedMatrix<T, int64_t>;

// An element of the matrix that `operation` makes of `a`.
template <typename T>
T element_of(cublasOperation_t operation, const View<T>& a, int64_t row, int64_t column) {
  if (operation == CUBLAS_OP_N) return a(row, column);
  return operation == CUBLAS_OP_C ? conjugated(a(column, row)) : a(column, row);
}

// An operand that Device has checked. If it is stored as T this is the operand itself, and otherwise a
// converted copy, so whoever writes to it ends with `store`.
template <typename T>
class Mapped : public View<T> {
 public:
  Mapped(const Device& device, const Matrix& matrix, Use use, int64_t problem = 0);

  void store() const;

 private:
  cudaDataType type_;
  std::byte* stored_;
  int64_t pitch_ = 0;  // In bytes.
  std::unique_ptr<T[]> copy_;
};

template <typename T>
T scaled(T beta, const T& output) {
  if (beta == T{1}) return output;
  return beta == T{} ? T{} : beta * output;
}

template <typename T>
void scale(T beta, const View<T>& output) {
  if (beta != T{1})
    for_each_element(output, [&](int64_t i, int64_t j) { output(i, j) = scaled(beta, output(i, j)); });
}

}  // namespace opencudart::libraries::blas
