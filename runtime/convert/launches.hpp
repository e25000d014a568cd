// Launch configurations and graph nodes. The runtime names a kernel by its host stub and leaves the context
// implied; the driver wants a function and a context.
#pragma once

#include <algorithm>
#include <climits>

#include "runtime/convert/counterparts.hpp"
#include "runtime/core/process.hpp"
#include "runtime/core/release.hpp"

namespace opencudart::runtime {

// The driver refuses any size that needs the limit.
inline unsigned shared_bytes_for_driver(size_t bytes) {
  return static_cast<unsigned>(this_release::refuses_huge_shared_memory ? std::min<size_t>(bytes, INT_MAX)
                                                                        : bytes);
}

inline CUlaunchConfig to_driver(const cudaLaunchConfig_t& config) {
  const dim3 grid = config.gridDim;
  const dim3 block = config.blockDim;
  return {grid.x,
          grid.y,
          grid.z,
          block.x,
          block.y,
          block.z,
          shared_bytes_for_driver(config.dynamicSmemBytes),
          config.stream,
          as_driver(config.attrs),
          config.numAttrs};
}

// These need the thread's context bound.
Result<CUDA_KERNEL_NODE_PARAMS> to_driver(const Driver& cu, const cudaKernelNodeParams& node);
Result<CUgraphNodeParams> to_driver(const Driver& cu, const cudaGraphNodeParams& node);

Result<cudaKernelNodeParams> to_runtime(const Driver& cu, const CUDA_KERNEL_NODE_PARAMS& node);

// Each refuses an attribute that cannot be set on such a thing.
Status check_stream_attribute(cudaLaunchAttributeID attribute);
Status check_node_attribute(cudaLaunchAttributeID attribute);

// Passes on what the driver wrote back when it added the node.
void copy_outputs(const CUgraphNodeParams& added, cudaGraphNodeParams& node);

// Has `add` give the driver a node of any type.
template <typename Add>
Status add_node(const Driver& cu, cudaGraphNodeParams* nodeParams, Add add) {
  return to_driver(cu, *nodeParams).then([&](CUgraphNodeParams node) {
    const Status added = add(&node);
    if (added) copy_outputs(node, *nodeParams);
    return added;
  });
}

}  // namespace opencudart::runtime
