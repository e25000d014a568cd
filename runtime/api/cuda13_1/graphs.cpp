// Graph management: ids, and conditions in a given context.
#include "runtime/api/gate.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

cudaError_t cudaGraphGetId(cudaGraph_t hGraph, unsigned* graphID) {
  return enter<Needs::driver>(OPENCUDART_CALL(hGraph, Out{graphID}),
                              [&](const Driver& cu) { return cu.GraphGetId(hGraph, graphID); });
}

cudaError_t cudaGraphExecGetId(cudaGraphExec_t hGraphExec, unsigned* graphID) {
  return enter<Needs::driver>(OPENCUDART_CALL(hGraphExec, Out{graphID}),
                              [&](const Driver& cu) { return cu.GraphExecGetId(hGraphExec, graphID); });
}

cudaError_t cudaGraphNodeGetContainingGraph(cudaGraphNode_t hNode, cudaGraph_t* phGraph) {
  return enter<Needs::driver>(OPENCUDART_CALL(hNode, Out{phGraph}), [&](const Driver& cu) {
    return cu.GraphNodeGetContainingGraph(hNode, phGraph);
  });
}

cudaError_t cudaGraphNodeGetLocalId(cudaGraphNode_t hNode, unsigned* nodeId) {
  return enter<Needs::driver>(OPENCUDART_CALL(hNode, Out{nodeId}),
                              [&](const Driver& cu) { return cu.GraphNodeGetLocalId(hNode, nodeId); });
}

cudaError_t cudaGraphNodeGetToolsId(cudaGraphNode_t hNode, unsigned long long* toolsNodeId) {
  return enter<Needs::driver>(OPENCUDART_CALL(hNode, Out{toolsNodeId}),
                              [&](const Driver& cu) { return cu.GraphNodeGetToolsId(hNode, toolsNodeId); });
}

cudaError_t cudaGraphConditionalHandleCreate_v2(cudaGraphConditionalHandle* pHandle_out, cudaGraph_t graph,
                                                cudaExecutionContext_t ctx, unsigned defaultLaunchValue,
                                                unsigned flags) {
  return enter<Needs::driver>(
      OPENCUDART_CALL(Out{pHandle_out}, graph, ctx, defaultLaunchValue, Flags{flags, conditional_flags},
                      FailsWith{cudaErrorMemoryAllocation}),
      [&](const Driver& cu) {
        const auto context = ctx != nullptr ? as_driver(ctx) : current_context(cu);
        return context.then([&](CUcontext it) {
          return cu.GraphConditionalHandleCreate(as_driver(pHandle_out), graph, it, defaultLaunchValue,
                                                 flags);
        });
      });
}
