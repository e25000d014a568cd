// Finds the CPU driver's file.
#pragma once

#include <optional>
#include <string>

namespace opencudart::driver {

inline constexpr const char* driver_name = "libcuda.so.1";

// Looks beside this library, then along the loader's path, then in the install prefix. Opens nothing, since a
// libcuda.so.1 met on the way may be NVIDIA's.
std::optional<std::string> locate_cpu_driver();

}  // namespace opencudart::driver
