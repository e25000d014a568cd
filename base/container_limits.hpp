// How much of the machine the process may really use: its affinity, and the limits of its control groups.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace opencudart {

// Each is the tightest that the process's control groups or their ancestors set, in version 1 or 2.
struct ContainerLimits {
  std::optional<std::size_t> cores;  // The CPU quota, rounded down, but at least 1.
  std::optional<std::size_t> memory_bytes;
};

// `root` is the folder that holds proc and sys.
ContainerLimits read_container_limits(const std::string& root = "");

// The calling thread's affinity, cut down to the container's CPU quota. At least 1.
int usable_cores();

}  // namespace opencudart
