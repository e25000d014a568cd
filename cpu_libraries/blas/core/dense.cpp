#include "cpu_libraries/blas/core/dense.hpp"

#include <climits>

#include "cpu_libraries/numerics/numerics.hpp"

namespace opencudart::libraries::blas {
namespace {

#define FOR_TYPE(name)                                                                      \
  for_type<T>(numerics().cblas_s##name, numerics().cblas_d##name, numerics().cblas_c##name, \
              numerics().cblas_z##name)

int size(int64_t checked) { return static_cast<int>(checked); }

CBLAS_TRANSPOSE operation(cublasOperation_t trans) {
  constexpr CBLAS_TRANSPOSE names[] = {CblasNoTrans, CblasTrans, CblasConjTrans, CblasConjNoTrans};
  return names[trans];
}

// CBLAS wants the lowest address, whichever way the vector runs.
template <typename T>
T* lowest(const View<T>& vector) {
  return vector.ld < 0 ? &vector[vector.columns - 1] : vector.data;
}

template <typename T, typename Routine>
void triangular(Routine routine, T alpha, cublasSideMode_t side, Triangle triangle, const View<T>& a,
                const View<T>& b) {
  routine(CblasColMajor, side == CUBLAS_SIDE_LEFT ? CblasLeft : CblasRight,
          triangle.uplo == CUBLAS_FILL_MODE_LOWER ? CblasLower : CblasUpper, operation(triangle.trans),
          triangle.diag == CUBLAS_DIAG_UNIT ? CblasUnit : CblasNonUnit, size(b.rows), size(b.columns),
          cblas_scalar(alpha), a.data, size(a.ld), b.data, size(b.ld));
}

}  // namespace

void require_32_bits(std::initializer_list<int64_t> sizes) {
  for (const int64_t value : sizes) {
    if (value > INT_MAX || value < -INT_MAX) unsupported("a size or a leading dimension above 2^31 - 1");
  }
}

template <typename T>
void Dense<T>::gemm(T alpha, cublasOperation_t transa, const View<T>& a, cublasOperation_t transb,
                    const View<T>& b, T beta, const View<T>& c) {
  const int64_t k = transa == CUBLAS_OP_N || transa == CUBLAS_OP_CONJG ? a.columns : a.rows;
  const auto routine = FOR_TYPE(gemm);
  routine(CblasColMajor, operation(transa), operation(transb), size(c.rows), size(c.columns), size(k),
          cblas_scalar(alpha), a.data, size(a.ld), b.data, size(b.ld), cblas_scalar(beta), c.data,
          size(c.ld));
}

template <typename T>
void Dense<T>::gemv(T alpha, cublasOperation_t trans, const View<T>& a, const View<T>& x, const View<T>& y) {
  // OpenBLAS takes no increment of 0.
  if (x.ld == 0 || y.ld == 0) {
    const Scratch<T> repeated{1, x.columns};
    const Scratch<T> sums{1, y.columns};
    for (int64_t i = 0; i < x.columns; ++i) repeated[i] = x[i];
    gemv(alpha, trans, a, repeated, sums);
    for (int64_t i = 0; i < y.columns; ++i) y[i] += sums[i];
    return;
  }
  const T one{1};
  const auto routine = FOR_TYPE(gemv);
  routine(CblasColMajor, operation(trans), size(a.rows), size(a.columns), cblas_scalar(alpha), a.data,
          size(a.ld), lowest(x), size(x.ld), cblas_scalar(one), lowest(y), size(y.ld));
}

template <typename T>
void Dense<T>::trmm(T alpha, cublasSideMode_t side, Triangle triangle, const View<T>& a, const View<T>& b) {
  triangular(FOR_TYPE(trmm), alpha, side, triangle, a, b);
}

template <typename T>
void Dense<T>::trsm(T alpha, cublasSideMode_t side, Triangle triangle, const View<T>& a, const View<T>& b) {
  triangular(FOR_TYPE(trsm), alpha, side, triangle, a, b);
}

template struct Dense<float>;
template struct Dense<double>;
template struct Dense<Complex>;
template struct Dense<DoubleComplex>;

}  // namespace opencudart::libraries::blas
