// The arithmetic that OpenBLAS does for us.
#pragma once

#include <initializer_list>

#include "cpu_libraries/blas/core/operands.hpp"

namespace opencudart::libraries::blas {

// OpenBLAS's sizes have 32 bits. An entry point passes each size, leading dimension and increment that will
// reach it through here first.
void require_32_bits(std::initializer_list<int64_t> sizes);

// Which triangle of A is used, and how.
struct Triangle {
  cublasFillMode_t uplo;
  cublasOperation_t trans;
  cublasDiagType_t diag;
};

template <typename T>
struct Dense {
  // C = alpha op(A) op(B) + beta C. No matrix is empty. CUBLAS_OP_CONJG conjugates without transposing.
  static void gemm(T alpha, cublasOperation_t transa, const View<T>& a, cublasOperation_t transb,
                   const View<T>& b, T beta, const View<T>& c);
  // y += alpha op(A) x.
  static void gemv(T alpha, cublasOperation_t trans, const View<T>& a, const View<T>& x, const View<T>& y);
  // B becomes alpha times the product of B and op(A), or of B and its inverse, with A on the given side.
  static void trmm(T alpha, cublasSideMode_t side, Triangle triangle, const View<T>& a, const View<T>& b);
  static void trsm(T alpha, cublasSideMode_t side, Triangle triangle, const View<T>& a, const View<T>& b);
};

}  // namespace opencudart::libraries::blas
