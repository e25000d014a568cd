// Eigenvalues of symmetric and Hermitian matrices. Every form, Jacobi's too, is LAPACK's divide and conquer.
#include "cpu_libraries/solver/lapack.hpp"

using namespace opencudart::libraries;
using namespace opencudart::libraries::solver;

namespace {

struct Syevd {
  cudaDataType type;
  bool has_vectors;
  char triangle;
  Matrix matrix;
  Matrix values;
  int count;
  int* info;

  template <typename T>
  void solve(const Device& device) const {
    for (int i = 0; i < count; ++i) {
      const View<T> a = matrix.on<T>(device, Use::update, i);
      report(device, info, decompose(a, values.on<RealOf<T>>(device, Use::write, i)), i);
    }
  }

  template <typename T>
  [[nodiscard]] int decompose(const View<T>& a, const View<RealOf<T>>& w) const {
    if (!is_finite(a, triangle)) {
      fill_with_nan(w);
      if (has_vectors) fill_with_nan(a);
      return not_converged;
    }
    const int n = a.rows;
    const char job = has_vectors ? 'V' : 'N';
    const auto routine = ROUTINES_FOR(T, syevd, heevd);
    const int integers = 3 + 5 * n;
    std::vector<int> iwork(integers);
    if constexpr (is_complex<T>) {
      const int reals = 1 + 5 * n + (has_vectors ? 2 * n * n : 0);
      std::vector<RealOf<T>> rwork(reals);
      return with_workspace<T>([&](T* work, int size) {
        return lapack(routine, job, triangle, n, a.data, a.ld, w.data, work, size, rwork.data(), reals,
                      iwork.data(), integers);
      });
    } else {
      return with_workspace<T>([&](T* work, int size) {
        return lapack(routine, job, triangle, n, a.data, a.ld, w.data, work, size, iwork.data(), integers);
      });
    }
  }
};

Syevd syevd(cudaDataType type, cusolverEigMode_t jobz, cublasFillMode_t uplo, const Matrix& a, const void* w,
            int64_t count, int* info) {
  const bool has_vectors = wants_vectors(jobz);
  check_workspace((block_workspace + (has_vectors ? 2.0 * a.rows : 0)) * a.rows);
  return {
      type, has_vectors, triangle_letter(uplo), a, vector("W", w, a.rows), Size(count, "batchSize").checked(),
      info};
}

}  // namespace

extern "C" {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define EIGENVALUES(X, T, type, Real, Xsy, Xor)                                                              \
  cusolverStatus_t cusolverDn##Xsy##evd_bufferSize(cusolverDnHandle_t handle, cusolverEigMode_t,             \
                                                   cublasFillMode_t, int, const T*, int, const Real*,        \
                                                   int* lwork) {                                             \
    return enter([&] { size_workspace(handle, lwork); });                                                    \
  }                                                                                                          \
  cusolverStatus_t cusolverDn##Xsy##evd(cusolverDnHandle_t handle, cusolverEigMode_t jobz,                   \
                                        cublasFillMode_t uplo, int n, T* A, int lda, Real* W, T*, int,       \
                                        int* info) {                                                         \
    return enter_problem(handle, info, "jobz uplo n A lda", [&] {                                            \
      submit(handle, syevd(type, jobz, uplo, MATRIX(A, n, n, lda), W, 1, info));                             \
    });                                                                                                      \
  }                                                                                                          \
  cusolverStatus_t cusolverDn##Xsy##evj_bufferSize(cusolverDnHandle_t handle, cusolverEigMode_t,             \
                                                   cublasFillMode_t, int, const T*, int, const Real*,        \
                                                   int* lwork, syevjInfo_t) {                                \
    return enter([&] { size_workspace(handle, lwork); });                                                    \
  }                                                                                                          \
  cusolverStatus_t cusolverDn##Xsy##evj(cusolverDnHandle_t handle, cusolverEigMode_t jobz,                   \
                                        cublasFillMode_t uplo, int n, T* A, int lda, Real* W, T*, int,       \
                                        int* info, syevjInfo_t) {                                            \
    return enter_problem(handle, info, "jobz uplo n A lda", [&] {                                            \
      submit(handle, syevd(type, jobz, uplo, MATRIX(A, n, n, lda), W, 1, info));                             \
    });                                                                                                      \
  }                                                                                                          \
  cusolverStatus_t cusolverDn##Xsy##evjBatched_bufferSize(cusolverDnHandle_t handle, cusolverEigMode_t,      \
                                                          cublasFillMode_t, int, const T*, int, const Real*, \
                                                          int* lwork, syevjInfo_t, int) {                    \
    return enter([&] { size_workspace(handle, lwork); });                                                    \
  }                                                                                                          \
  cusolverStatus_t cusolverDn##Xsy##evjBatched(cusolverDnHandle_t handle, cusolverEigMode_t jobz,            \
                                               cublasFillMode_t uplo, int n, T* A, int lda, Real* W, T*,     \
                                               int, int* info, syevjInfo_t, int batchSize) {                 \
    return enter_problem(handle, info, "jobz uplo n A lda", [&] {                                            \
      submit(handle, syevd(type, jobz, uplo, MATRIX(A, n, n, lda), W, batchSize, info));                     \
    });                                                                                                      \
  }
