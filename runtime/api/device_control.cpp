// Device management: choosing a device, and the settings and life of its context.
#include <algorithm>
#include <optional>
#include <span>

#include "runtime/api/gate.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

namespace {

Status check_device_flags(unsigned flags) {
  if (std::popcount(flags & cudaDeviceScheduleMask) <= 1) return check_flags(flags, cudaDeviceMask);
  return refuse(cudaErrorInvalidValue, "flags {:#x} name two ways to wait", flags);
}

// The other bits are accepted and mean nothing.
Status set_primary_flags(const Driver& cu, int device, unsigned flags) {
  return cu.DevicePrimaryCtxSetFlags(
      device, flags & (cudaDeviceScheduleMask | cudaDeviceLmemResizeToMax | cudaDeviceSyncMemops));
}

// A device that does not start keeps the flags that it had, and bad flags leave it started.
Status start_device(const Driver& cu, int device, std::optional<unsigned> flags) {
  if (Status started = primary_context(cu, device).status(); !started || !flags) return started;
  if (Status valid = check_device_flags(*flags); !valid) return valid;
  return set_primary_flags(cu, device, *flags);
}

}  // namespace

cudaError_t cudaSetDevice(int device) {
  return enter<Needs::driver>(OPENCUDART_CALL(device, FailsWith{cudaErrorDevicesUnavailable}),
                              [&](const Driver& cu) { return choose_device(cu, this_thread(), device); });
}

[[gnu::flatten]] cudaError_t cudaGetDevice(int* device) {
  return enter<Needs::driver>(OPENCUDART_CALL(Out{device}), [&](const Driver& cu) -> Status {
    if (device == nullptr) return null_argument("device");
    return current_device(cu).store(device);
  });
}

cudaError_t cudaInitDevice(int device, unsigned deviceFlags, unsigned flags) {
  return enter<Needs::driver>(
      OPENCUDART_CALL(device, Flags{deviceFlags, device_flags}, Flags{flags, init_device_flags},
                      FailsWith{cudaErrorDevicesUnavailable}),
      [&](const Driver& cu) -> Status {
        if (Status known = check_device(device); !known) return known;
        const bool has_flags = (flags & cudaInitDeviceFlagsAreValid) != 0;
        Status started = start_device(cu, device, has_flags ? std::optional{deviceFlags} : std::nullopt);
        if (started.code() == cudaErrorInvalidValue || started.code() == cudaErrorDevicesUnavailable)
          bind_known_primary(device, cu.CtxPushCurrent);  // NVIDIA's leaves it pushed.
        return started;
      });
}

cudaError_t cudaSetValidDevices(int* device_arr, int len) {
  return enter<Needs::driver>(OPENCUDART_CALL(Elements{device_arr}, len), [&](const Driver& cu) -> Status {
    if (len < 0 || len > process().device_count) {
      return refuse(cudaErrorInvalidValue, "len is {}, and there are {} devices", len,
                    process().device_count);
    }
    if (len > 0 && device_arr == nullptr) return null_argument("device_arr");
    const std::span devices{device_arr, static_cast<size_t>(len)};
    for (const int device : devices) {
      if (Status valid = check_device(device); !valid) return valid;
    }
    ThreadState& thread = this_thread();
    std::ranges::copy(devices, thread.caller.candidates.begin());
    thread.caller.candidate_count = len;
    thread.caller.chosen_device = no_device;
    return cu.CtxSetCurrent(nullptr);  // So that the next call chooses from the list.
  });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return enter<Needs::driver>(OPENCUDART_CALL(Flags{flags, device_flags}), [&](const Driver& cu) -> Status {
    ThreadState& thread = this_thread();
    if (Status valid = check_device_flags(flags); !valid) return valid;
    if (Status bound = need_context(cu, thread); !bound) return bound;
    if (Status primary = check_context_is_primary(thread); !primary) return primary;
    return set_primary_flags(cu, thread.primary_of, flags);
  });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return enter<Needs::driver>(OPENCUDART_CALL(Out{flags, device_flags}), [&](const Driver& cu) -> Status {
    if (flags == nullptr) return null_argument("flags");
    return current_flags(cu, this_thread()).store(flags);
  });
}

cudaError_t cudaDeviceReset() {
  return enter<Needs::driver>(OPENCUDART_CALL(EndsContext{}),
                              [&](const Driver& cu) { return reset_primary_context(cu); });
}

cudaError_t cudaDeviceSynchronize() {
  return enter<Needs::context>(OPENCUDART_CALL(Waits{}),
                               [&](const Driver& cu) { return cu.CtxSynchronize(); });
}

cudaError_t cudaDeviceGetLimit(size_t* pValue, cudaLimit limit) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{pValue}, limit),
                               [&](const Driver& cu) { return cu.CtxGetLimit(pValue, as_driver(limit)); });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return enter<Needs::context>(OPENCUDART_CALL(limit, value),
                               [&](const Driver& cu) { return cu.CtxSetLimit(as_driver(limit), value); });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* pCacheConfig) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{pCacheConfig}), [&](const Driver& cu) {
    return cu.CtxGetCacheConfig(as_driver(pCacheConfig));
  });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache cacheConfig) {
  return enter<Needs::context>(OPENCUDART_CALL(cacheConfig), [&](const Driver& cu) {
    return cu.CtxSetCacheConfig(as_driver(cacheConfig));
  });
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* pConfig) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{pConfig}), [&](const Driver& cu) {
    return cu.CtxGetSharedMemConfig(as_driver(pConfig));
  });
}

cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig config) {
  return enter<Needs::context>(OPENCUDART_CALL(config),
                               [&](const Driver& cu) { return cu.CtxSetSharedMemConfig(as_driver(config)); });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* leastPriority, int* greatestPriority) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{leastPriority}, Out{greatestPriority}),
      [&](const Driver& cu) { return cu.CtxGetStreamPriorityRange(leastPriority, greatestPriority); });
}

cudaError_t cudaDeviceFlushGPUDirectRDMAWrites(cudaFlushGPUDirectRDMAWritesTarget target,
                                               cudaFlushGPUDirectRDMAWritesScope scope) {
  return enter<Needs::context>(OPENCUDART_CALL(target, scope), [&](const Driver& cu) {
    return cu.FlushGPUDirectRDMAWrites(as_driver(target), as_driver(scope));
  });
}

cudaError_t cudaCtxResetPersistingL2Cache() {
  return enter<Needs::driver>(OPENCUDART_CALL(),
                              [&](const Driver& cu) { return cu.CtxResetPersistingL2Cache(); });
}
