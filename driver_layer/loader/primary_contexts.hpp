// Questions about primary contexts that create none.
#pragma once

#include "driver_layer/loader/context_id.hpp"
#include "driver_layer/loader/driver.hpp"
#include "driver_layer/loader/status.hpp"

namespace opencudart::driver {

inline Result<bool> primary_is_active(const Driver& cu, int device) {
  unsigned flags = 0;
  int active = 0;
  if (Status known = cu.DevicePrimaryCtxGetState(device, &flags, &active); !known) return known;
  return active != 0;
}

// Null unless it is active. Only retaining one reveals its address, and that would create an inactive one.
inline CUcontext active_primary_context(const Driver& cu, int device) {
  if (!*primary_is_active(cu, device)) return nullptr;
  const auto primary = Result<CUcontext>::from(cu.DevicePrimaryCtxRetain, device);
  if (primary) cu.DevicePrimaryCtxRelease(device);
  return primary ? *primary : nullptr;
}

// The device whose primary context the current one is, if it is one.
inline int device_of_primary(const Driver& cu, CUcontext current) {
  const auto device = Result<CUdevice>::from(cu.CtxGetDevice);
  return device && active_primary_context(cu, *device) == current ? *device : no_device;
}

}  // namespace opencudart::driver
