// The QR factorisation, and the making and applying of Q from its reflectors.
#include "cpu_libraries/solver/lapack.hpp"

using namespace opencudart::libraries;
using namespace opencudart::libraries::solver;

namespace {

struct Geqrf {
  cudaDataType type;
  Matrix matrix;
  Matrix scales;
  int* info;

  template <typename T>
  void solve(const Device& device) const {
    const View<T> a = matrix.on<T>(device, Use::update);
    const View<T> tau = scales.on<T>(device, Use::write);
    const auto factor = [&](T* work, int size) {
      return lapack(ROUTINE_FOR(T, geqrf), a.rows, a.columns, a.data, a.ld, tau.data, work, size);
    };
    report(device, info, with_workspace<T>(factor, a.columns));
  }
};

Geqrf geqrf(cudaDataType type, const Matrix& a, const void* tau, int* info) {
  check_workspace(block_workspace * a.columns);
  return {type, a, vector("tau", tau, std::min(a.rows, a.columns)), info};
}

struct Orgqr {
  cudaDataType type;
  Matrix matrix;
  Matrix scales;
  int* info;

  template <typename T>
  void solve(const Device& device) const {
    const View<T> a = matrix.on<T>(device, Use::update);
    const View<T> tau = scales.on<T>(device, Use::read);
    report(device, info, with_workspace<T>([&](T* work, int size) {
             return lapack(ROUTINES_FOR(T, orgqr, ungqr), a.rows, a.columns, tau.rows, a.data, a.ld, tau.data,
                           work, size);
           }));
  }
};

Orgqr orgqr(cudaDataType type, const Matrix& a, int k, const void* tau, int* info) {
  require_of("n", a.columns <= a.rows, "is more than m");
  require_of("k", k <= a.columns, "is more than n");
  check_workspace(block_workspace * a.columns);
  return {type, a, vector("tau", tau, SIZE(k)), info};
}

struct Ormqr {
  cudaDataType type;
  char side;
  char operation;
  Matrix reflectors;
  Matrix scales;
  Matrix matrix;
  int* info;

  template <typename T>
  void solve(const Device& device) const {
    // LAPACK changes the reflectors for a while, and another stream may be reading them.
    const Scratch<T> a{reflectors.on<T>(device, Use::read)};
    const View<T> tau = scales.on<T>(device, Use::read);
    const View<T> c = matrix.on<T>(device, Use::update);
    const auto apply = [&](T* work, int size) {
      return lapack(ROUTINES_FOR(T, ormqr, unmqr), side, operation, c.rows, c.columns, tau.rows, a.data, a.ld,
                    tau.data, c.data, c.ld, work, size);
    };
    report(device, info, with_workspace<T>(apply, side == 'L' ? c.columns : c.rows));
  }
};

Ormqr ormqr(cudaDataType type, cublasSideMode_t side, cublasOperation_t trans, int k, const void* a, int lda,
            const void* tau, const Matrix& c, int* info) {
  require_of("side", static_cast<unsigned>(side) <= CUBLAS_SIDE_RIGHT, "is neither left nor right");
  const char operation = operation_letter(trans);
  require_of("trans", operation != (type == real_type(type) ? 'C' : 'T'),
             "must transpose a real Q, and also conjugate a complex one");
  const bool is_left = side == CUBLAS_SIDE_LEFT;
  const int order = is_left ? c.rows : c.columns;
  require_of("k", k <= order, "is more than the order of Q");
  check_workspace(block_workspace * (is_left ? c.columns : c.rows));
  return {type,
          is_left ? 'L' : 'R',
          operation,
          {"A", a, order, SIZE(k), SIZE(lda)},
          vector("tau", tau, SIZE(k)),
          c,
          info};
}

}  // namespace

extern "C" {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define QR(X, T, type, Real, Xsy, Xor)                                                                      \
  cusolverStatus_t cusolverDn##X##geqrf_bufferSize(cusolverDnHandle_t handle, int, int, T*, int,            \
                                                   int* lwork) {                                            \
    return enter([&] { size_workspace(handle, lwork); });                                                   \
  }                                                                                                         \
  cusolverStatus_t cusolverDn##X##geqrf(cusolverDnHandle_t handle, int m, int n, T* A, int lda, T* tau, T*, \
                                        int, int* info) {                                                   \
    return enter_problem(handle, info, "m n A lda", [&] {                                                   \
      submit(handle, geqrf(type, MATRIX(A, m, n, lda), tau, info));                                         \
      require(m == 0 || n > 0, CUSOLVER_STATUS_EXECUTION_FAILED, "NVIDIA's fails on rows without columns"); \
    });                                                                                                     \
  }                                                                                                         \
  cusolverStatus_t cusolverDn##Xor##gqr_bufferSize(cusolverDnHandle_t handle, int, int, int, const T*, int, \
                                                   const T*, int* lwork) {                                  \
    return enter([&] { size_workspace(handle, lwork); });                                                   \
  }                                                                                                         \
  cusolverStatus_t cusolverDn##Xor##gqr(cusolverDnHandle_t handle, int m, int n, int k, T* A, int lda,      \
                                        const T* tau, T*, int, int* info) {                                 \
    return enter_problem(handle, info, "m n k A lda",                                                       \
                         [&] { submit(handle, orgqr(type, MATRIX(A, m, n, lda), k, tau, info)); });         \
  }                                                                                                         \
  cusolverStatus_t cusolverDn##Xor##mqr_bufferSize(cusolverDnHandle_t handle, cublasSideMode_t,             \
                                                   cublasOperation_t, int, int, int, const T*, int,         \
                                                   const T*, const T*, int, int* lwork) {                   \
    return enter([&] { size_workspace(handle, lwork); });                                                   \
  }                                                                                                         \
  cusolverStatus_t cusolverDn##Xor##mqr(cusolverDnHandle_t handle, cublasSideMode_t side,                   \
                                        cublasOperation_t trans, int m, int n, int k, const T* A, int lda,  \
                                        const T* tau, T* C, int ldc, T*, int, int* info) {                  \
    return enter_problem(handle, info, "side trans m n k A lda tau C ldc", [&] {                            \
      submit(handle, ormqr(type, side, trans, k, A, lda, tau, MATRIX(C, m, n, ldc), info));                 \
    });                                                                                                     \
  }
// NOLINTEND(bugprone-macro-parentheses)
FOR_EACH_TYPE(QR)

cusolverStatus_t cusolverDnXgeqrf_bufferSize(cusolverDnHandle_t handle, cusolverDnParams_t, int64_t, int64_t,
                                             cudaDataType, const void*, int64_t, cudaDataType, const void*,
                                             cudaDataType, size_t* on_device, size_t* on_host) {
  return enter([&] { size_workspace(handle, on_device, on_host); });
}

cusolverStatus_t cusolverDnXgeqrf(cusolverDnHandle_t handle, cusolverDnParams_t, int64_t m, int64_t n,
                                  cudaDataType dataTypeA, void* A, int64_t lda, cudaDataType dataTypeTau,
                                  void* tau, cudaDataType computeType, void*, size_t, void*, size_t,
                                  int* info) {
  return enter_problem(handle, info, "params m n dataTypeA A lda", [&] {
    submit(handle,
           geqrf(common_type(dataTypeA, {dataTypeTau, computeType}), MATRIX(A, m, n, lda), tau, info));
  });
}

}  // extern "C"