// NOLINTEND(bugprone-macro-parentheses)
FOR_EACH_TYPE(EIGENVALUES)

cusolverStatus_t cusolverDnXsyevd_bufferSize(cusolverDnHandle_t handle, cusolverDnParams_t, cusolverEigMode_t,
                                             cublasFillMode_t, int64_t, cudaDataType, const void*, int64_t,
                                             cudaDataType, const void*, cudaDataType, size_t* on_device,
                                             size_t* on_host) {
  return enter([&] { size_workspace(handle, on_device, on_host); });
}

cusolverStatus_t cusolverDnXsyevd(cusolverDnHandle_t handle, cusolverDnParams_t, cusolverEigMode_t jobz,
                                  cublasFillMode_t uplo, int64_t n, cudaDataType dataTypeA, void* A,
                                  int64_t lda, cudaDataType dataTypeW, void* W, cudaDataType computeType,
                                  void*, size_t, void*, size_t, int* info) {
  return enter_problem(handle, info, "params jobz uplo n dataTypeA A lda", [&] {
    check_real_type(dataTypeA, dataTypeW);
    submit(handle,
           syevd(common_type(dataTypeA, {computeType}), jobz, uplo, MATRIX(A, n, n, lda), W, 1, info));
  });
}

cusolverStatus_t cusolverDnXsyevBatched_bufferSize(cusolverDnHandle_t handle, cusolverDnParams_t,
                                                   cusolverEigMode_t, cublasFillMode_t, int64_t, cudaDataType,
                                                   const void*, int64_t, cudaDataType, const void*,
                                                   cudaDataType, size_t* on_device, size_t* on_host,
                                                   int64_t) {
  return enter([&] { size_workspace(handle, on_device, on_host); });
}

cusolverStatus_t cusolverDnXsyevBatched(cusolverDnHandle_t handle, cusolverDnParams_t, cusolverEigMode_t jobz,
                                        cublasFillMode_t uplo, int64_t n, cudaDataType dataTypeA, void* A,
                                        int64_t lda, cudaDataType dataTypeW, void* W,
                                        cudaDataType computeType, void*, size_t, void*, size_t, int* info,
                                        int64_t batchSize) {
  return enter_problem(handle, info, "params jobz uplo n dataTypeA A lda", [&] {
    check_real_type(dataTypeA, dataTypeW);
    submit(handle, syevd(common_type(dataTypeA, {computeType}), jobz, uplo, MATRIX(A, n, n, lda), W,
                         batchSize, info));
  });
}

}  // extern "C"
