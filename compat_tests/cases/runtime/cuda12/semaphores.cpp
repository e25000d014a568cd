// The first form of a semaphore's signal and wait, which CUDA 12 keeps for older programs.
#include "compat_tests/cases/runtime/interop/semaphores.hpp"

#include "compat_tests/cases/runtime/cuda12/hidden_forms.hpp"

using namespace compat;

COMPAT_CASE("older-form/semaphores are signalled and awaited with the shorter parameters", NEEDS_GPU) {
  const std::array<TimelineSemaphore, 2> vulkan;
  const std::array both{vulkan[0].imported(), vulkan[1].imported()};
  cudaStream_t stream = a_stream();
  OBSERVE(cudaWaitExternalSemaphoresAsync(both.data(), at_values<cudaExternalSemaphoreWaitParams_v1>({1, 3}),
                                          2, stream));
  OBSERVE(cudaSignalExternalSemaphoresAsync(
      both.data(), at_values<cudaExternalSemaphoreSignalParams_v1>({5, 6}), 2, stream));
  vulkan[0].signal(1);
  vulkan[1].signal(2);
  OBSERVE(is_held_up(stream));
  vulkan[1].signal(3);
  OBSERVE(finishes(stream));
  OBSERVE(words(vulkan[0].value(), vulkan[1].value()));
}
