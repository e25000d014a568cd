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

struct CpuVerdict {
  bool finds_ptx = false;             // A cubin may keep some.
  std::set<std::string> unsupported;  // Instructions, and functions of the device runtime.
};

// Adds what the CPU driver makes of a section's fat binaries. It must be the driver that is loaded.
void try_on_cpu(std::string_view section, CpuVerdict& verdict);

}  // namespace opencudart::cli
