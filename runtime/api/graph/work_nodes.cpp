// Graph management: nodes that run code, and the calls that serve nodes of any type.
#include "runtime/api/gate.hpp"
#include "runtime/api/other_forms.hpp"
#include "runtime/convert/launches.hpp"
#include "runtime/core/release.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

namespace {

// From CUDA 13.4 more kinds of node may name their context, which only the driver's newer forms read.
#if CUDART_VERSION >= 13040
bool needs_newer_form(const CUgraphNodeParams& node) {
  if (process().driver.version < 13040) return false;  // Its own form refuses a context there.
  switch (node.type) {
    case CU_GRAPH_NODE_TYPE_HOST: return node.host.ctx != nullptr;
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD: return node.eventRecord.ctx != nullptr;
    case CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL: return node.extSemSignal.ctx != nullptr;
    case CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT: return node.extSemWait.ctx != nullptr;
    default: return node.type > CU_GRAPH_NODE_TYPE_CONDITIONAL;
  }
}
#define OPENCUDART_FORM_FOR(node, cu, name) \
  (needs_newer_form(node) ? OPENCUDART_FORM(cu, name, 13040) : (cu).name)
#else
#define OPENCUDART_FORM_FOR(node, cu, name) (cu).name
#endif

}  // namespace

cudaError_t OPENCUDART_NEWEST(cudaGraphAddNode, _v2)(cudaGraphNode_t* pGraphNode, cudaGraph_t graph,
                                                     const cudaGraphNode_t* pDependencies,
                                                     const cudaGraphEdgeData* dependencyData,
                                                     size_t numDependencies,
                                                     cudaGraphNodeParams* nodeParams) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{pGraphNode}, graph, pDependencies, dependencyData,
                                               numDependencies, Out{nodeParams}, adds_node(nodeParams)),
                               OPENCUDART_NOT_NULL(nodeParams), [&](const Driver& cu) {
                                 return add_node(cu, nodeParams, [&](CUgraphNodeParams* node) {
                                   return OPENCUDART_FORM_FOR(*node, cu, GraphAddNode)(
                                       pGraphNode, graph, pDependencies, as_driver(dependencyData),
                                       numDependencies, node);
                                 });
                               });
}

cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t node, cudaGraphNodeParams* nodeParams) {
  return enter<Needs::context>(OPENCUDART_CALL(node, In{nodeParams}), OPENCUDART_NOT_NULL(nodeParams),
                               [&](const Driver& cu) -> Status {
                                 return to_driver(cu, *nodeParams).then([&](auto params) {
                                   return OPENCUDART_FORM_FOR(params, cu, GraphNodeSetParams)(node, &params);
                                 });
                               });
}

cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t graphExec, cudaGraphNode_t node,
                                       cudaGraphNodeParams* nodeParams) {
  return enter<Needs::context>(OPENCUDART_CALL(graphExec, node, In{nodeParams}),
                               OPENCUDART_NOT_NULL(nodeParams), [&](const Driver& cu) -> Status {
                                 return to_driver(cu, *nodeParams).then([&](auto params) {
                                   return cu.GraphExecNodeSetParams(graphExec, node, &params);
                                 });
                               });
}

cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle* pHandle_out, cudaGraph_t graph,
                                             unsigned defaultLaunchValue, unsigned flags) {
  return enter<Needs::driver>(
      OPENCUDART_CALL(Out{pHandle_out}, graph, defaultLaunchValue, Flags{flags, conditional_flags},
                      FailsWith{cudaErrorMemoryAllocation}),
      [&](const Driver& cu) -> Status {
        return current_context(cu).then([&](CUcontext context) {
          return cu.GraphConditionalHandleCreate(as_driver(pHandle_out), graph, context, defaultLaunchValue,
                                                 flags);
        });
      });
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* pGraphNode, cudaGraph_t graph,
                                  const cudaGraphNode_t* pDependencies, size_t numDependencies) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{pGraphNode}, graph, pDependencies, numDependencies), [&](const Driver& cu) {
        return cu.GraphAddEmptyNode(pGraphNode, graph, pDependencies, numDependencies);
      });
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* pGraphNode, cudaGraph_t graph,
                                   const cudaGraphNode_t* pDependencies, size_t numDependencies,
                                   const cudaKernelNodeParams* pNodeParams) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{pGraphNode}, graph, pDependencies, numDependencies, pNodeParams),
      OPENCUDART_NOT_NULL(pNodeParams), [&](const Driver& cu) -> Status {
        return to_driver(cu, *pNodeParams).then([&](const auto& params) {
          return cu.GraphAddKernelNode(pGraphNode, graph, pDependencies, numDependencies, &params);
        });
      });
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* pNodeParams) {
  return enter<Needs::context>(
      OPENCUDART_CALL(node, Out{pNodeParams}), OPENCUDART_NOT_NULL(pNodeParams),
      [&](const Driver& cu) -> Status {
        return Result<CUDA_KERNEL_NODE_PARAMS>::from(
                   [&](auto* params) { return cu.GraphKernelNodeGetParams(node, params); })
            .then([&](const auto& params) { return to_runtime(cu, params).store(pNodeParams); });
      });
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* pNodeParams) {
  return enter<Needs::context>(OPENCUDART_CALL(node, pNodeParams), OPENCUDART_NOT_NULL(pNodeParams),
                               [&](const Driver& cu) -> Status {
                                 return to_driver(cu, *pNodeParams).then([&](const auto& params) {
                                   return cu.GraphKernelNodeSetParams(node, &params);
                                 });
                               });
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t hGraphExec, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* pNodeParams) {
  return enter<Needs::context>(OPENCUDART_CALL(hGraphExec, node, pNodeParams),
                               [&](const Driver& cu) -> Status {
                                 if (pNodeParams == nullptr) return null_argument("pNodeParams");
                                 return to_driver(cu, *pNodeParams).then([&](const auto& params) {
                                   return cu.GraphExecKernelNodeSetParams(hGraphExec, node, &params);
                                 });
                               });
}

cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t hNode, cudaLaunchAttributeID attr,
                                            cudaLaunchAttributeValue* value_out) {
  return enter<Needs::context>(OPENCUDART_CALL(hNode, attr, Out{value_out}), [&](const Driver& cu) -> Status {
    if (value_out == nullptr) return null_argument("value_out");
    return cu.GraphKernelNodeGetAttribute(hNode, as_driver(attr), as_driver(value_out));
  });
}

cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t hNode, cudaLaunchAttributeID attr,
                                            const cudaLaunchAttributeValue* value) {
  return enter<Needs::context>(
      OPENCUDART_CALL(hNode, attr, value), [&] { return check_node_attribute(attr); },
      [&](const Driver& cu) -> Status {
        if (value == nullptr) return null_argument("value");
        return cu.GraphKernelNodeSetAttribute(hNode, as_driver(attr), as_driver(value));
      });
}

cudaError_t cudaGraphKernelNodeCopyAttributes(cudaGraphNode_t hDst, cudaGraphNode_t hSrc) {
  return enter<Needs::context>(OPENCUDART_CALL(hDst, hSrc), [&](const Driver& cu) {
    return cu.GraphKernelNodeCopyAttributes(hDst, hSrc);
  });
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* pGraphNode, cudaGraph_t graph,
                                 const cudaGraphNode_t* pDependencies, size_t numDependencies,
                                 const cudaHostNodeParams* pNodeParams) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{pGraphNode}, graph, pDependencies, numDependencies, pNodeParams),
      OPENCUDART_NOT_NULL(pNodeParams), [&](const Driver& cu) {
        return cu.GraphAddHostNode(pGraphNode, graph, pDependencies, numDependencies, as_driver(pNodeParams));
      });
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, cudaHostNodeParams* pNodeParams) {
  return enter<Needs::context>(
      OPENCUDART_CALL(node, Out{pNodeParams}), OPENCUDART_NOT_NULL(pNodeParams),
      [&](const Driver& cu) { return cu.GraphHostNodeGetParams(node, as_driver(pNodeParams)); });
}

cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t node, const cudaHostNodeParams* pNodeParams) {
  return enter<Needs::context>(
      OPENCUDART_CALL(node, pNodeParams), OPENCUDART_NOT_NULL(pNodeParams),
      [&](const Driver& cu) { return cu.GraphHostNodeSetParams(node, as_driver(pNodeParams)); });
}

cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t hGraphExec, cudaGraphNode_t node,
                                           const cudaHostNodeParams* pNodeParams) {
  return enter<Needs::context>(OPENCUDART_CALL(hGraphExec, node, pNodeParams),
                               OPENCUDART_NOT_NULL(pNodeParams), [&](const Driver& cu) {
                                 return cu.GraphExecHostNodeSetParams(hGraphExec, node,
                                                                      as_driver(pNodeParams));
                               });
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* pGraphNode, cudaGraph_t graph,
                                       const cudaGraphNode_t* pDependencies, size_t numDependencies,
                                       cudaGraph_t childGraph) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{pGraphNode}, graph, pDependencies, numDependencies, childGraph),
      [&](const Driver& cu) {
        return cu.GraphAddChildGraphNode(pGraphNode, graph, pDependencies, numDependencies, childGraph);
      });
}

cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t* pGraph) {
  return enter<Needs::context>(OPENCUDART_CALL(node, Out{pGraph}), [&](const Driver& cu) {
    return cu.GraphChildGraphNodeGetGraph(node, pGraph);
  });
}

cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t hGraphExec, cudaGraphNode_t node,
                                                 cudaGraph_t childGraph) {
  return enter<Needs::context>(
      OPENCUDART_CALL(hGraphExec, node, childGraph), OPENCUDART_NOT_NULL(childGraph),
      [&](const Driver& cu) { return cu.GraphExecChildGraphNodeSetParams(hGraphExec, node, childGraph); });
}
