// Level 2: the product of a general matrix and a vector, alone or in a batch.
#include "cpu_libraries/blas/core/dense.hpp"
#include "cpu_libraries/blas/entry_points.hpp"

namespace opencudart::libraries::blas {
namespace {

// NVIDIA's checks less than the manual says. A negative size means no work, and an increment may be 0.
// CUBLAS_OP_CONJG works, and a value past it reads A as transposed without exchanging m and n.
void gemv(const Handle& it, cublasOperation_t trans, Pointer alpha_place, Matrix a, Pointer x_place,
          int64_t incx, Pointer beta_place, Pointer y_place, int64_t incy, int64_t problems = 1) {
  if (a.rows <= 0 || a.columns <= 0 || problems == 0) return;
  if (static_cast<unsigned>(trans) > CUBLAS_OP_CONJG) {
    trans = CUBLAS_OP_T;
    a = operand_of(trans, a);
  }
  const Matrix shape = operand_of(trans, a);
  const Matrix x = vector("x", x_place, shape.columns, incx);
  const Matrix y = vector("y", y_place, shape.rows, incy);
  require_valid(a);
  require(problems > 0, CUBLAS_STATUS_EXECUTION_FAILED, "batchCount is {}", problems);
  require_32_bits({a.columns, a.ld, incx, incy});
  // OpenBLAS finds a backward vector's start with 32 bits too.
  require_32_bits({x.columns * std::min<int64_t>(incx, 0), y.columns * std::min<int64_t>(incy, 0)});
  launch_as(it.stream, a.first.type,
            [=, alpha = it.factor("alpha", alpha_place),
             beta = it.factor("beta", beta_place)]<typename T>(const Device& device) {
              const T by = alpha.get<T>(device);
              const T keep = beta.get<T>(device);
              for (int64_t problem = 0; problem < problems; ++problem) {
                const Mapped<T> out{device, y, output_use(keep), problem};
                scale(keep, out);
                if (by != T{})
                  Dense<T>::gemv(by, trans, Mapped<T>{device, a, Use::read, problem},
                                 Mapped<T>{device, x, Use::read, problem}, out);
                out.store();
              }
            });
}

}  // namespace

#define GEMV(name, Int, T)                                                                             \
  ENTRY_POINT(name,                                                                                    \
              (cublasOperation_t trans, Int m, Int n, const T* alpha, const T* A, Int lda, const T* x, \
               Int incx, const T* beta, Same<T>* y, Int incy),                                         \
              gemv(it, trans, alpha, {"A", A, m, n, lda}, x, incx, beta, y, incy))
FOR_ALL(WITH_64, GEMV, gemv_v2)

#define MIXED_LISTED(name, Int, In, Scalar, Out)                                                           \
  ENTRY_POINT(                                                                                             \
      name,                                                                                                \
      (cublasOperation_t trans, Int m, Int n, const Scalar* alpha, const In* const A[], Int lda,           \
       const In* const x[], Int incx, const Scalar* beta, Same<Out>* const y[], Int incy, Int batchCount), \
      gemv(it, trans, alpha, {"A", A, m, n, lda}, x, incx, beta, y, incy, batchCount))
#define LISTED(name, Int, T) MIXED_LISTED(name, Int, T, T, T)
FOR_ALL(WITH_64, LISTED, gemvBatched)
WITH_64(MIXED_LISTED, cublasHSHgemvBatched, __half, float, __half)
WITH_64(MIXED_LISTED, cublasHSSgemvBatched, __half, float, float)
WITH_64(MIXED_LISTED, cublasTSTgemvBatched, __nv_bfloat16, float, __nv_bfloat16)
WITH_64(MIXED_LISTED, cublasTSSgemvBatched, __nv_bfloat16, float, float)

#define MIXED_STRIDED(name, Int, In, Scalar, Out)                                                            \
  ENTRY_POINT(name,                                                                                          \
              (cublasOperation_t trans, Int m, Int n, const Scalar* alpha, const In* A, Int lda,             \
               long long strideA, const In* x, Int incx, long long stridex, const Scalar* beta,              \
               Same<Out>* y, Int incy, long long stridey, Int batchCount),                                   \
              gemv(it, trans, alpha, {"A", {A, strideA}, m, n, lda}, {x, stridex}, incx, beta, {y, stridey}, \
                   incy, batchCount))
#define STRIDED(name, Int, T) MIXED_STRIDED(name, Int, T, T, T)
FOR_ALL(WITH_64, STRIDED, gemvStridedBatched)
WITH_64(MIXED_STRIDED, cublasHSHgemvStridedBatched, __half, float, __half)
WITH_64(MIXED_STRIDED, cublasHSSgemvStridedBatched, __half, float, float)
WITH_64(MIXED_STRIDED, cublasTSTgemvStridedBatched, __nv_bfloat16, float, __nv_bfloat16)
WITH_64(MIXED_STRIDED, cublasTSSgemvStridedBatched, __nv_bfloat16, float, float)

}  // namespace opencudart::libraries::blas
