// The entry points that CUDA 13.2 added.
#include "runtime/api/cuda13_2/node_parameters.hpp"
#include "runtime/api/gate.hpp"
#include "runtime/api/other_forms.hpp"
#include "runtime/registry/resolve.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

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
