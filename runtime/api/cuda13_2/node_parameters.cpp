#include "runtime/api/cuda13_2/node_parameters.hpp"

#include <algorithm>

#include "runtime/convert/copies.hpp"
#include "runtime/convert/counterparts.hpp"
#include "runtime/registry/registry.hpp"

namespace opencudart::runtime {
namespace {

// A kernel goes by its host stub if it has one, and otherwise by the driver's handle.
cudaKernelNodeParamsV2 kernel_node(const CUDA_KERNEL_NODE_PARAMS_v3& node) {
  cudaKernelNodeParamsV2 converted{.gridDim = {node.gridDimX, node.gridDimY, node.gridDimZ},
                                   .blockDim = {node.blockDimX, node.blockDimY, node.blockDimZ},
                                   .sharedMemBytes = node.sharedMemBytes,
                                   .kernelParams = node.kernelParams,
                                   .extra = node.extra,
                                   .ctx = as_runtime<cudaExecutionContext_t>(node.ctx)};
  if (const Symbol* kernel = registry().find_kernel(node.kern, node.func)) {
    converted.func = const_cast<void*>(kernel->host);
    converted.functionType = cudaKernelFunctionTypeDeviceEntry;
  } else if (node.kern != nullptr) {
    converted.kern = node.kern;
    converted.functionType = cudaKernelFunctionTypeKernel;
  } else {
    converted.cuFunc = node.func;
    converted.functionType = cudaKernelFunctionTypeFunction;
  }
  return converted;
}

}  // namespace

// The other node types are alike in both, contexts included.
Status store_node(const Driver& cu, const CUgraphNodeParams& node, cudaGraphNodeParams* out) {
  if (node.type == CU_GRAPH_NODE_TYPE_BATCH_MEM_OP)
    return refuse(cudaErrorNotSupported,
                  "the node is a batch of memory operations, which only the Driver API can describe");
  if (as_runtime<cudaGraphNodeType>(node.type) >= cudaGraphNodeTypeCount)
    return refuse(cudaErrorVersionTranslation, "node type {} is newer than this runtime",
                  static_cast<int>(node.type));
  auto converted = std::bit_cast<cudaGraphNodeParams>(node);
  if (node.type == CU_GRAPH_NODE_TYPE_KERNEL) converted.kernel = kernel_node(node.kernel);
  if (node.type == CU_GRAPH_NODE_TYPE_MEMCPY) {
    std::ranges::fill(converted.reserved1, 0);  // The driver's description is the longer.
    converted.memcpy = {.flags = node.memcpy.flags,
                        .ctx = as_runtime<cudaExecutionContext_t>(node.memcpy.copyCtx)};
    if (Status known = to_runtime(cu, node.memcpy.copyParams).store(&converted.memcpy.copyParams); !known)
      return known;
  }
  *out = converted;
  return ok;
}

}  // namespace opencudart::runtime
