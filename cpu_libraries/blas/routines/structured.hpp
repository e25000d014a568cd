// Banded, packed and triangular matrices, as columns that each store a run of rows.
#pragma once

#include "cpu_libraries/blas/entry_points.hpp"

namespace opencudart::libraries::blas {

// What the elements that are not stored are.
enum class Symmetry { none, symmetric, hermitian };

template <typename T>
T mirrored(Symmetry symmetry, T value) {
  return symmetry == Symmetry::hermitian ? conjugated(value) : value;
}

// The imaginary parts on a Hermitian matrix's diagonal are taken as zero, and are written so.
template <typename T>
T on_diagonal(Symmetry symmetry, T value) {
  return symmetry == Symmetry::hermitian ? T{std::real(value)} : value;
}

template <typename T>
struct Column {
  int64_t begin;
  int64_t end;
  T* data;

  T& operator[](int64_t row) const { return data[row - begin]; }
};

struct Structured {
  enum class Storage { full, banded, packed };

  Matrix matrix;
  Storage storage;
  int64_t below;  // How many diagonals are stored below the main one, and above it.
  int64_t above;
  cublasFillMode_t uplo = CUBLAS_FILL_MODE_UPPER;
  cublasDiagType_t diag = CUBLAS_DIAG_NON_UNIT;

  [[nodiscard]] bool has_unit_diagonal() const { return diag == CUBLAS_DIAG_UNIT; }

  [[nodiscard]] Structured with(cublasDiagType_t diagonal) const {
    return {matrix, storage, below, above, uplo, diagonal};
  }

  // Only what is stored is checked and told to the checkers: the other triangle, and a unit diagonal, may
  // belong to something else.
  template <typename T>
  [[nodiscard]] Column<T> column(const Device& device, Use use, int64_t index, int64_t problem = 0) const {
    const Run run = stored_run(index);
    const Pointer first{
        advanced(matrix.first.in_problem(device, matrix.name, problem), run.offset, sizeof(T)), type_of<T>};
    return {run.begin, run.end, Mapped<T>{device, {matrix.name, first, run.end - run.begin, 1, 0}, use}.data};
  }

  // A copy in full storage. A unit diagonal is left as zeros.
  template <typename T>
  [[nodiscard]] Scratch<T> expanded(const Device& device, Symmetry symmetry, int64_t problem = 0) const {
    Scratch<T> whole{matrix.rows, matrix.columns};
    for (int64_t j = 0; j < matrix.columns; ++j) {
      const Column<T> stored = column<T>(device, Use::read, j, problem);
      for (int64_t i = stored.begin; i < stored.end; ++i) {
        if (symmetry != Symmetry::none) whole(j, i) = mirrored(symmetry, stored[i]);
        whole(i, j) = i == j ? on_diagonal(symmetry, stored[i]) : stored[i];
      }
    }
    return whole;
  }

  struct Run {
    int64_t begin;
    int64_t end;
    int64_t offset;  // Of the element in row `begin`.
  };
  [[nodiscard]] Run stored_run(int64_t column) const;
};

Structured general(const Matrix& matrix);
Structured band(const Matrix& matrix, int64_t below, int64_t above);
// One triangle of a matrix of order n.
Structured triangle(const char* name, cublasFillMode_t uplo, int64_t n, Pointer first, int64_t ld);
Structured banded_triangle(const char* name, cublasFillMode_t uplo, int64_t n, int64_t k, Pointer first,
                           int64_t ld);
Structured packed_triangle(const char* name, cublasFillMode_t uplo, int64_t n, Pointer first);

void require_valid(const Structured& structured);

}  // namespace opencudart::libraries::blas
