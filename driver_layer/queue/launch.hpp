// Kernel launches as queued calls.
#pragma once

#include <optional>

#include "driver_layer/queue/known_call.hpp"

namespace opencudart::queue {

// A launch with more goes directly.
inline constexpr size_t max_parameters = 256;

// A launch as the program gave it. It lasts for the call.
class Launch {
 public:
  Launch(const CUlaunchConfig& config, CUfunction kernel, void** arguments, void** extra);

  // Nothing if the launch has anything that cannot be queued.
  [[nodiscard]] const std::optional<Signature>& signature() const { return signature_; }
  [[nodiscard]] Grid grid() const { return grid_; }

  // Whether the driver will accept what the signature leaves out.
  [[nodiscard]] bool is_like(const KnownCall& call) const;

  void copy_arguments(const Entry& entry) const;

 private:
  std::optional<Signature> signature_;
  Grid grid_;
  void** arguments_;
  const void* buffer_ = nullptr;  // In place of the arguments.
};

// Whether an examined launch's dynamic shared memory is within its kernel's limit as that is now.
bool fits_shared_memory_limit(const Driver& cu, const KnownCall& call);

// A queued launch as a graph's node. It holds pointers into itself and into the entry.
class KernelNode {
 public:
  explicit KernelNode(const Entry& entry);
  KernelNode(const KernelNode&) = delete;
  KernelNode& operator=(const KernelNode&) = delete;

  [[nodiscard]] const CUDA_KERNEL_NODE_PARAMS& parameters() const { return node_; }

 private:
  CUDA_KERNEL_NODE_PARAMS node_{};
  size_t buffer_size_;
  std::array<void*, max_parameters> pointers_;
};

}  // namespace opencudart::queue
