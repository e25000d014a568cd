#include "runtime/core/contexts.hpp"

#include <algorithm>
#include <atomic>

namespace opencudart::runtime {
namespace {

using detail::known_primary;
using detail::primaries;
using detail::PrimaryContext;

// The device whose primary context the current one is, though someone else may have retained and bound it.
int identify_primary(const Driver& cu, CUcontext current) {
  const int device = known_primary(current);
  return device != no_device ? device : driver::device_of_primary(cu, current);
}

// A context that has faulted hides its id behind the fault, but is still there to be used.
Result<ContextId> id_of(const Driver& cu, CUcontext context) {
  unsigned long long id = 0;
  switch (const CUresult result = cu.CtxGetId(context, &id)) {
    case CUDA_SUCCESS: return ContextId{id};
    case CUDA_ERROR_CONTEXT_IS_DESTROYED:
      return refuse(cudaErrorDeviceUninitialized, "the context has been destroyed");
    case CUDA_ERROR_INVALID_CONTEXT:
    case CUDA_ERROR_NOT_INITIALIZED:
    case CUDA_ERROR_DEINITIALIZED: return Status{result};
    default: return ContextId::none;
  }
}

Status remember_context(const Driver& cu, ThreadState& thread, int primary_of) {
  thread.primary_of = primary_of;
  thread.context = ContextId::none;
  return id_of(cu, nullptr).store(&thread.context);
}

Status bind_primary_context(const Driver& cu, ThreadState& thread, int device) {
  if (Status bound = primary_context(cu, device).then(cu.CtxSetCurrent); !bound) return bound;
  return remember_context(cu, thread, device);
}

int candidate(const ThreadState& thread, int index) {
  return thread.caller.candidate_count == 0 ? index : thread.caller.candidates[index];
}

int candidate_count(const ThreadState& thread) {
  return thread.caller.candidate_count == 0 ? process().device_count : thread.caller.candidate_count;
}

bool is_prohibited(const Driver& cu, int device) {
  const auto mode = Result<int>::from(cu.DeviceGetAttribute, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, device);
  return mode && *mode == CU_COMPUTEMODE_PROHIBITED;
}

// A thread that never chose takes the first device that will have it: some may be prohibited, or busy in
// exclusive mode.
Status bind_default_device(const Driver& cu, ThreadState& thread) {
  if (thread.caller.chosen_device != no_device)
    return bind_primary_context(cu, thread, thread.caller.chosen_device);
  const int count = candidate_count(thread);
  for (int index = 0; index < count; ++index) {
    const Status bound = bind_primary_context(cu, thread, candidate(thread, index));
    if (bound.code() != cudaErrorDevicesUnavailable) return bound;
  }
  return refuse(cudaErrorDevicesUnavailable,
                "all {} devices are busy, are prohibited, or have faulted in this process", count);
}

}  // namespace

// Needs no lock. Retaining is what creates or revives the context, and the driver serialises that. Whoever
// then finds that the runtime already holds a reference gives the spare one back.
Result<CUcontext> primary_context(const Driver& cu, int device) {
  if (Status valid = check_device(device); !valid) return valid;
  PrimaryContext& primary = primaries[device];

  if (primary.held && id_of(cu, primary.handle)) return primary.handle.load();

  const auto context = Result<CUcontext>::from(cu.DevicePrimaryCtxRetain, device);
  if (is_device_fault(context.status().code())) {
    return refuse(cudaErrorDevicesUnavailable,
                  "device {} has faulted, and takes no new context until the process ends", device);
  }
  if (!context && is_prohibited(cu, device))  // The driver calls this an unknown error.
    return refuse(cudaErrorDevicesUnavailable, "the compute mode of device {} prohibits contexts", device);
  if (!context) return context;
  primary.handle = *context;
  if (primary.held.exchange(true)) cu.DevicePrimaryCtxRelease(device);
  return context;
}

void bind_known_primary(int device, CUresult (*bind)(CUcontext)) {
  if (CUcontext known = primaries[device].handle) bind(known);
}

int devices_in_use() {
  const auto held = [](const PrimaryContext& primary) { return primary.held.load(); };
  return static_cast<int>(std::count_if(primaries.begin(), primaries.begin() + process().device_count, held));
}

Status check_context_is_primary(const ThreadState& thread) {
  if (thread.primary_of != no_device) return ok;
  return refuse(cudaErrorIncompatibleDriverContext, "the current context is not a device's primary context");
}

Result<unsigned> current_flags(const Driver& cu, const ThreadState& thread) {
  const auto context = current_context(cu);
  if (!context) return context.status();
  const int device = *context == nullptr ? detail::default_device(thread) : identify_primary(cu, *context);
  if (device == no_device) return Result<unsigned>::from(cu.CtxGetFlags);

  unsigned flags = 0;
  int active = 0;
  if (Status known = cu.DevicePrimaryCtxGetState(device, &flags, &active); !known) return known;
  if (*context != nullptr) {
    if (active == 0) return flags;
    // A live context may have gained flags that its device's record lacks.
    if (Status known = cu.CtxGetFlags(&flags); !known) return known;
  }
  return flags |
         cudaDeviceMapHost;  // As a primary context always does, unless it is bound and has been reset.
}

Status choose_device(const Driver& cu, ThreadState& thread, int device) {
  const bool bound_already =
      device != no_device && device == thread.primary_of && context_is_unchanged(cu, thread);
  const Status bound = bound_already ? ok : bind_primary_context(cu, thread, device);
  if (bound) [[likely]] {
    thread.caller.chosen_device = device;
  } else if (bound.code() == cudaErrorDevicesUnavailable) {
    bind_known_primary(device, cu.CtxSetCurrent);  // As NVIDIA's does.
  }
  return bound;
}

Status bind_context(const Driver& cu, ThreadState& thread) {
  return current_context(cu).then([&](CUcontext current) {
    if (current == nullptr) return bind_default_device(cu, thread);
    const int device = identify_primary(cu, current);
    return device != no_device ? bind_primary_context(cu, thread, device)
                               : remember_context(cu, thread, no_device);
  });
}

int detail::default_device(const ThreadState& thread) {
  if (thread.caller.chosen_device != no_device) return thread.caller.chosen_device;
  const int count = candidate_count(thread);
  for (int index = 0; count > 1 && index < count; ++index) {
    if (!is_prohibited(process().driver.legacy, candidate(thread, index))) return candidate(thread, index);
  }
  return candidate(thread, 0);
}

Status reset_primary_context(const Driver& cu) {
  return current_context(cu).then([&](CUcontext current) -> Status {
    const int device = current == nullptr ? no_device : identify_primary(cu, current);
    if (device == no_device) return ok;
    const Status reset = cu.DevicePrimaryCtxReset(device);
    if (reset && primaries[device].held.exchange(false)) cu.DevicePrimaryCtxRelease(device);
    return reset;
  });
}

}  // namespace opencudart::runtime
