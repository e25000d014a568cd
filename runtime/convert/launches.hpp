// Launch configurations and graph nodes. The runtime names a kernel by its host stub and leaves the context
// implied; the driver wants a function and a context.
#pragma once

#include "runtime/convert/counterparts.hpp"
#include "runtime/core/process.hpp"

namespace opencudart::runtime {

inline CUlaunchConfig to_driver(const cudaLaunchConfig_t& config) {
  const dim3 grid = config.gridDim;
  const dim3 block = config.blockDim;
  return {grid.x,
          grid.y,
          grid.z,
          block.x,
          block.y,
          block.z,
          static_cast<unsigned>(config.dynamicSmemBytes),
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
