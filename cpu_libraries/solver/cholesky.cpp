// The Cholesky factorisation, and the systems and inverses that come from it.
#include "cpu_libraries/solver/lapack.hpp"

using namespace opencudart::libraries;
using namespace opencudart::libraries::solver;

namespace {

// One of a batch whose addresses are in an array on the device.
Matrix member(const Device& device, Matrix batch, int index) {
  batch.first =
      device.array(batch.name, Use::read, static_cast<const void* const*>(batch.first) + index, 1)[0];
  return batch;
}

struct Potrf {
  cudaDataType type;
  char triangle;
  Matrix matrix;
  int* info;

  template <typename T>
  void solve(const Device& device) const {
    const View<T> a = matrix.on<T>(device, Use::update);
    const int failed = lapack(ROUTINE_FOR(T, potrf), triangle, a.rows, a.data, a.ld);
    // OpenBLAS takes a NaN for a positive pivot.
    for (int i = 0; i < (failed == 0 ? a.rows : failed); ++i)
      if (std::isnan(std::real(a(i, i)))) return report(device, info, i + 1);
    report(device, info, failed);
  }
};

struct PotrfBatched : Potrf {
  int count;

  template <typename T>
  void solve(const Device& device) const {
    for (int i = 0; i < count; ++i)
      Potrf{type, triangle, member(device, matrix, i), info == nullptr ? nullptr : info + i}.solve<T>(device);
  }
};

struct Potrs {
  cudaDataType type;
  char triangle;
  Matrix factor;
  Matrix sides;
  int* info;

  template <typename T>
  void solve(const Device& device) const {
    const View<T> a = factor.on<T>(device, Use::read);
    const View<T> b = sides.on<T>(device, Use::update);
    report(device, info,
           lapack(ROUTINE_FOR(T, potrs), triangle, a.rows, b.columns, a.data, a.ld, b.data, b.ld));
  }
};

// The whole batch has one `info`.
struct PotrsBatched : Potrs {
  int count;

  template <typename T>
  void solve(const Device& device) const {
    for (int i = 0; i < count; ++i)
      Potrs{type, triangle, member(device, factor, i), member(device, sides, i), info}.solve<T>(device);
  }
};

struct Potri {
  cudaDataType type;
  char triangle;
  Matrix factor;
  int* info;

  template <typename T>
  void solve(const Device& device) const {
    const View<T> a = factor.on<T>(device, Use::update);
    report(device, info, lapack(ROUTINE_FOR(T, potri), triangle, a.rows, a.data, a.ld));
  }
};

struct Trtri {
  cudaDataType type;
  char triangle;
  char diagonal;
  Matrix matrix;
  int* info;

  template <typename T>
  void solve(const Device& device) const {
    const View<T> a = matrix.on<T>(device, Use::update);
    report(device, info, lapack(ROUTINE_FOR(T, trtri), triangle, diagonal, a.rows, a.data, a.ld));
  }
};

// NVIDIA's gives the parameter's position without negating it.
void check_one_side(cusolverDnHandle_t handle, int nrhs, int* info) {
  if (nrhs <= 1) return;
  set_info(handle, info, 3);
  reject("nrhs", "is more than 1 in a batch");
}

char diagonal_letter(cublasDiagType_t diag) {
  require_of("diag", static_cast<unsigned>(diag) <= CUBLAS_DIAG_UNIT, "is not a kind of diagonal");
  return diag == CUBLAS_DIAG_UNIT ? 'U' : 'N';
}

}  // namespace

