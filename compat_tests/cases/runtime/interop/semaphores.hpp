// What the cases about external semaphores share.
#pragma once

#include <chrono>
#include <thread>

#include "compat_tests/cases/runtime/interop/vulkan.hpp"
#include "compat_tests/cases/runtime/support/props.hpp"

namespace compat {

using SignalParams = cudaExternalSemaphoreSignalParams;
using WaitParams = cudaExternalSemaphoreWaitParams;

// The parameters of a signal or a wait, one for each value.
template <typename Params>
Params* at_values(std::initializer_list<std::uint64_t> values) {
  auto* params = new Params[values.size()]{};
  for (Params* next = params; const std::uint64_t value : values) next++->params.fence.value = value;
  return params;
}

// Whether the stream is still busy after long enough for a signal that it does not wait for to land.
inline bool is_held_up(cudaStream_t stream) {
  std::this_thread::sleep_for(std::chrono::milliseconds{200});
  return cudaStreamQuery(stream) == cudaErrorNotReady;
}

// Whether the stream finishes. It gives up in the end, so that a wait for the wrong value cannot hang the
// case.
inline bool finishes(cudaStream_t stream) {
  for (int tries = 0; tries < 25; ++tries) {
    if (!is_held_up(stream)) return true;
  }
  return false;
}

}  // namespace compat
