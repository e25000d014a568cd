// Graph management: copy nodes. Four ways to describe a copy meet three things to do with one.
#include "runtime/api/gate.hpp"
#include "runtime/memory/transfers.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

namespace {

using Copy = Result<CUDA_MEMCPY3D>;

Copy to_symbol(const Driver& cu, const void* symbol, const void* src, size_t count, size_t offset,
               cudaMemcpyKind kind) {
  const auto dst = symbol_as_destination(cu, symbol, count, offset, kind);
  return dst ? describe_copy(*dst, src, count, kind) : dst.status();
}

Copy from_symbol(const Driver& cu, void* dst, const void* symbol, size_t count, size_t offset,
                 cudaMemcpyKind kind) {
  const auto src = symbol_as_source(cu, symbol, count, offset, kind);
  return src ? describe_copy(dst, *src, count, kind) : src.status();
}

Status add(const Driver& cu, cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
           size_t count, const Copy& copy) {
  if (!copy) return copy.status();
  return current_context(cu).then(
      [&](CUcontext context) { return cu.GraphAddMemcpyNode(node, graph, after, count, &*copy, context); });
}

Status set(const Driver& cu, cudaGraphNode_t node, const Copy& copy) {
  return copy ? cu.GraphMemcpyNodeSetParams(node, &*copy) : copy.status();
}

Status update(const Driver& cu, cudaGraphExec_t executable, cudaGraphNode_t node, const Copy& copy) {
  if (!copy) return copy.status();
  return current_context(cu).then(
      [&](CUcontext context) { return cu.GraphExecMemcpyNodeSetParams(executable, node, &*copy, context); });
}

}  // namespace

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* pGraphNode, cudaGraph_t graph,
                                   const cudaGraphNode_t* pDependencies, size_t numDependencies,
                                   const cudaMemcpy3DParms* pCopyParams) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{pGraphNode}, graph, pDependencies, numDependencies, pCopyParams),
      OPENCUDART_NOT_NULL(pCopyParams), [&](const Driver& cu) {
        return add(cu, pGraphNode, graph, pDependencies, numDependencies, to_driver(cu, *pCopyParams));
      });
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* pGraphNode, cudaGraph_t graph,
                                     const cudaGraphNode_t* pDependencies, size_t numDependencies, void* dst,
                                     const void* src, size_t count, cudaMemcpyKind kind) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{pGraphNode}, graph, pDependencies, numDependencies, dst, src, count, kind),
      [&](const Driver& cu) {
        return add(cu, pGraphNode, graph, pDependencies, numDependencies,
                   describe_copy(dst, src, count, kind));
      });
}

cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t* pGraphNode, cudaGraph_t graph,
                                           const cudaGraphNode_t* pDependencies, size_t numDependencies,
                                           const void* symbol, const void* src, size_t count, size_t offset,
                                           cudaMemcpyKind kind) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{pGraphNode}, graph, pDependencies, numDependencies, symbol,
                                               src, count, offset, kind),
                               [&](const Driver& cu) {
                                 return add(cu, pGraphNode, graph, pDependencies, numDependencies,
                                            to_symbol(cu, symbol, src, count, offset, kind));
                               });
}

cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t* pGraphNode, cudaGraph_t graph,
                                             const cudaGraphNode_t* pDependencies, size_t numDependencies,
                                             void* dst, const void* symbol, size_t count, size_t offset,
                                             cudaMemcpyKind kind) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{pGraphNode}, graph, pDependencies, numDependencies, dst,
                                               symbol, count, offset, kind),
                               [&](const Driver& cu) {
                                 return add(cu, pGraphNode, graph, pDependencies, numDependencies,
                                            from_symbol(cu, dst, symbol, count, offset, kind));
                               });
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms* pNodeParams) {
  return enter<Needs::context>(
      OPENCUDART_CALL(node, Out{pNodeParams}), OPENCUDART_NOT_NULL(pNodeParams),
      [&](const Driver& cu) -> Status {
        return Copy::from([&](auto* copy) { return cu.GraphMemcpyNodeGetParams(node, copy); })
            .then([&](const auto& copy) { return to_runtime(cu, copy).store(pNodeParams); });
      });
}

cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node, const cudaMemcpy3DParms* pNodeParams) {
  return enter<Needs::context>(OPENCUDART_CALL(node, pNodeParams), OPENCUDART_NOT_NULL(pNodeParams),
                               [&](const Driver& cu) { return set(cu, node, to_driver(cu, *pNodeParams)); });
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void* dst, const void* src, size_t count,
                                           cudaMemcpyKind kind) {
  return enter<Needs::context>(OPENCUDART_CALL(node, dst, src, count, kind), [&](const Driver& cu) {
    return set(cu, node, describe_copy(dst, src, count, kind));
  });
}

cudaError_t cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t node, const void* symbol, const void* src,
                                                 size_t count, size_t offset, cudaMemcpyKind kind) {
  return enter<Needs::context>(
      OPENCUDART_CALL(node, symbol, src, count, offset, kind),
      [&](const Driver& cu) { return set(cu, node, to_symbol(cu, symbol, src, count, offset, kind)); });
}

cudaError_t cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t node, void* dst, const void* symbol,
                                                   size_t count, size_t offset, cudaMemcpyKind kind) {
  return enter<Needs::context>(
      OPENCUDART_CALL(node, dst, symbol, count, offset, kind),
      [&](const Driver& cu) { return set(cu, node, from_symbol(cu, dst, symbol, count, offset, kind)); });
}

cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t hGraphExec, cudaGraphNode_t node,
                                             const cudaMemcpy3DParms* pNodeParams) {
  return enter<Needs::context>(
      OPENCUDART_CALL(hGraphExec, node, pNodeParams), OPENCUDART_NOT_NULL(pNodeParams),
      [&](const Driver& cu) { return update(cu, hGraphExec, node, to_driver(cu, *pNodeParams)); });
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t hGraphExec, cudaGraphNode_t node, void* dst,
                                               const void* src, size_t count, cudaMemcpyKind kind) {
  return enter<Needs::context>(
      OPENCUDART_CALL(hGraphExec, node, dst, src, count, kind),
      [&](const Driver& cu) { return update(cu, hGraphExec, node, describe_copy(dst, src, count, kind)); });
}

cudaError_t cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t hGraphExec, cudaGraphNode_t node,
                                                     const void* symbol, const void* src, size_t count,
                                                     size_t offset, cudaMemcpyKind kind) {
  return enter<Needs::context>(
      OPENCUDART_CALL(hGraphExec, node, symbol, src, count, offset, kind), [&](const Driver& cu) {
        return update(cu, hGraphExec, node, to_symbol(cu, symbol, src, count, offset, kind));
      });
}

cudaError_t cudaGraphExecMemcpyNodeSetParamsFromSymbol(cudaGraphExec_t hGraphExec, cudaGraphNode_t node,
                                                       void* dst, const void* symbol, size_t count,
                                                       size_t offset, cudaMemcpyKind kind) {
  return enter<Needs::context>(
      OPENCUDART_CALL(hGraphExec, node, dst, symbol, count, offset, kind), [&](const Driver& cu) {
        return update(cu, hGraphExec, node, from_symbol(cu, dst, symbol, count, offset, kind));
      });
}
