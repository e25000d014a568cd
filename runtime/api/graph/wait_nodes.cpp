// Graph management: nodes that signal and wait for events and external semaphores.
#include "runtime/api/gate.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t* pGraphNode, cudaGraph_t graph,
                                        const cudaGraphNode_t* pDependencies, size_t numDependencies,
                                        cudaEvent_t event) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{pGraphNode}, graph, pDependencies, numDependencies, event),
                               OPENCUDART_NOT_NULL(event), [&](const Driver& cu) {
                                 return cu.GraphAddEventRecordNode(pGraphNode, graph, pDependencies,
                                                                   numDependencies, event);
                               });
}

cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event_out) {
  return enter<Needs::context>(
      OPENCUDART_CALL(node, Out{event_out}), OPENCUDART_NOT_NULL(event_out),
      [&](const Driver& cu) { return cu.GraphEventRecordNodeGetEvent(node, event_out); });
}

cudaError_t cudaGraphEventRecordNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event) {
  return enter<Needs::context>(
      OPENCUDART_CALL(node, event), OPENCUDART_NOT_NULL(event),
      [&](const Driver& cu) { return cu.GraphEventRecordNodeSetEvent(node, event); });
}

cudaError_t cudaGraphExecEventRecordNodeSetEvent(cudaGraphExec_t hGraphExec, cudaGraphNode_t hNode,
                                                 cudaEvent_t event) {
  return enter<Needs::context>(
      OPENCUDART_CALL(hGraphExec, hNode, event), OPENCUDART_NOT_NULL(event),
      [&](const Driver& cu) { return cu.GraphExecEventRecordNodeSetEvent(hGraphExec, hNode, event); });
}

cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t* pGraphNode, cudaGraph_t graph,
                                      const cudaGraphNode_t* pDependencies, size_t numDependencies,
                                      cudaEvent_t event) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{pGraphNode}, graph, pDependencies, numDependencies, event),
                               OPENCUDART_NOT_NULL(event), [&](const Driver& cu) {
                                 return cu.GraphAddEventWaitNode(pGraphNode, graph, pDependencies,
                                                                 numDependencies, event);
                               });
}

cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event_out) {
  return enter<Needs::context>(
      OPENCUDART_CALL(node, Out{event_out}), OPENCUDART_NOT_NULL(event_out),
      [&](const Driver& cu) { return cu.GraphEventWaitNodeGetEvent(node, event_out); });
}

cudaError_t cudaGraphEventWaitNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event) {
  return enter<Needs::context>(OPENCUDART_CALL(node, event), OPENCUDART_NOT_NULL(event),
                               [&](const Driver& cu) { return cu.GraphEventWaitNodeSetEvent(node, event); });
}

cudaError_t cudaGraphExecEventWaitNodeSetEvent(cudaGraphExec_t hGraphExec, cudaGraphNode_t hNode,
                                               cudaEvent_t event) {
  return enter<Needs::context>(
      OPENCUDART_CALL(hGraphExec, hNode, event), OPENCUDART_NOT_NULL(event),
      [&](const Driver& cu) { return cu.GraphExecEventWaitNodeSetEvent(hGraphExec, hNode, event); });
}

cudaError_t cudaGraphAddExternalSemaphoresSignalNode(
    cudaGraphNode_t* pGraphNode, cudaGraph_t graph, const cudaGraphNode_t* pDependencies,
    size_t numDependencies, const cudaExternalSemaphoreSignalNodeParams* nodeParams) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{pGraphNode}, graph, pDependencies, numDependencies, nodeParams),
      OPENCUDART_NOT_NULL(nodeParams), [&](const Driver& cu) {
        return cu.GraphAddExternalSemaphoresSignalNode(pGraphNode, graph, pDependencies, numDependencies,
                                                       as_driver(nodeParams));
      });
}

cudaError_t cudaGraphExternalSemaphoresSignalNodeGetParams(
    cudaGraphNode_t hNode, cudaExternalSemaphoreSignalNodeParams* params_out) {
  return enter<Needs::context>(
      OPENCUDART_CALL(hNode, Out{params_out}), OPENCUDART_NOT_NULL(params_out), [&](const Driver& cu) {
        return cu.GraphExternalSemaphoresSignalNodeGetParams(hNode, as_driver(params_out));
      });
}

cudaError_t cudaGraphExternalSemaphoresSignalNodeSetParams(
    cudaGraphNode_t hNode, const cudaExternalSemaphoreSignalNodeParams* nodeParams) {
  return enter<Needs::context>(
      OPENCUDART_CALL(hNode, nodeParams), OPENCUDART_NOT_NULL(nodeParams), [&](const Driver& cu) {
        return cu.GraphExternalSemaphoresSignalNodeSetParams(hNode, as_driver(nodeParams));
      });
}

cudaError_t cudaGraphExecExternalSemaphoresSignalNodeSetParams(
    cudaGraphExec_t hGraphExec, cudaGraphNode_t hNode,
    const cudaExternalSemaphoreSignalNodeParams* nodeParams) {
  return enter<Needs::context>(
      OPENCUDART_CALL(hGraphExec, hNode, nodeParams), OPENCUDART_NOT_NULL(nodeParams), [&](const Driver& cu) {
        return cu.GraphExecExternalSemaphoresSignalNodeSetParams(hGraphExec, hNode, as_driver(nodeParams));
      });
}

cudaError_t cudaGraphAddExternalSemaphoresWaitNode(cudaGraphNode_t* pGraphNode, cudaGraph_t graph,
                                                   const cudaGraphNode_t* pDependencies,
                                                   size_t numDependencies,
                                                   const cudaExternalSemaphoreWaitNodeParams* nodeParams) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{pGraphNode}, graph, pDependencies, numDependencies, nodeParams),
      OPENCUDART_NOT_NULL(nodeParams), [&](const Driver& cu) {
        return cu.GraphAddExternalSemaphoresWaitNode(pGraphNode, graph, pDependencies, numDependencies,
                                                     as_driver(nodeParams));
      });
}

cudaError_t cudaGraphExternalSemaphoresWaitNodeGetParams(cudaGraphNode_t hNode,
                                                         cudaExternalSemaphoreWaitNodeParams* params_out) {
  return enter<Needs::context>(
      OPENCUDART_CALL(hNode, Out{params_out}), OPENCUDART_NOT_NULL(params_out), [&](const Driver& cu) {
        return cu.GraphExternalSemaphoresWaitNodeGetParams(hNode, as_driver(params_out));
      });
}

cudaError_t cudaGraphExternalSemaphoresWaitNodeSetParams(
    cudaGraphNode_t hNode, const cudaExternalSemaphoreWaitNodeParams* nodeParams) {
  return enter<Needs::context>(
      OPENCUDART_CALL(hNode, nodeParams), OPENCUDART_NOT_NULL(nodeParams), [&](const Driver& cu) {
        return cu.GraphExternalSemaphoresWaitNodeSetParams(hNode, as_driver(nodeParams));
      });
}

cudaError_t cudaGraphExecExternalSemaphoresWaitNodeSetParams(
    cudaGraphExec_t hGraphExec, cudaGraphNode_t hNode,
    const cudaExternalSemaphoreWaitNodeParams* nodeParams) {
  return enter<Needs::context>(
      OPENCUDART_CALL(hGraphExec, hNode, nodeParams), OPENCUDART_NOT_NULL(nodeParams), [&](const Driver& cu) {
        return cu.GraphExecExternalSemaphoresWaitNodeSetParams(hGraphExec, hNode, as_driver(nodeParams));
      });
}
