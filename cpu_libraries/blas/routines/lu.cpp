// Batches of LU factorizations, and the solutions and inverses that come from them.
#include <vector>

#include "cpu_libraries/blas/core/dense.hpp"
#include "cpu_libraries/blas/routines/factorizations.hpp"

namespace opencudart::libraries::blas {
namespace {

// Rows count from 1. It is empty if there is no pivoting.
using Pivots = std::span<const int>;

template <typename T>
void swap_rows(const View<T>& a, int64_t first, int64_t second) {
  for (int64_t j = 0; j < a.columns; ++j) std::swap(a(first, j), a(second, j));
}

template <typename T>
void factor(const View<T>& a, std::span<int> pivots) {
  const int64_t n = a.rows;
  for (int64_t j = 0; j < n; ++j) {
    if (!pivots.empty()) {
      const T* const best = std::ranges::max_element(&a(j, j), &a(0, j) + n, {}, magnitude<T>);
      pivots[j] = static_cast<int>(best - &a(0, j) + 1);
      swap_rows(a, j, pivots[j] - 1);
    }
    if (a(j, j) == T{}) continue;
    for (int64_t i = j + 1; i < n; ++i) a(i, j) /= a(j, j);
    for (int64_t later = j + 1; later < n; ++later) {
      const T weight = a(j, later);
      for (int64_t i = j + 1; i < n; ++i) a(i, later) -= a(i, j) * weight;
    }
  }
}

template <typename T>
void solve(cublasOperation_t trans, const View<T>& lu, Pivots pivots, const View<T>& b) {
  const Triangle lower{CUBLAS_FILL_MODE_LOWER, trans, CUBLAS_DIAG_UNIT};
  const Triangle upper{CUBLAS_FILL_MODE_UPPER, trans, CUBLAS_DIAG_NON_UNIT};
  const bool is_plain = trans == CUBLAS_OP_N;
  for (int64_t i = 0; is_plain && i < std::ssize(pivots); ++i) swap_rows(b, i, pivots[i] - 1);
  Dense<T>::trsm(1, CUBLAS_SIDE_LEFT, is_plain ? lower : upper, lu, b);
  Dense<T>::trsm(1, CUBLAS_SIDE_LEFT, is_plain ? upper : lower, lu, b);
  for (int64_t i = std::ssize(pivots) - 1; !is_plain && i >= 0; --i) swap_rows(b, i, pivots[i] - 1);
}

// A singular matrix gives infinities and NaNs.
template <typename T>
void invert(const View<T>& lu, Pivots pivots, const View<T>& inverse) {
  inverse.assign([](int64_t i, int64_t j) { return T(i == j ? 1 : 0); });
  solve(CUBLAS_OP_N, lu, pivots, inverse);
}

Pivots read_pivots(const Device& device, const int* all, int64_t n, int64_t problem) {
  if (all == nullptr) return {};
  const Pivots pivots = device.array("PivotArray", Use::read, element_at(all, problem * n), n);
  for (const int row : pivots) {
    if (row < 1 || row > n) device.fail(fmt::format("a pivot is {}, and the matrix has {} rows", row, n));
  }
  return pivots;
}

// These take a leading dimension of 0 if the matrix is empty.
bool has_work(const Matrix& a, const Matrix& result, int problems) {
  require_count("batchSize", problems);
  if (a.rows == 0) return false;
  require_all_valid(a, result);
  return problems != 0;
}

void getrf(const Handle& it, const Matrix& a, int* pivots, int* infos, int problems) {
  if (!has_work(a, a, problems)) return;
  launch_as(it.stream, a.first.type, [=]<typename T>(const Device& device) {
    for (int problem = 0; problem < problems; ++problem) {
      const Mapped<T> lu{device, a, Use::update, problem};
      factor<T>(lu, device.array("PivotArray", Use::write, element_at(pivots, problem * a.rows),
                                 pivots == nullptr ? 0 : a.rows));
      report_singularity<T>(device, lu, infos, problem);
    }
  });
}

// It sets `info` even if the handle is null.
void getrs(cublasHandle_t handle, cublasOperation_t trans, const Matrix& a, const int* pivots,
           const Matrix& b, int* info, int problems) {
  check_parameters(info, {{1, static_cast<unsigned>(trans) <= CUBLAS_OP_C},
                          {2, a.rows >= 0},
                          {3, b.columns >= 0},
                          {5, holds_rows(a)},
                          {8, holds_rows(b)}});
  const Handle& it = handle_of(handle);
  if (b.rows == 0 || b.columns == 0) return;
  require(problems > 0, CUBLAS_STATUS_EXECUTION_FAILED, "batchSize is {}", problems);
  launch_as(it.stream, a.first.type, [=]<typename T>(const Device& device) {
    for (int problem = 0; problem < problems; ++problem) {
      solve<T>(trans, Mapped<T>{device, a, Use::read, problem}, read_pivots(device, pivots, a.rows, problem),
               Mapped<T>{device, b, Use::update, problem});
    }
  });
}

void getri(const Handle& it, const Matrix& a, const int* pivots, const Matrix& inverse, int* infos,
           int problems) {
  if (!has_work(a, inverse, problems)) return;
  launch_as(it.stream, a.first.type, [=]<typename T>(const Device& device) {
    for (int problem = 0; problem < problems; ++problem) {
      const Mapped<T> lu{device, a, Use::read, problem};
      report_singularity<T>(device, lu, infos, problem);
      invert<T>(lu, read_pivots(device, pivots, a.rows, problem),
                Mapped<T>{device, inverse, Use::write, problem});
    }
  });
}

void matinv(const Handle& it, const Matrix& a, const Matrix& inverse, int* infos, int problems) {
  if (!has_work(a, inverse, problems)) return;
  require(a.rows <= 32, CUBLAS_STATUS_INVALID_VALUE, "n is above 32");
  launch_as(it.stream, a.first.type, [=]<typename T>(const Device& device) {
    const Scratch<T> lu{a.rows, a.rows};
    std::vector<int> pivots(a.rows);
    for (int problem = 0; problem < problems; ++problem) {
      lu.assign(Mapped<T>{device, a, Use::read, problem});
      factor<T>(lu, pivots);
      report_singularity<T>(device, lu, infos, problem);
      invert<T>(lu, pivots, Mapped<T>{device, inverse, Use::write, problem});
    }
  });
}

}  // namespace

#define GETRF(name, Int, T)                                                                 \
  ENTRY_POINT(name, (Int n, Same<T>* const A[], Int lda, int* P, int* info, Int batchSize), \
              getrf(it, {"A", A, n, n, lda}, P, info, batchSize))
FOR_ALL(ONLY_32, GETRF, getrfBatched)

#define GETRS(name, Int, T)                                                                              \
  extern "C" cublasStatus_t name(cublasHandle_t handle, cublasOperation_t trans, Int n, Int nrhs,        \
                                 const T* const A[], Int lda, const int* P, Same<T>* const B[], Int ldb, \
                                 int* info, Int batchSize) {                                             \
    return enter(                                                                                        \
        [&] { getrs(handle, trans, {"A", A, n, n, lda}, P, {"B", B, n, nrhs, ldb}, info, batchSize); }); \
  }
FOR_ALL(ONLY_32, GETRS, getrsBatched)

#define GETRI(name, Int, T)                                                                              \
  ENTRY_POINT(name,                                                                                      \
              (Int n, const T* const A[], Int lda, const int* P, Same<T>* const C[], Int ldc, int* info, \
               Int batchSize),                                                                           \
              getri(it, {"A", A, n, n, lda}, P, {"C", C, n, n, ldc}, info, batchSize))
FOR_ALL(ONLY_32, GETRI, getriBatched)

#define MATINV(name, Int, T)                                                                              \
  ENTRY_POINT(                                                                                            \
      name,                                                                                               \
      (Int n, const T* const A[], Int lda, Same<T>* const Ainv[], Int lda_inv, int* info, Int batchSize), \
      matinv(it, {"A", A, n, n, lda}, {"Ainv", Ainv, n, n, lda_inv}, info, batchSize))
FOR_ALL(ONLY_32, MATINV, matinvBatched)

}  // namespace opencudart::libraries::blas
