// Answers a running kernel's device runtime by the same rules as the Driver API.
#pragma once

#include "cpu_driver/interpreter/child_launch.hpp"
#include "cpu_driver/modules/kernel_call.hpp"

namespace opencudart::cpu {

// Each call takes the state lock.
class DeviceRuntimeHost final : public DeviceRuntimeServices {
 public:
  explicit DeviceRuntimeHost(const Function& parent) : parent_(parent) {}

  [[nodiscard]] int device_count() const override;
  [[nodiscard]] std::optional<int> device_attribute(int attribute, int device) const override;
  [[nodiscard]] std::optional<size_t> limit(int which) const override;
  [[nodiscard]] int cache_config() const override;
  [[nodiscard]] std::optional<int> kernel_attribute(size_t kernel, CUfunction_attribute which) const override;
  [[nodiscard]] std::optional<int> resident_blocks(size_t kernel, int threads,
                                                   size_t shared_bytes) const override;
  [[nodiscard]] CUresult check(ChildLaunch& child) const override;

 private:
  [[nodiscard]] FunctionPtr function_at(size_t kernel) const;

  const Function& parent_;
};

}  // namespace opencudart::cpu