extern "C" {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define CHOLESKY(X, T, type, ...)                                                                            \
  cusolverStatus_t cusolverDn##X##potrf_bufferSize(cusolverDnHandle_t handle, cublasFillMode_t, int, T*,     \
                                                   int, int* lwork) {                                        \
    return enter([&] { size_workspace(handle, lwork); });                                                    \
  }                                                                                                          \
  cusolverStatus_t cusolverDn##X##potrf(cusolverDnHandle_t handle, cublasFillMode_t uplo, int n, T* A,       \
                                        int lda, T*, int, int* info) {                                       \
    return enter_problem(handle, info, "uplo n A lda", [&] {                                                 \
      submit(handle, Potrf{type, triangle_letter(uplo), MATRIX(A, n, n, lda), info});                        \
    });                                                                                                      \
  }                                                                                                          \
  cusolverStatus_t cusolverDn##X##potrfBatched(cusolverDnHandle_t handle, cublasFillMode_t uplo, int n,      \
                                               T* A[], int lda, int* info, int batchSize) {                  \
    return enter([&] {                                                                                       \
      submit(handle, PotrfBatched{{type, triangle_letter(uplo), MATRIX(A, n, n, lda), info},                 \
                                  SIZE(batchSize).checked()});                                               \
    });                                                                                                      \
  }                                                                                                          \
  cusolverStatus_t cusolverDn##X##potrs(cusolverDnHandle_t handle, cublasFillMode_t uplo, int n, int nrhs,   \
                                        const T* A, int lda, T* B, int ldb, int* info) {                     \
    return enter_problem(handle, info, "uplo n nrhs A lda B ldb", [&] {                                      \
      submit(handle,                                                                                         \
             Potrs{type, triangle_letter(uplo), MATRIX(A, n, n, lda), MATRIX(B, n, nrhs, ldb), info});       \
    });                                                                                                      \
  }                                                                                                          \
  cusolverStatus_t cusolverDn##X##potrsBatched(cusolverDnHandle_t handle, cublasFillMode_t uplo, int n,      \
                                               int nrhs, T* A[], int lda, T* B[], int ldb, int* info,        \
                                               int batchSize) {                                              \
    return enter([&] {                                                                                       \
      check_one_side(handle, nrhs, info);                                                                    \
      submit(handle, PotrsBatched{                                                                           \
                         {type, triangle_letter(uplo), MATRIX(A, n, n, lda), MATRIX(B, n, nrhs, ldb), info}, \
                         SIZE(batchSize).checked()});                                                        \
    });                                                                                                      \
  }                                                                                                          \
  cusolverStatus_t cusolverDn##X##potri_bufferSize(cusolverDnHandle_t handle, cublasFillMode_t, int, T*,     \
                                                   int, int* lwork) {                                        \
    return enter([&] { size_workspace(handle, lwork); });                                                    \
  }                                                                                                          \
  cusolverStatus_t cusolverDn##X##potri(cusolverDnHandle_t handle, cublasFillMode_t uplo, int n, T* A,       \
                                        int lda, T*, int, int* info) {                                       \
    return enter_problem(handle, info, "uplo n A lda", [&] {                                                 \
      submit(handle, Potri{type, triangle_letter(uplo), MATRIX(A, n, n, lda), info});                        \
    });                                                                                                      \
  }
// NOLINTEND(bugprone-macro-parentheses)
FOR_EACH_TYPE(CHOLESKY)

cusolverStatus_t cusolverDnXpotrf_bufferSize(cusolverDnHandle_t handle, cusolverDnParams_t, cublasFillMode_t,
                                             int64_t, cudaDataType, const void*, int64_t, cudaDataType,
                                             size_t* on_device, size_t* on_host) {
  return enter([&] { size_workspace(handle, on_device, on_host); });
}

// In `info`, NVIDIA's Xpotrf and Xpotrs count the parameters as potrf and potrs have them.
cusolverStatus_t cusolverDnXpotrf(cusolverDnHandle_t handle, cusolverDnParams_t, cublasFillMode_t uplo,
                                  int64_t n, cudaDataType dataTypeA, void* A, int64_t lda,
                                  cudaDataType computeType, void*, size_t, void*, size_t, int* info) {
  return enter_problem(handle, info, "uplo n A lda", [&] {
    submit(handle,
           Potrf{common_type(dataTypeA, {computeType}), triangle_letter(uplo), MATRIX(A, n, n, lda), info});
  });
}

cusolverStatus_t cusolverDnXpotrs(cusolverDnHandle_t handle, cusolverDnParams_t, cublasFillMode_t uplo,
                                  int64_t n, int64_t nrhs, cudaDataType dataTypeA, const void* A, int64_t lda,
                                  cudaDataType dataTypeB, void* B, int64_t ldb, int* info) {
  return enter_problem(handle, info, "uplo n nrhs A lda B ldb", [&] {
    submit(handle, Potrs{common_type(dataTypeA, {dataTypeB}), triangle_letter(uplo), MATRIX(A, n, n, lda),
                         MATRIX(B, n, nrhs, ldb), info});
  });
}

cusolverStatus_t cusolverDnXtrtri_bufferSize(cusolverDnHandle_t handle, cublasFillMode_t, cublasDiagType_t,
                                             int64_t, cudaDataType, void*, int64_t, size_t* on_device,
                                             size_t* on_host) {
  return enter([&] { size_workspace(handle, on_device, on_host); });
}

cusolverStatus_t cusolverDnXtrtri(cusolverDnHandle_t handle, cublasFillMode_t uplo, cublasDiagType_t diag,
                                  int64_t n, cudaDataType dataTypeA, void* A, int64_t lda, void*, size_t,
                                  void*, size_t, int* info) {
  return enter_problem(handle, info, "uplo diag n dataTypeA A lda", [&] {
    submit(handle, Trtri{common_type(dataTypeA, {}), triangle_letter(uplo), diagonal_letter(diag),
                         MATRIX(A, n, n, lda), info});
  });
}

}  // extern "C"
