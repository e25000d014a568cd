// Handles, and the statuses for arguments that are wrong or empty.
#include "compat_tests/cases/libraries/cusolver/solver.hpp"
#include "compat_tests/cases/libraries/cusolver/trials.hpp"

using namespace matrices;
using trials::invalid;

namespace {

struct Scene : Solver {
  Stored a{f32, identity(4), 0};
  Stored b{f32, identity(4), 0};
  Stored c{f32, identity(4), 0};
  Stored w{f32, 4};
  Integers pivots{{1, 2, 3, 4}};
  Integers info = unset();
  int size = 1 << 20;
  Pointer space = workspace(size * sizeof(float));
};

// The status of a call, and the info that it leaves.
#define TRY_INFO(...)                                                                       \
  {#__VA_ARGS__, [](Scene& s) {                                                             \
     s.info = unset();                                                                      \
     const auto status = __VA_ARGS__;                                                       \
     return compat::words(status, cuCtxSynchronize() == CUDA_SUCCESS ? s.info.text() : ""); \
   }}

}  // namespace

COMPAT_CASE("handles/a handle keeps its stream and its modes") {
  const Solver s;
  CUstream stream = fixture::new_stream();
  CUstream seen = stream;
  cusolverDeterministicMode_t mode{};
  cusolverMathMode_t math{};
  int major = 0;
  OBSERVE(cusolverDnGetStream(s.handle, &seen));
  OBSERVE(seen == nullptr);
  OBSERVE(cusolverDnSetStream(s.handle, stream));
  OBSERVE(cusolverDnGetStream(s.handle, &seen));
  OBSERVE(seen == stream);
  OBSERVE(cusolverDnGetDeterministicMode(s.handle, &mode));
  OBSERVE(mode);
  OBSERVE(cusolverDnSetDeterministicMode(s.handle, CUSOLVER_ALLOW_NON_DETERMINISTIC_RESULTS));
  OBSERVE(cusolverDnGetDeterministicMode(s.handle, &mode));
  OBSERVE(mode);
  OBSERVE(cusolverDnGetMathMode(s.handle, &math));
  OBSERVE(math);
  OBSERVE(cusolverGetProperty(MAJOR_VERSION, &major));
  OBSERVE(major);
  OBSERVE(cusolverDnSetAdvOptions(s.params, CUSOLVERDN_GETRF, CUSOLVER_ALG_1));
  OBSERVE(cusolverDnXsyevjSetTolerance(s.syevj, 1e-7));
  OBSERVE(cusolverDnXsyevjSetMaxSweeps(s.syevj, 15));
  OBSERVE(cusolverDnXsyevjSetSortEig(s.syevj, 1));
  OBSERVE(cusolverDnXgesvdjSetTolerance(s.gesvdj, 1e-7));
  OBSERVE(cusolverDnXgesvdjSetMaxSweeps(s.gesvdj, 15));
  OBSERVE(cusolverDnXgesvdjSetSortEig(s.gesvdj, 1));
  OBSERVE(cusolverDnDestroySyevjInfo(s.syevj));
  OBSERVE(cusolverDnDestroyGesvdjInfo(s.gesvdj));
  OBSERVE(cusolverDnDestroyParams(s.params));
  OBSERVE(cusolverDnDestroy(s.handle));
}

