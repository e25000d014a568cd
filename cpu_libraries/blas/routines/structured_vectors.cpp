// Level 2: banded, symmetric and triangular matrices times a vector, and triangular systems.
#include "cpu_libraries/blas/routines/structured.hpp"

namespace opencudart::libraries::blas {
namespace {

using enum Symmetry;

template <typename T>
T applied(cublasOperation_t trans, T element) {
  return trans == CUBLAS_OP_C ? conjugated(element) : element;
}

// op(A) x, as a vector of its own.
template <typename T>
Scratch<T> product(const Device& device, Symmetry symmetry, cublasOperation_t trans, const Structured& a,
                   const View<T>& x) {
  Scratch<T> y{1, operand_of(trans, a.matrix).rows};
  for (int64_t j = 0; j < a.matrix.columns; ++j) {
    const Column<T> column = a.column<T>(device, Use::read, j);
    if (a.has_unit_diagonal()) y[j] += x[j];
    for (int64_t i = column.begin; i < column.end; ++i) {
      if (trans != CUBLAS_OP_N) {
        y[j] += applied(trans, column[i]) * x[i];
      } else if (i == j) {
        y[j] += on_diagonal(symmetry, column[i]) * x[j];
      } else {
        y[i] += column[i] * x[j];
        if (symmetry != none) y[j] += mirrored(symmetry, column[i]) * x[i];
      }
    }
  }
  return y;
}

void multiply(const Handle& it, Symmetry symmetry, cublasOperation_t trans, Pointer alpha_place,
              const Structured& a, Pointer x_place, int64_t incx, Pointer beta_place, Pointer y_place,
              int64_t incy) {
  const Matrix shape = operand_of(trans, a.matrix);
  const Matrix x = vector("x", x_place, shape.columns, incx);
  const Matrix y = vector("y", y_place, shape.rows, incy);
  // Only symv and hemv take a leading dimension of 0 for an empty matrix.
  const bool is_excused = a.storage == Structured::Storage::full && shape.rows == 0;
  is_excused ? require_valid(a.uplo) : require_all_valid(trans, a);
  require_increment(x);
  require_increment(y);
  if (shape.rows == 0 || shape.columns == 0) return;
  launch_as(it.stream, y_place.type,
            [=, alpha = it.factor("alpha", alpha_place),
             beta = it.factor("beta", beta_place)]<typename T>(const Device& device) {
              const T by = alpha.get<T>(device);
              const T keep = beta.get<T>(device);
              const Mapped<T> out{device, y, output_use(keep)};
              scale(keep, out);
              if (by == T{}) return;
              const Scratch<T> sums = product<T>(device, symmetry, trans, a, Mapped<T>{device, x, Use::read});
              for (int64_t i = 0; i < y.columns; ++i) out[i] += by * sums[i];
            });
}

// Substitution, from whichever end has one unknown.
template <typename T>
void solve(const Device& device, cublasOperation_t trans, const Structured& a, const View<T>& x) {
  const bool runs_down = (a.uplo == CUBLAS_FILL_MODE_LOWER) == (trans == CUBLAS_OP_N);
  for (int64_t step = 0; step < x.columns; ++step) {
    const int64_t j = runs_down ? step : x.columns - 1 - step;
    const Column<T> column = a.column<T>(device, Use::read, j);
    for (int64_t i = column.begin; trans != CUBLAS_OP_N && i < column.end; ++i) {
      if (i != j) x[j] -= applied(trans, column[i]) * x[i];
    }
    if (!a.has_unit_diagonal()) x[j] /= applied(trans, column[j]);
    for (int64_t i = column.begin; trans == CUBLAS_OP_N && i < column.end; ++i) {
      if (i != j) x[i] -= column[i] * x[j];
    }
  }
}

enum class Action { multiply, solve };

void triangular(const Handle& it, Action action, cublasOperation_t trans, const Structured& a,
                const Matrix& x) {
  require_all_valid(trans, a);
  require_increment(x);
  if (x.columns == 0) return;
  launch_as(it.stream, x.first.type, [=]<typename T>(const Device& device) {
    const Mapped<T> values{device, x, Use::update};
    if (action == Action::solve) return solve<T>(device, trans, a, values);
    const Scratch<T> sums = product<T>(device, none, trans, a, values);
    for (int64_t i = 0; i < x.columns; ++i) values[i] = sums[i];
  });
}

}  // namespace

#define VECTORS(Int, T) const T *x, Int incx, const T *beta, Same<T>*y, Int incy

#define GBMV(name, Int, T)                                                                                 \
  ENTRY_POINT(name,                                                                                        \
              (cublasOperation_t trans, Int m, Int n, Int kl, Int ku, const T* alpha, const T* A, Int lda, \
               VECTORS(Int, T)),                                                                           \
              multiply(it, none, trans, alpha, band({"A", A, m, n, lda}, kl, ku), x, incx, beta, y, incy))
FOR_ALL(WITH_64, GBMV, gbmv_v2)

#define SYMV(name, Int, T, symmetry)                                                              \
  ENTRY_POINT(                                                                                    \
      name, (cublasFillMode_t uplo, Int n, const T* alpha, const T* A, Int lda, VECTORS(Int, T)), \
      multiply(it, symmetry, CUBLAS_OP_N, alpha, triangle("A", uplo, n, A, lda), x, incx, beta, y, incy))
FOR_ALL(WITH_64, SYMV, symv_v2, symmetric)
FOR_COMPLEX(WITH_64, SYMV, hemv_v2, hermitian)

#define SBMV(name, Int, T, symmetry)                                                                        \
  ENTRY_POINT(name,                                                                                         \
              (cublasFillMode_t uplo, Int n, Int k, const T* alpha, const T* A, Int lda, VECTORS(Int, T)),  \
              multiply(it, symmetry, CUBLAS_OP_N, alpha, banded_triangle("A", uplo, n, k, A, lda), x, incx, \
                       beta, y, incy))
FOR_REAL(WITH_64, SBMV, sbmv_v2, symmetric)
FOR_COMPLEX(WITH_64, SBMV, hbmv_v2, hermitian)

#define SPMV(name, Int, T, symmetry)                                                                        \
  ENTRY_POINT(name, (cublasFillMode_t uplo, Int n, const T* alpha, const T* AP, VECTORS(Int, T)),           \
              multiply(it, symmetry, CUBLAS_OP_N, alpha, packed_triangle("AP", uplo, n, AP), x, incx, beta, \
                       y, incy))
FOR_REAL(WITH_64, SPMV, spmv_v2, symmetric)
FOR_COMPLEX(WITH_64, SPMV, hpmv_v2, hermitian)

#define OPTIONS cublasFillMode_t uplo, cublasOperation_t trans, cublasDiagType_t diag

#define TRMV(name, Int, T, action)                                                             \
  ENTRY_POINT(name, (OPTIONS, Int n, const T* A, Int lda, Same<T>* x, Int incx),               \
              triangular(it, Action::action, trans, triangle("A", uplo, n, A, lda).with(diag), \
                         vector("x", x, n, incx)))
FOR_ALL(WITH_64, TRMV, trmv_v2, multiply)
FOR_ALL(WITH_64, TRMV, trsv_v2, solve)

#define TBMV(name, Int, T, action)                                                                       \
  ENTRY_POINT(name, (OPTIONS, Int n, Int k, const T* A, Int lda, Same<T>* x, Int incx),                  \
              triangular(it, Action::action, trans, banded_triangle("A", uplo, n, k, A, lda).with(diag), \
                         vector("x", x, n, incx)))
FOR_ALL(WITH_64, TBMV, tbmv_v2, multiply)
FOR_ALL(WITH_64, TBMV, tbsv_v2, solve)

#define TPMV(name, Int, T, action)                                                                 \
  ENTRY_POINT(name, (OPTIONS, Int n, const T* AP, Same<T>* x, Int incx),                           \
              triangular(it, Action::action, trans, packed_triangle("AP", uplo, n, AP).with(diag), \
                         vector("x", x, n, incx)))
FOR_ALL(WITH_64, TPMV, tpmv_v2, multiply)
FOR_ALL(WITH_64, TPMV, tpsv_v2, solve)

}  // namespace opencudart::libraries::blas
