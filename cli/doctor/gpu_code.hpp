// Whether the GPU code in a file can run on a machine's devices.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "base/binaries/fat_binary.hpp"
#include "cli/doctor/machine.hpp"

namespace opencudart::cli {

using Images = std::set<FatBinaryImage>;

// "sm_90a", or "compute_90 (PTX 9.0)".
std::string name_of(const FatBinaryImage& image);

struct Incompatibility {
  std::string text;
  std::string advice;
};

// Why none of the images can run on a device of this capability, or nothing if one can.
std::optional<Incompatibility> obstacle_to(const Images& images, const Machine& machine, int capability);

// The instructions and the device runtime's functions in a section's fat binaries that the CPU driver lacks.
// It must be the driver that is loaded.
std::set<std::string> unsupported_on_cpu(std::string_view section);

}  // namespace opencudart::cli
