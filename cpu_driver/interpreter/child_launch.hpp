// Work that a kernel has launched. It runs once that kernel has ended, which is one of the orders that CUDA
// allows.
#pragma once

#include <vector>

#include "cpu_driver/interpreter/program/instance.hpp"

namespace opencudart::cpu {

struct ChildLaunch {
  const Instance* instance = nullptr;
  size_t kernel = 0;
  Extent grid{};
  Extent block{};
  uint32_t dynamic_shared_bytes = 0;
  std::vector<std::byte> parameters;
};

}  // namespace opencudart::cpu
