// A layout, as the column-major matrix that has the same bytes.
#pragma once

#include "cpu_libraries/blas/core/operands.hpp"
#include "cpu_libraries/blaslt/descriptors.hpp"

namespace opencudart::libraries::blas {

struct Operand {
  Matrix stored;
  // Whether the matrix that is meant is the transpose of the stored one, and whether its conjugate.
  bool is_transposed;
  bool is_conjugated;

  // It refuses a layout that is not valid, or that we lack. `operation` is a cublasOperation_t.
  Operand(const char* name, const void* first, const Layout& layout, int operation = CUBLAS_OP_N);

  [[nodiscard]] int64_t rows() const { return is_transposed ? stored.columns : stored.rows; }
  [[nodiscard]] int64_t columns() const { return is_transposed ? stored.rows : stored.columns; }
  [[nodiscard]] cudaDataType type() const { return stored.first.type; }

  [[nodiscard]] cublasOperation_t operation() const {
    if (is_transposed) return is_conjugated ? CUBLAS_OP_C : CUBLAS_OP_T;
    return is_conjugated ? CUBLAS_OP_CONJG : CUBLAS_OP_N;
  }

  // `view` is the stored matrix.
  template <typename T>
  [[nodiscard]] T& place(const View<T>& view, int64_t row, int64_t column) const {
    return is_transposed ? view(column, row) : view(row, column);
  }

  template <typename T>
  [[nodiscard]] T value(const View<T>& view, int64_t row, int64_t column) const {
    return is_conjugated ? conjugated(place(view, row, column)) : place(view, row, column);
  }
};

// It refuses a number that names no type, or one that we cannot convert.
cudaDataType known_type(int type);

}  // namespace opencudart::libraries::blas
