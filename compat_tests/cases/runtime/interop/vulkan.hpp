// Semaphores of Vulkan's, made with no window: a real other party for the calls that import them. Needs
// libvulkan at run time.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>

#include "compat_tests/harness/runtime_case.hpp"

namespace compat {

class VulkanSemaphore {
 public:
  // Holds a new file descriptor, which a successful import takes over.
  [[nodiscard]] cudaExternalSemaphoreHandleDesc exported() const;
  [[nodiscard]] cudaExternalSemaphore_t imported() const;

 protected:
  explicit VulkanSemaphore(VkSemaphoreType type);

  VkSemaphoreType type_;
  VkSemaphore handle_ = nullptr;
};

// A counter that starts at zero, and only rises.
class TimelineSemaphore : public VulkanSemaphore {
 public:
  TimelineSemaphore() : VulkanSemaphore{VK_SEMAPHORE_TYPE_TIMELINE} {}

  void signal(std::uint64_t value) const;
  [[nodiscard]] std::uint64_t value() const;
};

// Only a queue can signal one of these, or wait for it.
class BinarySemaphore : public VulkanSemaphore {
 public:
  BinarySemaphore() : VulkanSemaphore{VK_SEMAPHORE_TYPE_BINARY} {}

  void signal() const;
  // Whether a queue's wait ended within a few seconds.
  [[nodiscard]] bool wait() const;
};

}  // namespace compat
