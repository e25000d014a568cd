// A routine's operands: as the program names them, and as running work sees them.
//
// Types are values here, so a routine is one function for all of its forms, and is compiled only for the four
// types that it computes in.
#pragma once

#include <cublas_api.h>

#include <algorithm>
#include <memory>

#include "cpu_libraries/blas/core/elements.hpp"
#include "cpu_libraries/common/work.hpp"

namespace opencudart::libraries::blas {

using Use = Device::Use;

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

// A scalar such as alpha. On the host it is read at once, and on the device when the work runs.
class Factor {
 public:
  Factor(const char* name, Pointer place, bool is_on_device);
  explicit Factor(double value) : value_(value) {}

  template <typename T>
  [[nodiscard]] T get(const Device& device) const {
    return number_as<T>(read(device));
  }

  [[nodiscard]] bool is_known_zero() const { return on_device_.address == nullptr && value_ == 0.0; }

 private:
  [[nodiscard]] DoubleComplex read(const Device& device) const;

  const char* name_ = nullptr;
  Pointer on_device_;
  DoubleComplex value_;
};

DoubleComplex read_number(cudaDataType type, const std::byte* from);
void write_number(cudaDataType type, DoubleComplex value, std::byte* to);

// Elements in the host's address space.
template <typename T>
struct View {
  T* data = nullptr;
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t ld = 0;

  T& operator()(int64_t row, int64_t column) const { return data[row + column * ld]; }
  T& operator[](int64_t index) const { return data[index * ld]; }

  [[nodiscard]] View part(int64_t row, int64_t column, int64_t height, int64_t width) const {
    return {data + row + column * ld, height, width, ld};
  }

  // An element of the matrix that `operation` makes of this one.
  [[nodiscard]] T at(cublasOperation_t operation, int64_t row, int64_t column) const {
    if (operation == CUBLAS_OP_N) return (*this)(row, column);
    return operation == CUBLAS_OP_C ? conjugated((*this)(column, row)) : (*this)(column, row);
  }
};

// Calls `body(row, column)` for each element, in the order of memory.
template <typename T, typename Body>
void for_each_element(const View<T>& matrix, const Body& body) {
  for (int64_t column = 0; column < matrix.columns; ++column) {
    for (int64_t row = 0; row < matrix.rows; ++row) body(row, column);
  }
}

// A matrix of its own, which starts as zeros.
template <typename T>
class Scratch : public View<T> {
 public:
  Scratch(int64_t height, int64_t width);

 private:
  std::unique_ptr<T[]> elements_;
};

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

// With a beta of zero the output is not read, so it may hold anything.
template <typename T>
Use output_use(T beta) {
  return beta == T{} ? Use::write : Use::update;
}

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

// Launches `work.operator()<T>(device)`, for the working type of `type`.
template <typename Work>
void launch_as(CUstream stream, cudaDataType type, const Work& work) {
  launch(stream, [=](const Device& device) {
    with_working_type(type, [&]<typename T>() { work.template operator()<T>(device); });
  });
}

}  // namespace opencudart::libraries::blas
