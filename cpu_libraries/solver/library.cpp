// What libcusolver says of itself, and its handles and options.
#include <cusolverSp.h>

#include "cpu_libraries/solver/handle.hpp"

using namespace opencudart::libraries;
using namespace opencudart::libraries::solver;

const Statuses opencudart::libraries::this_library{
    CUSOLVER_STATUS_NOT_SUPPORTED, CUSOLVER_STATUS_NOT_INITIALIZED, CUSOLVER_STATUS_ALLOC_FAILED,
    CUSOLVER_STATUS_EXECUTION_FAILED, CUSOLVER_STATUS_INVALID_VALUE};

struct cusolverSpContext {
  CUstream stream = nullptr;
};

// These choose among algorithms and tune Jacobi's method. Here each problem has one algorithm, LAPACK's,
// which always converges to the type's precision and sorts its values.
struct cusolverDnParams {};
struct syevjInfo {};
struct gesvdjInfo {};

namespace {

// The major and minor versions, in the order of libraryPropertyType, and the patch level.
std::array<int, 3> version() {
  return opencudart_cuda_major == 12 ? std::array{11, 7, 0} : std::array{12, 4, 0};
}

template <typename Context>
void create_handle(Context** handle) {
  Context*& made = required(handle);
  use_context();
  made = new Context;
}

template <typename Options>
void create_options(Options** options) {
  Options*& made = required(options);
  made = new Options;
}

void check_options(const void* options) {
  require(options != nullptr, invalid_value, "the options are null");
}

// No sweep was made, and so none has left anything off the diagonal.
template <typename T>
void report_no_sweeps(cusolverDnHandle_t handle, const void* options, T* figure) {
  handle_of(handle);
  check_options(options);
  required(figure) = 0;
}

}  // namespace

extern "C" {

cusolverStatus_t cusolverGetProperty(libraryPropertyType type, int* value) {
  return enter([&] {
    require(static_cast<unsigned>(type) <= PATCH_LEVEL, invalid_value, "there is no such property");
    required(value) = version()[type];
  });
}

cusolverStatus_t cusolverGetVersion(int* number) {
  return enter([&] {
    const auto [major, minor, patch] = version();
    required(number) = major * 1000 + minor * 100 + patch;
  });
}

#define HANDLE(Kind)                                                                                    \
  cusolverStatus_t cusolver##Kind##Create(cusolver##Kind##Handle_t* handle) {                           \
    return enter([&] { create_handle(handle); });                                                       \
  }                                                                                                     \
  cusolverStatus_t cusolver##Kind##Destroy(cusolver##Kind##Handle_t handle) {                           \
    return enter([&] { delete &handle_of(handle); });                                                   \
  }                                                                                                     \
  cusolverStatus_t cusolver##Kind##SetStream(cusolver##Kind##Handle_t handle, cudaStream_t streamId) {  \
    return enter([&] { handle_of(handle).stream = streamId; });                                         \
  }                                                                                                     \
  cusolverStatus_t cusolver##Kind##GetStream(cusolver##Kind##Handle_t handle, cudaStream_t* streamId) { \
    return enter([&] { required(streamId) = handle_of(handle).stream; });                               \
  }
HANDLE(Dn)
HANDLE(Sp)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define MODE(Name, Type, member, first, last)                                                              \
  cusolverStatus_t cusolverDnSet##Name(cusolverDnHandle_t handle, Type mode) {                             \
    return enter([&] {                                                                                     \
      cusolverDnContext& it = handle_of(handle);                                                           \
      require(mode >= (first) && mode <= (last), CUSOLVER_STATUS_INTERNAL_ERROR, "there is no such mode"); \
      it.member = mode;                                                                                    \
    });                                                                                                    \
  }                                                                                                        \
  cusolverStatus_t cusolverDnGet##Name(cusolverDnHandle_t handle, Type* mode) {                            \
    return enter([&] { required(mode) = handle_of(handle).member; });                                      \
  }
// NOLINTEND(bugprone-macro-parentheses)
MODE(DeterministicMode, cusolverDeterministicMode_t, determinism, CUSOLVER_DETERMINISTIC_RESULTS,
     CUSOLVER_ALLOW_NON_DETERMINISTIC_RESULTS)
MODE(MathMode, cusolverMathMode_t, math, CUSOLVER_DEFAULT_MATH, CUSOLVER_FP32_EMULATED_BF16X9_MATH)
MODE(EmulationStrategy, cudaEmulationStrategy_t, emulation, CUDA_EMULATION_STRATEGY_DEFAULT,
     CUDA_EMULATION_STRATEGY_EAGER)

cusolverStatus_t cusolverDnCreateParams(cusolverDnParams_t* params) {
  return enter([&] { create_options(params); });
}

cusolverStatus_t cusolverDnDestroyParams(cusolverDnParams_t params) {
  return enter([&] { delete params; });
}

cusolverStatus_t cusolverDnSetAdvOptions(cusolverDnParams_t params, cusolverDnFunction_t, cusolverAlgMode_t) {
  return enter([&] { check_options(params); });
}

#define JACOBI_OPTIONS(Name, name)                                                                           \
  cusolverStatus_t cusolverDnCreate##Name##Info(name##Info_t* info) {                                        \
    return enter([&] { create_options(info); });                                                             \
  }                                                                                                          \
  cusolverStatus_t cusolverDnDestroy##Name##Info(name##Info_t info) {                                        \
    return enter([&] { delete info; });                                                                      \
  }                                                                                                          \
  cusolverStatus_t cusolverDnX##name##SetTolerance(name##Info_t info, double) {                              \
    return enter([&] { check_options(info); });                                                              \
  }                                                                                                          \
  cusolverStatus_t cusolverDnX##name##SetMaxSweeps(name##Info_t info, int) {                                 \
    return enter([&] { check_options(info); });                                                              \
  }                                                                                                          \
  cusolverStatus_t cusolverDnX##name##SetSortEig(name##Info_t info, int) {                                   \
    return enter([&] { check_options(info); });                                                              \
  }                                                                                                          \
  cusolverStatus_t cusolverDnX##name##GetSweeps(cusolverDnHandle_t handle, name##Info_t info, int* sweeps) { \
    return enter([&] { report_no_sweeps(handle, info, sweeps); });                                           \
  }                                                                                                          \
  cusolverStatus_t cusolverDnX##name##GetResidual(cusolverDnHandle_t handle, name##Info_t info,              \
                                                  double* residual) {                                        \
    return enter([&] { report_no_sweeps(handle, info, residual); });                                         \
  }
JACOBI_OPTIONS(Syevj, syevj)
JACOBI_OPTIONS(Gesvdj, gesvdj)

}  // extern "C"
