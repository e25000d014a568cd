// What is behind cuSOLVER's handles, and how a problem reaches a handle's stream.
#pragma once

#include <cusolverDn.h>

#include "cpu_libraries/common/work.hpp"

struct cusolverDnContext {
  CUstream stream = nullptr;
  // Kept only to be given back.
  cusolverDeterministicMode_t determinism = CUSOLVER_DETERMINISTIC_RESULTS;
  cusolverMathMode_t math = CUSOLVER_DEFAULT_MATH;
  cudaEmulationStrategy_t emulation = CUDA_EMULATION_STRATEGY_DEFAULT;
};

namespace opencudart::libraries::solver {

inline constexpr int invalid_value = CUSOLVER_STATUS_INVALID_VALUE;

template <typename Context>
Context& handle_of(Context* handle) {
  require(handle != nullptr, CUSOLVER_STATUS_NOT_INITIALIZED, "the handle is null");
  return *handle;
}

template <typename Problem>
void submit(cusolverDnHandle_t handle, const Problem& problem) {
  launch_problem(handle_of(handle).stream, problem.type, problem);
}

// Answer a _bufferSize call. Like NVIDIA's, they leave the checking of the problem to the call that solves
// it. The work allocates its own memory, but programs take a null buffer for a failed allocation.
inline void size_workspace(cusolverDnHandle_t handle, int* elements) {
  handle_of(handle);
  required(elements) = 4;
}

inline void size_workspace(cusolverDnHandle_t handle, size_t* on_device, size_t* on_host) {
  handle_of(handle);
  required(on_device) = 16;
  required(on_host) = 0;
}

}  // namespace opencudart::libraries::solver

// Defines a family of entry points. DEFINE takes the letter, the element's type and its code, the real type,
// and the prefixes that LAPACK gives to symmetric or Hermitian and to orthogonal or unitary matrices.
#define FOR_EACH_TYPE(DEFINE)                       \
  DEFINE(S, float, CUDA_R_32F, float, Ssy, Sor)     \
  DEFINE(D, double, CUDA_R_64F, double, Dsy, Dor)   \
  DEFINE(C, cuComplex, CUDA_C_32F, float, Che, Cun) \
  DEFINE(Z, cuDoubleComplex, CUDA_C_64F, double, Zhe, Zun)
