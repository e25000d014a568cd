// One runtime under test. Each is linked statically into a plugin of its own, so that several can live in one
// process and take turns.
#pragma once

#include <cuda_runtime_api.h>

// clang-format off
#define CONTESTED_FUNCTIONS(X)                                                                         \
  X(cudaDeviceGetAttribute) X(cudaEventQuery) X(cudaEventRecord) X(cudaFree) X(cudaFreeHost)           \
  X(cudaGetDevice) X(cudaGetDeviceCount) X(cudaGetLastError) X(cudaMemcpy) X(cudaMemcpy2D)             \
  X(cudaPointerGetAttributes) X(cudaSetDevice) X(cudaStreamQuery) X(cudaGetDeviceProperties)
// clang-format on

struct RuntimeUnderTest {
#define MEMBER(function) decltype(&::function) function;  // NOLINT(bugprone-macro-parentheses): a name.
  CONTESTED_FUNCTIONS(MEMBER)
#undef MEMBER
  cudaError_t (*cudaMalloc)(void**, size_t);  // Under nvcc these three have overloads.
  cudaError_t (*cudaMallocHost)(void**, size_t);
  cudaError_t (*cudaMemcpyAsync)(void*, const void*, size_t, cudaMemcpyKind, cudaStream_t);

  cudaFunction_t (*kernel)();  // It takes (int*, int).
  void (*launch_by_chevrons)(cudaStream_t);
  void (*launch_by_call)(cudaStream_t);
  void (*thrust_step)();  // Makes a vector, scans it and sums it.
};

extern "C" const RuntimeUnderTest* runtime_under_test();
