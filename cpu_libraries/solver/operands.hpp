// The arguments of a dense problem, checked so that LAPACK accepts them. Its own checks print and may exit.
#pragma once

#include <vector>

#include "cpu_libraries/common/matrices.hpp"
#include "cpu_libraries/solver/arguments.hpp"

namespace opencudart::libraries::solver {

// Refuses a problem whose workspace LAPACK could not count in 32 bits.
void check_workspace(double elements);

// LAPACK's blocked routines want at most this much workspace for each row or column.
inline constexpr double block_workspace = 256;

// Gives the first type, once it is known to be one of the four and the others to be the same.
cudaDataType common_type(cudaDataType type, std::initializer_list<cudaDataType> others);
void check_real_type(cudaDataType type, cudaDataType real);

// LAPACK's letters.
char triangle_letter(cublasFillMode_t uplo);
char operation_letter(cublasOperation_t trans);
bool wants_vectors(cusolverEigMode_t jobz);

// LAPACK's sizes have 32 bits.
template <typename T>
using View = MatrixView<T, int>;
template <typename T>
using Scratch = OwnedMatrix<T, int>;

// A matrix on the device, or the first of a batch. By default it is one that was not asked for.
struct Matrix {
  const char* name = "";
  const void* first = nullptr;
  int rows = 0;
  int columns = 0;
  int ld = 1;
  int64_t stride = 0;  // In elements, from one of a batch to the next.

  Matrix() = default;
  Matrix(const char* called, const void* address, Size height, Size width, Size pitch);

  template <typename T>
  [[nodiscard]] View<T> on(const Device& device, Use use, int64_t index = 0) const {
    const uintptr_t address = reinterpret_cast<uintptr_t>(first) + sizeof(T) * stride * index;
    return {device.matrix(name, use, reinterpret_cast<T*>(address), rows, columns, ld), rows, columns, ld};
  }
};

inline Matrix vector(const char* name, const void* first, Size size) {
  return {name, first, size, 1, std::max<int64_t>(size.value, 1)};
}

// Row numbers from 1, with 32 bits or, in the X functions, 64.
class Pivots {
 public:
  Pivots() = default;
  explicit Pivots(const int* first) : first_(first) {}
  explicit Pivots(const int64_t* first) : first_(first), is_wide_(true) {}

  explicit operator bool() const { return first_ != nullptr; }
  void store(const Device& device, std::span<const int> pivots) const;
  // Faults unless each is a row, or with `may_be_negative` a row's negation.
  [[nodiscard]] std::vector<int> load(const Device& device, int rows, bool may_be_negative) const;

 private:
  const void* first_ = nullptr;
  bool is_wide_ = false;
};

}  // namespace opencudart::libraries::solver

#define MATRIX(first, rows, columns, ld) Matrix(#first, first, SIZE(rows), SIZE(columns), SIZE(ld))
