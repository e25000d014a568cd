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
#define X_PER_THREAD(name, version, per_thread_version) X(name, version)
#include "driver_layer/loader/functions.inc"
#undef X
#undef X_PER_THREAD

  // Looks up a function by its name in the manual. For those outside the table, see OPENCUDART_FIND.
  template <typename Function>
  [[nodiscard]] Function find(const char* name, int version) const {
    constexpr Function stand_in = missing;
    return reinterpret_cast<Function>(address_of(name, version, reinterpret_cast<void*>(stand_in)));
  }

  // One copy serves the table's hundreds of look-ups.
  [[gnu::noinline]] void* address_of(const char* name, int version, void* stand_in) const {
    void* function = nullptr;
    const CUresult found = GetProcAddress(name, &function, version, default_stream, nullptr);
    return found == CUDA_SUCCESS && function != nullptr ? function : stand_in;
  }
};

}  // namespace opencudart::driver

// A function whose type needs another API's headers (OpenGL, EGL, VDPAU), which the table does without.
#define OPENCUDART_FIND(table, name, version) (table).find<PFN_cu##name##_v##version>("cu" #name, version)
