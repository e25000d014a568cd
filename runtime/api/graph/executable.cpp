// Graph management: instantiating, updating and launching.
#include "runtime/api/gate.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* pGraphExec, cudaGraph_t graph, unsigned long long flags) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{pGraphExec}, graph, Flags{flags, instantiate_flags},
                      Acquires{Resource::executable_graph, pGraphExec}, Instantiates{graph}),
      [&](const Driver& cu) { return cu.GraphInstantiateWithFlags(pGraphExec, graph, flags); });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* pGraphExec, cudaGraph_t graph,
                                          unsigned long long flags) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{pGraphExec}, graph, Flags{flags, instantiate_flags},
                      Acquires{Resource::executable_graph, pGraphExec}, Instantiates{graph}),
      [&](const Driver& cu) { return cu.GraphInstantiateWithFlags(pGraphExec, graph, flags); });
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* pGraphExec, cudaGraph_t graph,
                                           cudaGraphInstantiateParams* instantiateParams) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{pGraphExec}, graph, Out{instantiateParams},
                      Acquires{Resource::executable_graph, pGraphExec}, Instantiates{graph}),
      [&](const Driver& cu) {
        return cu.GraphInstantiateWithParams(pGraphExec, graph, as_driver(instantiateParams));
      });
}
OPENCUDART_PER_THREAD(cudaGraphInstantiateWithParams, _ptsz, 3)

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graphExec) {
  return enter<Needs::context>(OPENCUDART_CALL(graphExec, Releases{Resource::executable_graph, graphExec}),
                               [&](const Driver& cu) { return cu.GraphExecDestroy(graphExec); });
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t graphExec, unsigned long long* flags) {
  return enter<Needs::context>(
      OPENCUDART_CALL(graphExec, Out{flags, instantiate_flags}),
      [&](const Driver& cu) { return cu.GraphExecGetFlags(graphExec, as_driver(flags)); });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t hGraphExec, cudaGraph_t hGraph,
                                cudaGraphExecUpdateResultInfo* resultInfo) {
  return enter<Needs::context>(
      OPENCUDART_CALL(hGraphExec, hGraph, Out{resultInfo}, Instantiates{hGraph, hGraphExec}),
      OPENCUDART_NOT_NULL(hGraphExec, hGraph),
      [&](const Driver& cu) { return cu.GraphExecUpdate(hGraphExec, hGraph, as_driver(resultInfo)); });
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t hGraphExec, cudaGraphNode_t hNode, unsigned* isEnabled) {
  return enter<Needs::driver>(OPENCUDART_CALL(hGraphExec, hNode, Out{isEnabled}), [&](const Driver& cu) {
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
OPENCUDART_PER_THREAD(cudaGraphUpload, _ptsz, 2)

cudaError_t cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t stream) {
  return enter<Needs::context>(OPENCUDART_CALL(graphExec, stream, LaunchesGraph{graphExec}),
                               [&](const Driver& cu) { return cu.GraphLaunch(graphExec, stream); });
}
OPENCUDART_PER_THREAD(cudaGraphLaunch, _ptsz, 2)
