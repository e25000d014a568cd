// Work that a kernel has launched. It runs once that kernel has ended, which is one of the orders that CUDA
// allows.
#pragma once

#include <cuda.h>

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
  std::optional<Extent> cluster;
};

// What the device runtime asks of the driver, from any worker. Kernels are those of the running one's
// program. There is no answer to a bad question.
class DeviceRuntimeServices {
 public:
  virtual ~DeviceRuntimeServices() = default;

  [[nodiscard]] virtual int device_count() const = 0;
  [[nodiscard]] virtual std::optional<int> device_attribute(int attribute, int device) const = 0;
  [[nodiscard]] virtual std::optional<size_t> limit(int which) const = 0;
  [[nodiscard]] virtual int cache_config() const = 0;
  [[nodiscard]] virtual std::optional<int> kernel_attribute(size_t kernel,
                                                            CUfunction_attribute which) const = 0;
  [[nodiscard]] virtual std::optional<int> resident_blocks(size_t kernel, int threads,
                                                           size_t shared_bytes) const = 0;
  // Completes a launch's shape, if it is a good one.
  [[nodiscard]] virtual CUresult check(ChildLaunch& child) const = 0;
};

}  // namespace opencudart::cpu
