// The LU factorisation, and systems that are solved with it.
#include <numeric>

#include "cpu_libraries/solver/lapack.hpp"

using namespace opencudart::libraries;
using namespace opencudart::libraries::solver;

namespace {

// LAPACK has no LU without pivots. This one halves the columns, so that BLAS does nearly all of the work.
// Gives the first zero on the diagonal, from 1.
template <typename T>
int factor_in_order(const View<T>& a) {
  if (a.rows == 0 || a.columns == 0) return 0;
  if (a.rows == 1 || a.columns == 1) {
    if (a(0, 0) == T{}) return 1;
    for (int i = 1; i < a.rows; ++i) a(i, 0) /= a(0, 0);
    return 0;
  }
  const Routines& blas = numerics();
  const int split = std::min(a.rows, a.columns) / 2;
  const View<T> rest = a.part(split, split, a.rows - split, a.columns - split);
  const T one = 1;
  const T minus_one = -1;
  const int first = factor_in_order(a.part(0, 0, a.rows, split));
  for_type<T>(blas.cblas_strsm, blas.cblas_dtrsm, blas.cblas_ctrsm, blas.cblas_ztrsm)(
      CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasUnit, split, rest.columns, cblas_scalar(one),
      a.data, a.ld, &a(0, split), a.ld);
  for_type<T>(blas.cblas_sgemm, blas.cblas_dgemm, blas.cblas_cgemm, blas.cblas_zgemm)(
      CblasColMajor, CblasNoTrans, CblasNoTrans, rest.rows, rest.columns, split, cblas_scalar(minus_one),
      &a(split, 0), a.ld, &a(0, split), a.ld, cblas_scalar(one), rest.data, a.ld);
  const int second = factor_in_order(rest);
  return first != 0 || second == 0 ? first : split + second;
}

struct Getrf {
  cudaDataType type;
  Matrix matrix;
  Pivots pivots;
  int* info;

  template <typename T>
  void solve(const Device& device) const {
    const View<T> a = matrix.on<T>(device, Use::update);
    if (!pivots) return report(device, info, factor_in_order(a));
    std::vector<int> rows(std::min(a.rows, a.columns));
    report(device, info, lapack(ROUTINE_FOR(T, getrf), a.rows, a.columns, a.data, a.ld, rows.data()));
    pivots.store(device, rows);
  }
};

struct Getrs {
  cudaDataType type;
  char operation;
  Matrix factors;
  Pivots pivots;
  Matrix sides;
  int* info;

  template <typename T>
  void solve(const Device& device) const {
    if (sides.columns == 0) return;  // NVIDIA's leaves `info` alone too.
    const View<T> a = factors.on<T>(device, Use::read);
    const View<T> b = sides.on<T>(device, Use::update);
    std::vector<int> rows(a.rows);
    std::iota(rows.begin(), rows.end(), 1);
    if (pivots) rows = pivots.load(device, a.rows, false);
    report(
        device, info,
        lapack(ROUTINE_FOR(T, getrs), operation, a.rows, b.columns, a.data, a.ld, rows.data(), b.data, b.ld));
  }
};

}  // namespace

extern "C" {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define LU(X, T, type, ...)                                                                                  \
  cusolverStatus_t cusolverDn##X##getrf_bufferSize(cusolverDnHandle_t handle, int, int, T*, int,             \
                                                   int* lwork) {                                             \
    return enter([&] { size_workspace(handle, lwork); });                                                    \
  }                                                                                                          \
  cusolverStatus_t cusolverDn##X##getrf(cusolverDnHandle_t handle, int m, int n, T* A, int lda, T*,          \
                                        int* ipiv, int* info) {                                              \
    return enter_problem<Refuses::only_in_info>(handle, info, "m n A lda", [&] {                             \
      submit(handle, Getrf{type, MATRIX(A, m, n, lda), Pivots{ipiv}, info});                                 \
    });                                                                                                      \
  }                                                                                                          \
  cusolverStatus_t cusolverDn##X##getrs(cusolverDnHandle_t handle, cublasOperation_t trans, int n, int nrhs, \
                                        const T* A, int lda, const int* ipiv, T* B, int ldb, int* info) {    \
    return enter([&] {                                                                                       \
      submit(handle, Getrs{type, operation_letter(trans), MATRIX(A, n, n, lda), Pivots{ipiv},                \
                           MATRIX(B, n, nrhs, ldb), info});                                                  \
    });                                                                                                      \
  }
// NOLINTEND(bugprone-macro-parentheses)
FOR_EACH_TYPE(LU)

cusolverStatus_t cusolverDnXgetrf_bufferSize(cusolverDnHandle_t handle, cusolverDnParams_t, int64_t, int64_t,
                                             cudaDataType, const void*, int64_t, cudaDataType,
                                             size_t* on_device, size_t* on_host) {
  return enter([&] { size_workspace(handle, on_device, on_host); });
}

cusolverStatus_t cusolverDnXgetrf(cusolverDnHandle_t handle, cusolverDnParams_t, int64_t m, int64_t n,
                                  cudaDataType dataTypeA, void* A, int64_t lda, int64_t* ipiv,
                                  cudaDataType computeType, void*, size_t, void*, size_t, int* info) {
  return enter_problem(handle, info, "params m n dataTypeA A lda", [&] {
    submit(handle, Getrf{common_type(dataTypeA, {computeType}), MATRIX(A, m, n, lda), Pivots{ipiv}, info});
  });
}

cusolverStatus_t cusolverDnXgetrs(cusolverDnHandle_t handle, cusolverDnParams_t, cublasOperation_t trans,
                                  int64_t n, int64_t nrhs, cudaDataType dataTypeA, const void* A, int64_t lda,
                                  const int64_t* ipiv, cudaDataType dataTypeB, void* B, int64_t ldb,
                                  int* info) {
  return enter([&] {
    submit(handle, Getrs{common_type(dataTypeA, {dataTypeB}), operation_letter(trans), MATRIX(A, n, n, lda),
                         Pivots{ipiv}, MATRIX(B, n, nrhs, ldb), info});
  });
}

}  // extern "C"
