// Graphs and their capture, from before edges had data.
#include "runtime/api/cuda12/hidden_forms.hpp"
#include "runtime/api/gate.hpp"
#include "runtime/api/other_forms.hpp"
#include "runtime/convert/launches.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                              size_t* numEdges) {
  return enter<Needs::context>(
      OPENCUDART_CALL(graph, Elements{from}, Elements{to}, Out{numEdges}),
      [&](const Driver& cu) { return OPENCUDART_FORM(cu, GraphGetEdges, 10000)(graph, from, to, numEdges); });
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* pDependencies,
                                         size_t* pNumDependencies) {
  return enter<Needs::context>(
      OPENCUDART_CALL(node, Elements{pDependencies}, Out{pNumDependencies}), [&](const Driver& cu) {
        return OPENCUDART_FORM(cu, GraphNodeGetDependencies, 10000)(node, pDependencies, pNumDependencies);
      });
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* pDependentNodes,
                                           size_t* pNumDependentNodes) {
  return enter<Needs::context>(OPENCUDART_CALL(node, Elements{pDependentNodes}, Out{pNumDependentNodes}),
                               [&](const Driver& cu) {
                                 return OPENCUDART_FORM(cu, GraphNodeGetDependentNodes, 10000)(
                                     node, pDependentNodes, pNumDependentNodes);
                               });
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                     const cudaGraphNode_t* to, size_t numDependencies) {
  return enter<Needs::context>(OPENCUDART_CALL(graph, from, to, numDependencies), [&](const Driver& cu) {
    return OPENCUDART_FORM(cu, GraphAddDependencies, 10000)(graph, from, to, numDependencies);
  });
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                        const cudaGraphNode_t* to, size_t numDependencies) {
  return enter<Needs::context>(OPENCUDART_CALL(graph, from, to, numDependencies), [&](const Driver& cu) {
    return OPENCUDART_FORM(cu, GraphRemoveDependencies, 10000)(graph, from, to, numDependencies);
  });
}

cudaError_t cudaGraphAddNode(cudaGraphNode_t* pGraphNode, cudaGraph_t graph,
                             const cudaGraphNode_t* pDependencies, size_t numDependencies,
                             cudaGraphNodeParams* nodeParams) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{pGraphNode}, graph, pDependencies, numDependencies,
                                               Out{nodeParams}, adds_node(nodeParams)),
                               OPENCUDART_NOT_NULL(nodeParams), [&](const Driver& cu) {
                                 return add_node(cu, nodeParams, [&](CUgraphNodeParams* node) {
                                   return OPENCUDART_FORM(cu, GraphAddNode, 12020)(
                                       pGraphNode, graph, pDependencies, numDependencies, node);
                                 });
                               });
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* captureStatus_out,
                                     unsigned long long* id_out) {
  return enter<Needs::context>(OPENCUDART_CALL(stream, Out{captureStatus_out}, Out{id_out}),
                               OPENCUDART_NOT_NULL(captureStatus_out), [&](const Driver& cu) {
                                 return OPENCUDART_FORM(cu, StreamGetCaptureInfo, 10010)(
                                     stream, as_driver(captureStatus_out), as_driver(id_out));
                               });
}
OPENCUDART_PER_THREAD(cudaStreamGetCaptureInfo, _ptsz, 3)

cudaError_t cudaStreamGetCaptureInfo_v2(cudaStream_t stream, cudaStreamCaptureStatus* captureStatus_out,
                                        unsigned long long* id_out, cudaGraph_t* graph_out,
                                        const cudaGraphNode_t** dependencies_out,
                                        size_t* numDependencies_out) {
  return enter<Needs::context>(OPENCUDART_CALL(stream, Out{captureStatus_out}, Out{id_out}, Out{graph_out},
                                               Out{dependencies_out}, Out{numDependencies_out}),
                               OPENCUDART_NOT_NULL(captureStatus_out), [&](const Driver& cu) {
                                 return OPENCUDART_FORM(cu, StreamGetCaptureInfo, 11030)(
                                     stream, as_driver(captureStatus_out), as_driver(id_out), graph_out,
                                     dependencies_out, numDependencies_out);
                               });
}
OPENCUDART_PER_THREAD(cudaStreamGetCaptureInfo_v2, _ptsz, 6)

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* dependencies,
                                                size_t numDependencies, unsigned flags) {
  return enter<Needs::context>(OPENCUDART_CALL(stream, Elements{dependencies}, numDependencies,
                                               Flags{flags, capture_dependency_flags}),
                               [&](const Driver& cu) {
                                 return OPENCUDART_FORM(cu, StreamUpdateCaptureDependencies, 11030)(
                                     stream, dependencies, numDependencies, flags);
                               });
}
OPENCUDART_PER_THREAD(cudaStreamUpdateCaptureDependencies, _ptsz, 4)
