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

// As they were at the first call. Reading takes a descriptor for a moment, which a program that closes all
// of its own could take for one of them, so make that call on one of the program's threads.
const ContainerLimits& container_limits();

// The calling thread's affinity, cut down to the container's CPU quota. At least 1.
int usable_cores(const ContainerLimits& limits = read_container_limits());

}  // namespace opencudart
