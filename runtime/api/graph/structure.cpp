// Graph management: graphs, their edges, and the objects that they keep alive.
#include "runtime/api/gate.hpp"
#include "runtime/core/release.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

cudaError_t cudaGraphCreate(cudaGraph_t* pGraph, unsigned flags) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{pGraph}, Flags{flags}, Acquires{Resource::graph, pGraph}),
                               [&](const Driver& cu) { return cu.GraphCreate(pGraph, flags); });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return enter<Needs::context>(OPENCUDART_CALL(graph, Releases{Resource::graph, graph}),
                               [&](const Driver& cu) { return cu.GraphDestroy(graph); });
}

cudaError_t cudaGraphClone(cudaGraph_t* pGraphClone, cudaGraph_t originalGraph) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{pGraphClone}, originalGraph, Acquires{Resource::graph, pGraphClone}),
      [&](const Driver& cu) { return cu.GraphClone(pGraphClone, originalGraph); });
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* pNode, cudaGraphNode_t originalNode,
                                     cudaGraph_t clonedGraph) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{pNode}, originalNode, clonedGraph), [&](const Driver& cu) {
    return cu.GraphNodeFindInClone(pNode, originalNode, clonedGraph);
  });
}

cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char* path, unsigned flags) {
  return enter<Needs::context>(OPENCUDART_CALL(graph, path, Flags{flags, dot_flags}), [&](const Driver& cu) {
    return cu.GraphDebugDotPrint(graph, path, flags | CU_GRAPH_DEBUG_DOT_FLAGS_RUNTIME_TYPES);
  });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* numNodes) {
  return enter<Needs::context>(OPENCUDART_CALL(graph, Elements{nodes}, Out{numNodes}),
                               [&](const Driver& cu) { return cu.GraphGetNodes(graph, nodes, numNodes); });
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* pRootNodes, size_t* pNumRootNodes) {
  return enter<Needs::context>(
      OPENCUDART_CALL(graph, Elements{pRootNodes}, Out{pNumRootNodes}),
      [&](const Driver& cu) { return cu.GraphGetRootNodes(graph, pRootNodes, pNumRootNodes); });
}

cudaError_t OPENCUDART_NEWEST(cudaGraphGetEdges, _v2)(cudaGraph_t graph, cudaGraphNode_t* from,
                                                      cudaGraphNode_t* to, cudaGraphEdgeData* edgeData,
                                                      size_t* numEdges) {
  return enter<Needs::context>(
      OPENCUDART_CALL(graph, Elements{from}, Elements{to}, Elements{edgeData}, Out{numEdges}),
      [&](const Driver& cu) { return cu.GraphGetEdges(graph, from, to, as_driver(edgeData), numEdges); });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* pType) {
  return enter<Needs::context>(OPENCUDART_CALL(node, Out{pType}), OPENCUDART_NOT_NULL(pType),
                               [&](const Driver& cu) { return cu.GraphNodeGetType(node, as_driver(pType)); });
}

cudaError_t OPENCUDART_NEWEST(cudaGraphNodeGetDependencies,
                              _v2)(cudaGraphNode_t node, cudaGraphNode_t* pDependencies,
                                   cudaGraphEdgeData* edgeData, size_t* pNumDependencies) {
  return enter<Needs::context>(
      OPENCUDART_CALL(node, Elements{pDependencies}, Elements{edgeData}, Out{pNumDependencies}),
      [&](const Driver& cu) {
        return cu.GraphNodeGetDependencies(node, pDependencies, as_driver(edgeData), pNumDependencies);
      });
}

cudaError_t OPENCUDART_NEWEST(cudaGraphNodeGetDependentNodes,
                              _v2)(cudaGraphNode_t node, cudaGraphNode_t* pDependentNodes,
                                   cudaGraphEdgeData* edgeData, size_t* pNumDependentNodes) {
  return enter<Needs::context>(
      OPENCUDART_CALL(node, Elements{pDependentNodes}, Elements{edgeData}, Out{pNumDependentNodes}),
      [&](const Driver& cu) {
        return cu.GraphNodeGetDependentNodes(node, pDependentNodes, as_driver(edgeData), pNumDependentNodes);
      });
}

cudaError_t OPENCUDART_NEWEST(cudaGraphAddDependencies,
                              _v2)(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                   const cudaGraphEdgeData* edgeData, size_t numDependencies) {
  return enter<Needs::context>(
      OPENCUDART_CALL(graph, from, to, edgeData, numDependencies), [&](const Driver& cu) {
        return cu.GraphAddDependencies(graph, from, to, as_driver(edgeData), numDependencies);
      });
}

cudaError_t OPENCUDART_NEWEST(cudaGraphRemoveDependencies,
                              _v2)(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                   const cudaGraphEdgeData* edgeData, size_t numDependencies) {
  return enter<Needs::context>(
      OPENCUDART_CALL(graph, from, to, edgeData, numDependencies), [&](const Driver& cu) {
        return cu.GraphRemoveDependencies(graph, from, to, as_driver(edgeData), numDependencies);
      });
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
  return enter<Needs::context>(OPENCUDART_CALL(node),
                               [&](const Driver& cu) { return cu.GraphDestroyNode(node); });
}

cudaError_t cudaUserObjectCreate(cudaUserObject_t* object_out, void* ptr, cudaHostFn_t destroy,
                                 unsigned initialRefcount, unsigned flags) {
  return enter<Needs::driver>(
      OPENCUDART_CALL(Out{object_out}, ptr, destroy, initialRefcount, Flags{flags, user_object_flags},
                      FailsWith{cudaErrorMemoryAllocation}),
      [&](const Driver& cu) {
        return cu.UserObjectCreate(object_out, ptr, destroy, initialRefcount, flags);
      });
}

cudaError_t cudaUserObjectRetain(cudaUserObject_t object, unsigned count) {
  return enter<Needs::driver>(OPENCUDART_CALL(object, count),
                              [&](const Driver& cu) { return cu.UserObjectRetain(object, count); });
}

cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned count) {
  return enter<Needs::driver>(OPENCUDART_CALL(object, count),
                              [&](const Driver& cu) { return cu.UserObjectRelease(object, count); });
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count,
                                      unsigned flags) {
  return enter<Needs::driver>(
      OPENCUDART_CALL(graph, object, count, Flags{flags, user_object_retain_flags}),
      [&](const Driver& cu) { return cu.GraphRetainUserObject(graph, object, count, flags); });
}

cudaError_t cudaGraphReleaseUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count) {
  return enter<Needs::driver>(OPENCUDART_CALL(graph, object, count), [&](const Driver& cu) {
    return cu.GraphReleaseUserObject(graph, object, count);
  });
}
