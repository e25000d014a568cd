// Questions that several tools put to the driver.
#pragma once

#include "diagnostics/events/api.hpp"

namespace opencudart::diagnostics {

enum class MemoryKind { unknown, pageable, pinned, device };

// Managed memory counts as the device's.
MemoryKind memory_kind_of(const Driver& cu, const void* address);

// Null if the thread has none.
CUcontext current_context(const Driver& cu);

// None if there is no context, or it has faulted. Null is the current one.
ContextId id_of(const Driver& cu, CUcontext context = nullptr);

// False during a capture, and for a stream that the driver will refuse. Any other question about such a
// stream, even for its id, would break the capture, so ask this just before: another thread may have begun
// one during the program's call.
bool runs_work(const Driver& cu, CUstream stream);

// For the legacy stream, whether any blocking stream is. Unlike the above, it is false after a fault.
bool is_capturing(const Driver& cu, CUstream stream);

// cuEventElapsedTime, in the form that the driver has.
Result<float> milliseconds_between(const Driver& cu, CUevent start, CUevent end);

// A call that fails so was not judged at all: the context has faulted, or the driver has ended.
inline bool came_too_late(cudaError_t code) {
  return is_device_fault(code) || code == cudaErrorCudartUnloading;
}

}  // namespace opencudart::diagnostics
