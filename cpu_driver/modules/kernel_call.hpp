// One launch of a kernel: checked, with its own copy of the arguments, for a stream or for a graph node.
#pragma once

#include "cpu_driver/modules/launch_attributes.hpp"
#include "cpu_driver/modules/module.hpp"

namespace opencudart::cpu {

struct KernelCall {
  FunctionPtr function;
  Extent grid;
  Extent block;
  unsigned dynamic_shared_bytes = 0;
  LaunchAttributes attributes;
  std::vector<std::byte> parameters;
  std::optional<Extent> cluster;  // As check_shape has found it.
};

// Refuses a grid, a block or an amount of shared memory that the device or the kernel cannot take.
// A cooperative launch that `starts_now` with too much shared memory is too large; a node is just invalid.
void check_shape(KernelCall& call, bool starts_now = false);

// Lays out the arguments of cuLaunchKernel: either a pointer to each, or one packed buffer in `extra`.
// A launch that `starts_now` with too long a buffer is out of resources; a node is just invalid.
std::vector<std::byte> pack_parameters(const KernelSignature& signature, void** pointers, void** extra,
                                       bool starts_now = false);

// cudaGraphSetConditional, for a kernel in a graph. False for an unknown handle. Needs no lock.
using SetConditional = std::function<bool(std::uint64_t handle, std::uint32_t value)>;

// A context's heap and printf buffer cannot change size once a kernel has been made ready to use them.
void fix_limits_for(const KernelCall& call);

Job job_for(KernelCall call, SetConditional set_conditional);

}  // namespace opencudart::cpu
