// The Driver API as a table of functions: cu.MemAlloc(&address, size).
#pragma once

#include <cuda.h>
#include <cudaProfilerTypedefs.h>
#include <cudaTypedefs.h>

namespace opencudart::driver {

// Stands in for a function that the driver lacks, so that only its callers fail and no entry is ever null.
template <typename... Parameters>
CUresult missing(Parameters... /*unused*/) {
  return static_cast<CUresult>(36);  // CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER, which CUDA 12 does not name.
}

struct Driver {
  // Which stream a null stream means to these functions.
  CUdriverProcAddress_flags default_stream = CU_GET_PROC_ADDRESS_LEGACY_STREAM;

  PFN_cuGetProcAddress_v12000 GetProcAddress = missing;

#define X(name, version) PFN_cu##name##_v##version name = missing;
#define X_PER_THREAD(name, version, twin) X(name, version)
#include "driver_layer/functions.inc"
#undef X
#undef X_PER_THREAD

  // Looks up a function by its name in the manual. For those outside the table, see OPENCUDART_FIND.
  template <typename Function>
  [[nodiscard]] Function find(const char* name, int version) const {
    void* function = nullptr;
    if (GetProcAddress(name, &function, version, default_stream, nullptr) != CUDA_SUCCESS || !function) {
      return missing;
    }
    return reinterpret_cast<Function>(function);
  }
};

}  // namespace opencudart::driver

// A function whose type needs another API's headers (OpenGL, EGL, VDPAU), which the table does without.
#define OPENCUDART_FIND(table, name, version) (table).find<PFN_cu##name##_v##version>("cu" #name, version)
