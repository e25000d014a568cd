// Graph management: nodes that set, allocate and free memory, and the memory that graphs own.
#include "runtime/api/gate.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* pGraphNode, cudaGraph_t graph,
                                   const cudaGraphNode_t* pDependencies, size_t numDependencies,
                                   const cudaMemsetParams* pMemsetParams) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{pGraphNode}, graph, pDependencies, numDependencies, pMemsetParams),
      OPENCUDART_NOT_NULL(pMemsetParams), [&](const Driver& cu) -> Status {
        return current_context(cu).then([&](CUcontext context) {
          return cu.GraphAddMemsetNode(pGraphNode, graph, pDependencies, numDependencies,
                                       as_driver(pMemsetParams), context);
        });
      });
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams* pNodeParams) {
  return enter<Needs::context>(
      OPENCUDART_CALL(node, Out{pNodeParams}), OPENCUDART_NOT_NULL(pNodeParams),
      [&](const Driver& cu) { return cu.GraphMemsetNodeGetParams(node, as_driver(pNodeParams)); });
}

cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node, const cudaMemsetParams* pNodeParams) {
  return enter<Needs::context>(OPENCUDART_CALL(node, pNodeParams), [&](const Driver& cu) {
    return cu.GraphMemsetNodeSetParams(node, as_driver(pNodeParams));
  });
}

cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t hGraphExec, cudaGraphNode_t node,
                                             const cudaMemsetParams* pNodeParams) {
  return enter<Needs::context>(OPENCUDART_CALL(hGraphExec, node, pNodeParams),
                               OPENCUDART_NOT_NULL(pNodeParams), [&](const Driver& cu) -> Status {
                                 return current_context(cu).then([&](CUcontext context) {
                                   return cu.GraphExecMemsetNodeSetParams(hGraphExec, node,
                                                                          as_driver(pNodeParams), context);
                                 });
                               });
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t* pGraphNode, cudaGraph_t graph,
                                     const cudaGraphNode_t* pDependencies, size_t numDependencies,
                                     cudaMemAllocNodeParams* nodeParams) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{pGraphNode}, graph, pDependencies, numDependencies, Out{nodeParams},
                      AddsAllocationNode{nodeParams != nullptr ? &nodeParams->dptr : nullptr}),
      OPENCUDART_NOT_NULL(nodeParams), [&](const Driver& cu) {
        return cu.GraphAddMemAllocNode(pGraphNode, graph, pDependencies, numDependencies,
                                       as_driver(nodeParams));
      });
}

cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node, cudaMemAllocNodeParams* params_out) {
  return enter<Needs::context>(
      OPENCUDART_CALL(node, Out{params_out}), OPENCUDART_NOT_NULL(params_out),
      [&](const Driver& cu) { return cu.GraphMemAllocNodeGetParams(node, as_driver(params_out)); });
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t* pGraphNode, cudaGraph_t graph,
                                    const cudaGraphNode_t* pDependencies, size_t numDependencies,
                                    void* dptr) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{pGraphNode}, graph, pDependencies, numDependencies, dptr), [&](const Driver& cu) {
        return cu.GraphAddMemFreeNode(pGraphNode, graph, pDependencies, numDependencies, as_driver(dptr));
      });
}

cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void* dptr_out) {
  return enter<Needs::context>(
      OPENCUDART_CALL(node, dptr_out), OPENCUDART_NOT_NULL(dptr_out), [&](const Driver& cu) {
        return cu.GraphMemFreeNodeGetParams(node, static_cast<CUdeviceptr*>(dptr_out));
      });
}

cudaError_t cudaDeviceGraphMemTrim(int device) {
  return enter<Needs::context_if_asked>(OPENCUDART_CALL(device),
                                        [&](const Driver& cu) { return cu.DeviceGraphMemTrim(device); });
}

cudaError_t cudaDeviceGetGraphMemAttribute(int device, cudaGraphMemAttributeType attr, void* value) {
  return enter<Needs::context_if_asked>(OPENCUDART_CALL(device, attr, value), [&](const Driver& cu) {
    return cu.DeviceGetGraphMemAttribute(device, as_driver(attr), value);
  });
}

cudaError_t cudaDeviceSetGraphMemAttribute(int device, cudaGraphMemAttributeType attr, void* value) {
  return enter<Needs::context_if_asked>(OPENCUDART_CALL(device, attr, value), [&](const Driver& cu) {
    return cu.DeviceSetGraphMemAttribute(device, as_driver(attr), value);
  });
}
