// Bunch and Kaufman's factorisation of a symmetric matrix, and systems that are solved with it.
#include "cpu_libraries/solver/lapack.hpp"

using namespace opencudart::libraries;
using namespace opencudart::libraries::solver;

namespace {

struct Sytrf {
  cudaDataType type;
  char triangle;
  Matrix matrix;
  Pivots pivots;
  int* info;

  template <typename T>
  void solve(const Device& device) const {
    const View<T> a = matrix.on<T>(device, Use::update);
    std::vector<int> rows(a.rows);
    report(device, info, with_workspace<T>([&](T* work, int size) {
             return lapack(ROUTINE_FOR(T, sytrf), triangle, a.rows, a.data, a.ld, rows.data(), work, size);
           }));
    pivots.store(device, rows);
  }
};

struct Sytrs {
  cudaDataType type;
  char triangle;
  Matrix factors;
  Pivots pivots;
  Matrix sides;
  int* info;

  template <typename T>
  void solve(const Device& device) const {
    const View<T> a = factors.on<T>(device, Use::read);
    const View<T> b = sides.on<T>(device, Use::update);
    const std::vector<int> rows = pivots.load(device, a.rows, true);
    // A block of two rows has two negative pivots. With one alone, LAPACK would step outside the matrix.
    for (int i = 0; i < a.rows; i += rows[i] < 0 ? 2 : 1)
      if (rows[i] < 0 && (i + 1 == a.rows || rows[i + 1] > 0))
        device.fail(fmt::format("ipiv[{}] is negative, and is not one of a pair", i));
    report(
        device, info,
        lapack(ROUTINE_FOR(T, sytrs), triangle, a.rows, b.columns, a.data, a.ld, rows.data(), b.data, b.ld));
  }
};

template <typename Index>
Pivots pivots_for(const Index* pivots, int64_t rows) {
  if (pivots == nullptr && rows > 0) unsupported("a symmetric factorisation without pivots");
  return Pivots{pivots};
}

}  // namespace

extern "C" {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define LDL(X, T, type, ...)                                                                               \
  cusolverStatus_t cusolverDn##X##sytrf_bufferSize(cusolverDnHandle_t handle, int, T*, int, int* lwork) {  \
    return enter([&] { size_workspace(handle, lwork); });                                                  \
  }                                                                                                        \
  cusolverStatus_t cusolverDn##X##sytrf(cusolverDnHandle_t handle, cublasFillMode_t uplo, int n, T* A,     \
                                        int lda, int* ipiv, T*, int, int* info) {                          \
    return enter_problem(handle, info, "uplo n A lda", [&] {                                               \
      submit(handle, Sytrf{type, triangle_letter(uplo), MATRIX(A, n, n, lda), pivots_for(ipiv, n), info}); \
    });                                                                                                    \
  }
// NOLINTEND(bugprone-macro-parentheses)
FOR_EACH_TYPE(LDL)

cusolverStatus_t cusolverDnXsytrs_bufferSize(cusolverDnHandle_t handle, cublasFillMode_t, int64_t, int64_t,
                                             cudaDataType, const void*, int64_t, const int64_t*, cudaDataType,
                                             void*, int64_t, size_t* on_device, size_t* on_host) {
  return enter([&] { size_workspace(handle, on_device, on_host); });
}

cusolverStatus_t cusolverDnXsytrs(cusolverDnHandle_t handle, cublasFillMode_t uplo, int64_t n, int64_t nrhs,
                                  cudaDataType dataTypeA, const void* A, int64_t lda, const int64_t* ipiv,
                                  cudaDataType dataTypeB, void* B, int64_t ldb, void*, size_t, void*, size_t,
                                  int* info) {
  return enter_problem(handle, info, "uplo n nrhs dataTypeA A lda ipiv dataTypeB B ldb", [&] {
    submit(handle, Sytrs{common_type(dataTypeA, {dataTypeB}), triangle_letter(uplo), MATRIX(A, n, n, lda),
                         pivots_for(ipiv, n), MATRIX(B, n, nrhs, ldb), info});
  });
}

}  // extern "C"
