#include "driver_layer/queue/obstacles.hpp"

#include <cstdlib>
#include <string_view>

#include "base/threads/container_limits.hpp"
#include "base/threads/tracer.hpp"

namespace opencudart::queue {
namespace {

constexpr int first_driver_with_parameter_layouts = 12040;

bool is_set(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && *value != '\0' && std::string_view{value} != "0";
}

}  // namespace

const char* reason_to_stand_aside(int driver_version) {
  if (driver_version < first_driver_with_parameter_layouts) return "the driver is older than CUDA 12.4";
  if (is_set("CUDA_LAUNCH_BLOCKING")) return "CUDA_LAUNCH_BLOCKING is set";
  if (usable_cores() < 2) return "the process has only one core";
  if (!name_of_tracer().empty()) return "a debugger is attached";
  // Nsight Systems, Nsight Compute and compute-sanitizer. They tie each launch to the thread that makes it.
  for (const char* variable : {"CUDA_INJECTION64_PATH", "NSYS_PROFILING_SESSION_ID",
                               "NV_COMPUTE_PROFILER_PERFWORKS_DIR", "NV_SANITIZER_INJECTION_PORT_BASE"}) {
    if (is_set(variable)) return "a profiler is attached";
  }
  return nullptr;
}

}  // namespace opencudart::queue
