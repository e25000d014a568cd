// Which context a call runs in, and the runtime's hold on each device's primary context.
//
// The current context is the driver's. Other runtimes in the process, and the program itself, may change it
// or reset a device at any time, so nothing here is trusted without asking the driver for the context's id.
#pragma once

#include "driver_layer/loader/primary_contexts.hpp"
#include "runtime/core/process.hpp"
#include "runtime/core/thread_state.hpp"

namespace opencudart::runtime {

namespace detail {

struct PrimaryContext {
  std::atomic<CUcontext> handle = nullptr;  // Once known, it stays: a reset keeps the address.
  std::atomic<bool> held = false;           // Whether one of the driver's references is ours.
};

inline constinit std::array<PrimaryContext, max_devices> primaries;

// The device whose primary context this is, as far as the runtime has met them.
inline int known_primary(CUcontext context) {
  for (int device = 0; device < max_devices; ++device) {
    if (primaries[device].handle.load(std::memory_order_relaxed) == context) [[likely]]
      return device;
  }
  return no_device;
}

// The device that a thread with no context would use.
int default_device(const ThreadState& thread);

}  // namespace detail

// The common case, at the price of one driver call: the thread's context is alive and is the one it last
// used.
inline bool context_is_unchanged(const Driver& cu, const ThreadState& thread) {
  unsigned long long id = 0;
  return cu.CtxGetId(nullptr, &id) == CUDA_SUCCESS && ContextId{id} == thread.context;
}

// The thread's context must be bound.
inline bool context_has_faulted(const ThreadState& thread) { return thread.context == ContextId::none; }

// Gives the thread a context: the current one, revived if it is a primary context that was reset, or
// else the primary context of the thread's device.
Status bind_context(const Driver& cu, ThreadState& thread);

// Makes the device the thread's own, and its primary context current in place of any other.
Status choose_device(const Driver& cu, ThreadState& thread, int device);

// For calls that make sense only on a primary context. The thread's context must be bound.
Status check_context_is_primary(const ThreadState& thread);

// The device's primary context, created or revived if need be, but not made current.
Result<CUcontext> primary_context(const Driver& cu, int device);

// Has `bind` set or push it, alive or not, if the runtime has ever had it.
void bind_known_primary(int device, CUresult (*bind)(CUcontext));

// How many primary contexts the runtime holds.
int devices_in_use();

// Null if the thread has none.
inline Result<CUcontext> current_context(const Driver& cu) {
  return Result<CUcontext>::from(cu.CtxGetCurrent);
}

// The current context's device or, with no context, the device that the next call would use. Creates nothing.
inline Result<int> current_device(const Driver& cu) {
  CUcontext context = nullptr;
  if (const CUresult known = cu.CtxGetCurrent(&context); known != CUDA_SUCCESS) [[unlikely]]
    return Status{known};
  if (context == nullptr) [[unlikely]]
    return detail::default_device(this_thread());
  if (const int device = detail::known_primary(context); device != no_device) [[likely]]
    return device;
  return Result<int>::from(cu.CtxGetDevice);
}

// Likewise the current context's flags, or those that the next call's would have.
Result<unsigned> current_flags(const Driver& cu, const ThreadState& thread);

// Destroys the current context's resources, if it is a primary context.
Status reset_primary_context(const Driver& cu);

}  // namespace opencudart::runtime
