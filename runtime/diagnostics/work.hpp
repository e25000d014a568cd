// The device work that a call asks for: a kernel, a graph, a copy or a set.
#pragma once

#include "runtime/diagnostics/observation.hpp"

namespace opencudart::runtime {

// A kernel launch's arguments, whichever function took them.
struct Launch {
  static Launch of(const Observation& seen);

  const void* func = nullptr;
  dim3 grid;
  dim3 block;
  size_t shared_bytes = 0;
};

// The name of the kernel that a call concerns, or "" if it has none. A handle of the driver's own is asked
// for its name only once the driver has accepted it.
std::string_view kernel_name(const Observation& seen);

struct Work {
  // Of a call that queued some, and succeeded.
  static Work of(const Driver& cu, const Observation& seen);

  [[nodiscard]] std::string title() const;  // "scale(float*, int)<<<4, 256>>>"

  Function::Role role;
  std::string_view name;  // The kernel's, or "graph", "set", "host to device" and the like.
  size_t bytes = 0;
  Launch launch;
};

inline constexpr std::string_view device_to_host = "device to host";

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

}  // namespace opencudart::runtime