COMPAT_CASE("arguments/wrong sizes, modes and types are refused") {
  trials::try_each<Scene>({
      TRY(cusolverDnSetStream(nullptr, nullptr)),
      TRY(cusolverDnSetDeterministicMode(s.handle, cusolverDeterministicMode_t{})),
      TRY_INFO(cusolverDnSgetrf(nullptr, 4, 4, s.a, 4, s.space, s.pivots, s.info)),
      TRY_INFO(
          cusolverDnSgetrs(s.handle, invalid<cublasOperation_t>(), 4, 1, s.a, 4, s.pivots, s.b, 4, s.info)),
      TRY_INFO(cusolverDnSgetrs(s.handle, CUBLAS_OP_N, 4, 1, s.a, 4, s.pivots, s.b, 3, s.info)),
      TRY_INFO(cusolverDnSpotrf(s.handle, CUBLAS_FILL_MODE_FULL, 4, s.a, 4, s.space, s.size, s.info)),
      TRY_INFO(cusolverDnSpotrf(s.handle, lower, 4, s.a, 3, s.space, s.size, s.info)),
      TRY_INFO(cusolverDnSpotrs(s.handle, lower, 4, -1, s.a, 4, s.b, 4, s.info)),
      TRY_INFO(cusolverDnSpotrfBatched(s.handle, lower, 4, s.space, 4, s.info, -1)),
      TRY_INFO(cusolverDnSpotrsBatched(s.handle, lower, 4, 2, s.space, 4, s.space, 4, s.info, 1)),
      TRY_INFO(cusolverDnSgeqrf(s.handle, 4, 4, s.a, 3, s.w, s.space, s.size, s.info)),
      TRY_INFO(cusolverDnSorgqr(s.handle, 3, 4, 2, s.a, 4, s.w, s.space, s.size, s.info)),
      TRY_INFO(cusolverDnSorgqr(s.handle, 4, 2, 3, s.a, 4, s.w, s.space, s.size, s.info)),
      TRY_INFO(cusolverDnSormqr(s.handle, CUBLAS_SIDE_LEFT, CUBLAS_OP_C, 4, 4, 2, s.a, 4, s.w, s.b, 4,
                                s.space, s.size, s.info)),
      TRY_INFO(cusolverDnCunmqr(s.handle, CUBLAS_SIDE_LEFT, CUBLAS_OP_T, 2, 2, 2, s.a, 2, s.w, s.b, 2,
                                s.space, s.size / 2, s.info)),
      TRY_INFO(cusolverDnSormqr(s.handle, CUBLAS_SIDE_LEFT, CUBLAS_OP_N, 2, 4, 3, s.a, 4, s.w, s.b, 4,
                                s.space, s.size, s.info)),
      TRY_INFO(cusolverDnSsyevd(s.handle, invalid<cusolverEigMode_t>(), lower, 4, s.a, 4, s.w, s.space,
                                s.size, s.info)),
      TRY_INFO(cusolverDnSsyevd(s.handle, vectors, lower, 4, s.a, 3, s.w, s.space, s.size, s.info)),
      TRY_INFO(cusolverDnSgesvd(s.handle, 'A', 'A', 3, 4, s.a, 4, s.w, s.b, 4, s.c, 4, s.space, s.size,
                                nullptr, s.info)),
      TRY_INFO(cusolverDnSgesvd(s.handle, 'X', 'A', 4, 4, s.a, 4, s.w, s.b, 4, s.c, 4, s.space, s.size,
                                nullptr, s.info)),
      TRY_INFO(cusolverDnSgesvd(s.handle, 'O', 'O', 4, 4, s.a, 4, s.w, s.b, 4, s.c, 4, s.space, s.size,
                                nullptr, s.info)),
      TRY_INFO(cusolverDnSgesvd(s.handle, 'A', 'A', 4, 4, s.a, 4, s.w, s.b, 3, s.c, 4, s.space, s.size,
                                nullptr, s.info)),
      TRY_INFO(cusolverDnSgesvd(s.handle, 'N', 'N', 4, 4, s.a, 4, s.w, nullptr, 1, nullptr, 1, s.space,
                                s.size, nullptr, s.info)),
      TRY_INFO(cusolverDnSgesvdj(s.handle, vectors, 0, 4, 4, s.a, 4, s.w, s.b, 4, s.c, 3, s.space, s.size,
                                 s.info, s.gesvdj)),
      TRY(cusolverDnSgesvdjBatched_bufferSize(s.handle, vectors, 33, 33, s.a, 33, s.w, s.b, 33, s.c, 33,
                                              &s.lwork, s.gesvdj, 1)),
      TRY(cusolverDnSgetrf_bufferSize(s.handle, -1, 4, s.a, 4, &s.lwork)),
      TRY(cusolverDnSpotrf_bufferSize(s.handle, lower, 4, nullptr, 4, &s.lwork)),
      TRY(cusolverDnXpotrf_bufferSize(s.handle, nullptr, lower, 4, CUDA_R_32F, s.a, 4, CUDA_R_32F, SIZES(s))),
      TRY(cusolverDnXpotrf_bufferSize(s.handle, s.params, lower, 4, CUDA_R_16F, s.a, 4, CUDA_R_16F,
                                      SIZES(s))),
      TRY_INFO(
          cusolverDnXpotrs(s.handle, s.params, lower, 2, 1, CUDA_R_32F, s.a, 2, CUDA_R_64F, s.b, 2, s.info)),
      TRY_INFO(cusolverDnSgesvdjBatched(s.handle, no_vectors, 33, 33, workspace(8192), 33, workspace(256),
                                        workspace(8192), 33, workspace(8192), 33, s.space, s.size, s.info,
                                        s.gesvdj, 1)),
      TRY_INFO(cusolverDnXpotrf(s.handle, s.params, lower, 4, CUDA_R_32F, s.a, 3, CUDA_R_32F, s.space, s.size,
                                nullptr, 0, s.info)),
      TRY_INFO(
          cusolverDnXpotrs(s.handle, s.params, lower, 4, 1, CUDA_R_32F, s.a, 4, CUDA_R_32F, s.b, 3, s.info)),
      TRY_INFO(cusolverDnXsyevd(s.handle, s.params, vectors, lower, 4, CUDA_R_32F, s.a, 3, CUDA_R_32F, s.w,
                                CUDA_R_32F, s.space, s.size, nullptr, 0, s.info)),
      TRY_INFO(cusolverDnSgetrf(s.handle, 4, 4, s.a, 3, s.space, s.pivots, s.info)),
      TRY_INFO(cusolverDnSgetrf(s.handle, -1, 4, s.a, 4, s.space, s.pivots, s.info)),
  });
}

COMPAT_CASE("arguments/empty problems") {
  trials::try_each<Scene>({
      TRY_INFO(cusolverDnSgetrf(s.handle, 0, 0, s.a, 1, s.space, s.pivots, s.info)),
      TRY_INFO(cusolverDnSgetrs(s.handle, CUBLAS_OP_N, 4, 0, s.a, 4, s.pivots, s.b, 4, s.info)),
      TRY_INFO(cusolverDnSpotrf(s.handle, lower, 0, s.a, 1, s.space, s.size, s.info)),
      TRY_INFO(cusolverDnSgeqrf(s.handle, 4, 0, s.a, 4, s.w, s.space, s.size, s.info)),
      TRY_INFO(cusolverDnSgeqrf(s.handle, 0, 4, s.a, 1, s.w, s.space, s.size, s.info)),
      TRY_INFO(cusolverDnSpotrs(s.handle, lower, 4, 0, s.a, 4, s.b, 4, s.info)),
      TRY_INFO(cusolverDnSorgqr(s.handle, 4, 4, 0, s.a, 4, s.w, s.space, s.size, s.info)),
      TRY_INFO(cusolverDnSsyevd(s.handle, vectors, lower, 0, s.a, 1, s.w, s.space, s.size, s.info)),
      TRY(cusolverDnSgetrf(s.handle, 0, 0, s.a, 0, s.space, s.pivots, s.info)),
  });
}
