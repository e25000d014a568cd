#include "cpu_libraries/blas/routines/structured.hpp"

namespace opencudart::libraries::blas {
namespace {

using enum Structured::Storage;

Structured one_side(const Matrix& matrix, Structured::Storage storage, cublasFillMode_t uplo,
                    int64_t diagonals) {
  const bool is_lower = uplo == CUBLAS_FILL_MODE_LOWER;
  return {matrix, storage, is_lower ? diagonals : 0, is_lower ? 0 : diagonals, uplo};
}

}  // namespace

Structured general(const Matrix& matrix) { return {matrix, full, matrix.rows, matrix.columns}; }

Structured band(const Matrix& matrix, int64_t below, int64_t above) { return {matrix, banded, below, above}; }

Structured triangle(const char* name, cublasFillMode_t uplo, int64_t n, Pointer first, int64_t ld) {
  return one_side({name, first, n, n, ld}, full, uplo, n);
}

Structured banded_triangle(const char* name, cublasFillMode_t uplo, int64_t n, int64_t k, Pointer first,
                           int64_t ld) {
  return one_side({name, first, n, n, ld}, banded, uplo, k);
}

Structured packed_triangle(const char* name, cublasFillMode_t uplo, int64_t n, Pointer first) {
  return one_side({name, first, n, n, 0}, packed, uplo, n);
}

Structured::Run Structured::stored_run(int64_t column) const {
  const bool is_lower = uplo == CUBLAS_FILL_MODE_LOWER;
  int64_t begin = std::max<int64_t>(column - above, 0);
  int64_t end = below < matrix.rows - column ? column + below + 1 : matrix.rows;
  if (has_unit_diagonal()) is_lower ? ++begin : --end;
  // A wild size gives a wild address, which Device reports.
  const uint64_t j = column;
  uint64_t top = j * matrix.ld;
  if (storage == banded) top += above - column;
  if (storage == packed) top = (is_lower ? j * matrix.rows - j * (j + 1) / 2 : j * (j + 1) / 2);
  return {begin, end, static_cast<int64_t>(top + begin)};
}

void require_valid(const Structured& structured) {
  const auto& [matrix, storage, below, above, uplo, diag] = structured;
  require_all_valid(uplo, diag);
  require_count("a size", std::min({matrix.rows, matrix.columns, below, above}));
  if (storage == full) require_valid(matrix);
  if (storage == banded) {
    require(matrix.ld > below && matrix.ld - below > above, CUBLAS_STATUS_INVALID_VALUE,
            "{} has a band that is wider than its leading dimension of {}", matrix.name, matrix.ld);
  }
}

}  // namespace opencudart::libraries::blas
