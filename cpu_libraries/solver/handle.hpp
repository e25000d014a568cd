// What is behind cuSOLVER's handles, and how a problem reaches a handle's stream.
#pragma once

#include <cusolverDn.h>

#include "cpu_libraries/common/numbers.hpp"
#include "cpu_libraries/common/work.hpp"

struct cusolverDnContext {
  CUstream stream = nullptr;
  // Kept only to be given back.
  cusolverDeterministicMode_t determinism = CUSOLVER_DETERMINISTIC_RESULTS;
  cusolverMathMode_t math = CUSOLVER_DEFAULT_MATH;
  cudaEmulationStrategy_t emulation = CUDA_EMULATION_STRATEGY_DEFAULT;
};

namespace opencudart::libraries::solver {

using Use = Device::Use;

inline constexpr int invalid_value = CUSOLVER_STATUS_INVALID_VALUE;

template <typename Context>
Context& handle_of(Context* handle) {
  require(handle != nullptr, CUSOLVER_STATUS_NOT_INITIALIZED, "the handle is null");
  return *handle;
}

template <typename T>
T& output(T* place) {
  require(place != nullptr, invalid_value, "the place for a result is null");
  return *place;
}

// Runs a problem's `solve<T>(device)` in the handle's stream, for the T that its `type` names.
template <typename Problem>
void submit(cusolverDnHandle_t handle, const Problem& problem) {
  launch(handle_of(handle).stream, [problem](const Device& device) {
    switch (problem.type) {
      case CUDA_R_32F: return problem.template solve<float>(device);
      case CUDA_R_64F: return problem.template solve<double>(device);
      case CUDA_C_32F: return problem.template solve<Complex>(device);
      default: return problem.template solve<DoubleComplex>(device);
    }
  });
}

// Answer a _bufferSize call. Like NVIDIA's, they leave the checking of the problem to the call that solves
// it. The work allocates its own memory, but programs take a null buffer for a failed allocation.
inline void size_workspace(cusolverDnHandle_t handle, int* elements) {
  handle_of(handle);
  output(elements) = 4;
}

inline void size_workspace(cusolverDnHandle_t handle, size_t* on_device, size_t* on_host) {
  handle_of(handle);
  output(on_device) = 16;
  output(on_host) = 0;
}

}  // namespace opencudart::libraries::solver

// Defines a family of entry points. DEFINE takes the letter, the element's type and its code, the real type,
// and the prefixes that LAPACK gives to symmetric or Hermitian and to orthogonal or unitary matrices.
#define FOR_EACH_TYPE(DEFINE)                       \
  DEFINE(S, float, CUDA_R_32F, float, Ssy, Sor)     \
  DEFINE(D, double, CUDA_R_64F, double, Dsy, Dor)   \
  DEFINE(C, cuComplex, CUDA_C_32F, float, Che, Cun) \
  DEFINE(Z, cuDoubleComplex, CUDA_C_64F, double, Zhe, Zun)
