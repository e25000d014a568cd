// What the runtime remembers for each thread.
#pragma once

#include <cuda.h>
#include <driver_types.h>

#include <array>
#include <cstdint>
#include <string>
#include <type_traits>

#include "base/files/preload.hpp"
#include "driver_layer/loader/context_id.hpp"
#include "runtime/core/configuration_stack.hpp"

namespace opencudart::runtime {

// What each file has to itself, if it came with a runtime of its own: see private_runtimes.hpp.
struct CallerState {
  PrivateRuntime runtime;
  cudaError_t last_error = cudaSuccess;  // Through last_error.hpp.

  // The devices to try, in order, when no context is current. An empty list means all of them.
  int candidate_count = 0;
  int chosen_device = no_device;  // By cudaSetDevice, which overrides the list.
  std::array<std::uint8_t, max_devices> candidates{};
};

// What a launch touches comes first, to share cache lines.
struct ThreadState {
  ConfigurationStack configurations;

  // Set by a per-thread form ("_ptsz" or "_ptds") on its way to the shared body, and taken by the gate.
  const char* per_thread_suffix = nullptr;

  // The context that this thread's last call ran in. The driver says which is current; this only spares the
  // work of meeting the same context again.
  ContextId context = ContextId::none;
  int primary_of = no_device;  // The device whose primary context that is, if it is one.

  CallerState caller;

  // Where a refusal writes its reason, while the call is being observed.
  std::string* reason = nullptr;
};

// With no destructor, it still serves calls made from other thread-local destructors.
static_assert(std::is_trivially_destructible_v<ThreadState>);

inline ThreadState& this_thread() {
  static constinit thread_local ThreadState state;
  ThreadState* address = &state;
  asm("" : "+r"(address));  // Or the compiler would ask the loader for it again after each driver call.
  return *address;
}

}  // namespace opencudart::runtime
