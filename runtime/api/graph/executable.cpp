// Graph management: instantiating, updating and launching.
#include "runtime/api/gate.hpp"

using namespace opencudart::runtime;

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* pGraphExec, cudaGraph_t graph, unsigned long long flags) {
  return enter<Needs::context>(OPENCUDART_CALL(pGraphExec, graph, flags), [&](const Driver& cu) {
    return cu.GraphInstantiateWithFlags(pGraphExec, graph, flags);
  });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* pGraphExec, cudaGraph_t graph,
                                          unsigned long long flags) {
  return enter<Needs::context>(OPENCUDART_CALL(pGraphExec, graph, flags), [&](const Driver& cu) {
    return cu.GraphInstantiateWithFlags(pGraphExec, graph, flags);
  });
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* pGraphExec, cudaGraph_t graph,
                                           cudaGraphInstantiateParams* instantiateParams) {
  return enter<Needs::context>(OPENCUDART_CALL(pGraphExec, graph, instantiateParams), [&](const Driver& cu) {
    return cu.GraphInstantiateWithParams(pGraphExec, graph, as_driver(instantiateParams));
  });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graphExec) {
  return enter<Needs::context>(OPENCUDART_CALL(graphExec),
                               [&](const Driver& cu) { return cu.GraphExecDestroy(graphExec); });
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t graphExec, unsigned long long* flags) {
  return enter<Needs::context>(OPENCUDART_CALL(graphExec, flags), [&](const Driver& cu) {
    return cu.GraphExecGetFlags(graphExec, as_driver(flags));
  });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t hGraphExec, cudaGraph_t hGraph,
                                cudaGraphExecUpdateResultInfo* resultInfo) {
  return enter<Needs::context>(
      OPENCUDART_CALL(hGraphExec, hGraph, resultInfo), OPENCUDART_NOT_NULL(hGraphExec, hGraph),
      [&](const Driver& cu) { return cu.GraphExecUpdate(hGraphExec, hGraph, as_driver(resultInfo)); });
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t hGraphExec, cudaGraphNode_t hNode, unsigned* isEnabled) {
  return enter<Needs::driver>(OPENCUDART_CALL(hGraphExec, hNode, isEnabled), [&](const Driver& cu) {
    return cu.GraphNodeGetEnabled(hGraphExec, hNode, isEnabled);
  });
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t hGraphExec, cudaGraphNode_t hNode, unsigned isEnabled) {
  return enter<Needs::driver>(OPENCUDART_CALL(hGraphExec, hNode, isEnabled), [&](const Driver& cu) {
    return cu.GraphNodeSetEnabled(hGraphExec, hNode, isEnabled);
  });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t graphExec, cudaStream_t stream) {
  return enter<Needs::context>(OPENCUDART_CALL(graphExec, stream),
                               [&](const Driver& cu) { return cu.GraphUpload(graphExec, stream); });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t stream) {
  return enter<Needs::context>(OPENCUDART_CALL(graphExec, stream),
                               [&](const Driver& cu) { return cu.GraphLaunch(graphExec, stream); });
}
