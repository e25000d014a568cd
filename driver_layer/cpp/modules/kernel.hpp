// What launches, graph nodes and occupancy queries share: a kernel's signature, and a checked configuration.
#pragma once

#include "driver_layer/cpp/core/resource.hpp"
#include "opencudart/driver/launch.hpp"

namespace opencudart::driver::detail {

// Asked of the driver once, so that a launch need not.
struct Signature {
  std::string name;
  std::vector<std::size_t> sizes;
};

// The context of `origin` must be current.
Kernel make_kernel(const Held& origin, CUfunction function);

// Throws unless the arguments suit the kernel.
void require_suitable(const Resource& kernel, std::span<const Argument> arguments);

class RawConfig {
 public:
  explicit RawConfig(const LaunchConfig& config);
  RawConfig(const RawConfig&) = delete;
  RawConfig& operator=(const RawConfig&) = delete;

  std::vector<CUlaunchAttribute> attributes;
  CUlaunchConfig raw;  // Points into `attributes`, and has no stream.
};

}  // namespace opencudart::driver::detail
