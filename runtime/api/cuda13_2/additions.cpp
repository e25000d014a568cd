// The entry points that CUDA 13.2 added.
#include <algorithm>

#include "runtime/api/gate.hpp"
#include "runtime/api/other_forms.hpp"
#include "runtime/convert/copies.hpp"
#include "runtime/registry/registry.hpp"
#include "runtime/registry/resolve.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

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

}  // namespace

cudaError_t cudaFuncGetParamCount(const void* func, size_t* paramCount) {
  return enter<Needs::context>(OPENCUDART_CALL(func, Out{paramCount}, ConcernsKernel{func}),
                               [&](const Driver& cu) {
                                 return kernel_of(cu, func).then([&](CUkernel kernel) {
                                   return OPENCUDART_FORM(cu, KernelGetParamCount, 13020)(kernel, paramCount);
                                 });
                               });
}

cudaError_t cudaLaunchHostFunc_v2(cudaStream_t stream, cudaHostFn_t fn, void* userData, unsigned syncMode) {
  return enter<Needs::context>(OPENCUDART_CALL(stream, fn, userData, syncMode), [&](const Driver& cu) {
    return OPENCUDART_FORM(cu, LaunchHostFunc, 13010)(stream, fn, userData, syncMode);
  });
}
OPENCUDART_PER_THREAD(cudaLaunchHostFunc_v2, _ptsz, 4)

cudaError_t cudaMemcpyWithAttributesAsync(void* dst, const void* src, size_t size, cudaMemcpyAttributes* attr,
                                          cudaStream_t stream) {
  return enter<Needs::context>(OPENCUDART_CALL(dst, src, size, In{attr}, stream,
                                               copies({"dst", dst}, {"src", src}, {size}, cudaMemcpyDefault)),
                               [&](const Driver& cu) {
                                 return cu.MemcpyWithAttributesAsync(as_driver(dst), as_driver(src), size,
                                                                     as_driver(attr), stream);
                               });
}
OPENCUDART_PER_THREAD(cudaMemcpyWithAttributesAsync, _ptsz, 5)

cudaError_t cudaMemcpy3DWithAttributesAsync(cudaMemcpy3DBatchOp* op, unsigned long long flags,
                                            cudaStream_t stream) {
  return enter<Needs::context>(
      OPENCUDART_CALL(In{op}, Flags{flags}, stream, copies_batch(op, 1)),
      [&](const Driver& cu) { return cu.Memcpy3DWithAttributesAsync(as_driver(op), flags, stream); });
}
OPENCUDART_PER_THREAD(cudaMemcpy3DWithAttributesAsync, _ptsz, 3)

cudaError_t cudaGraphNodeGetParams(cudaGraphNode_t node, cudaGraphNodeParams* nodeParams) {
  return enter<Needs::context>(OPENCUDART_CALL(node, Out{nodeParams}), OPENCUDART_NOT_NULL(nodeParams),
                               [&](const Driver& cu) -> Status {
                                 CUgraphNodeParams drivers{};
                                 if (Status known = cu.GraphNodeGetParams(node, &drivers); !known)
                                   return known;
                                 return store_node(cu, drivers, nodeParams);
                               });
}
