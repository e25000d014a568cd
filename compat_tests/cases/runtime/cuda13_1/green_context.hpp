// Ready-made resources and execution contexts. What the driver cannot make is left empty, for the call that
// is under test to refuse.
#pragma once

#include "compat_tests/cases/runtime/support/props.hpp"

namespace compat {

inline cudaDevResource* all_multiprocessors() {
  auto* resource = kept<cudaDevResource>();
  cudaDeviceGetDevResource(0, resource, cudaDevResourceTypeSm);
  return resource;
}

inline cudaDevResource* some_multiprocessors() {
  auto* group = kept<cudaDevResource>();
  cudaDevSmResourceSplitByCount(group, kept(1U), all_multiprocessors(), nullptr, 0, 8);
  return group;
}

inline cudaDevResourceDesc_t a_descriptor() {
  cudaDevResourceDesc_t descriptor = nullptr;
  cudaDevResourceGenerateDesc(&descriptor, some_multiprocessors(), 1);
  return descriptor;
}

inline cudaExecutionContext_t a_green_context() {
  cudaExecutionContext_t context = nullptr;
  cudaGreenCtxCreate(&context, a_descriptor(), 0, 0);
  return context;
}

inline cudaExecutionContext_t the_devices_context() {
  cudaExecutionContext_t context = nullptr;
  cudaDeviceGetExecutionCtx(&context, 0);
  return context;
}

}  // namespace compat
