// The nodes of the manual's Graph Management. The calls for one type of node wrap the three for any type.
#include <bit>

#include "cpu_driver/api/gate.hpp"
#include "cpu_driver/graphs/executable_graph.hpp"
#include "cpu_driver/graphs/node_planning.hpp"

using namespace opencudart::cpu;

namespace {

constexpr auto of_node = LaunchAttributes::Holder::node;

// The parameters of each type of node, in the general form. Null becomes a form that is refused.
constexpr auto no_type = static_cast<CUgraphNodeType>(15);

CUgraphNodeParams general(const CUDA_KERNEL_NODE_PARAMS* given) {
  if (given == nullptr) return {no_type};
  return {.type = CU_GRAPH_NODE_TYPE_KERNEL, .kernel = std::bit_cast<CUDA_KERNEL_NODE_PARAMS_v3>(*given)};
}

CUgraphNodeParams general(const CUDA_MEMCPY3D* given, CUcontext context) {
  if (given == nullptr) return {no_type};
  return {.type = CU_GRAPH_NODE_TYPE_MEMCPY, .memcpy = {.copyCtx = context, .copyParams = *given}};
}

CUgraphNodeParams general(const CUDA_MEMSET_NODE_PARAMS* given, CUcontext context) {
  if (given == nullptr) return {no_type};
  const auto& [address, pitch, value, element, width, height] = *given;
  return {.type = CU_GRAPH_NODE_TYPE_MEMSET,
          .memset = {address, pitch, value, element, width, height, context}};
}

CUgraphNodeParams general(const CUDA_HOST_NODE_PARAMS* given) {
  if (given == nullptr) return {no_type};
  CUgraphNodeParams node{.type = CU_GRAPH_NODE_TYPE_HOST};  // The bytes after the function must be zero too.
  node.host = {given->fn, given->userData};
  return node;
}

CUgraphNodeParams general(const CUDA_BATCH_MEM_OP_NODE_PARAMS* given) {
  if (given == nullptr) return {no_type};
  return {.type = CU_GRAPH_NODE_TYPE_BATCH_MEM_OP,
          .memOp = std::bit_cast<CUDA_BATCH_MEM_OP_NODE_PARAMS_v2>(*given)};
}

CUgraphNodeParams child_node(CUgraph graph) { return {.type = CU_GRAPH_NODE_TYPE_GRAPH, .graph = {graph}}; }
CUgraphNodeParams record_node(CUevent event) {
  return {.type = CU_GRAPH_NODE_TYPE_EVENT_RECORD, .eventRecord = {event}};
}
CUgraphNodeParams wait_node(CUevent event) {
  return {.type = CU_GRAPH_NODE_TYPE_WAIT_EVENT, .eventWait = {event}};
}

CUresult add(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
             CUgraphNodeParams parameters) {
  return cuGraphAddNode(node, graph, after, nullptr, count, &parameters);
}

CUresult set(CUgraphNode node, CUgraphNodeParams parameters) {
  return cuGraphNodeSetParams(node, &parameters);
}

CUresult set(CUgraphExec executable, CUgraphNode node, CUgraphNodeParams parameters) {
  return cuGraphExecNodeSetParams(executable, node, &parameters);
}

ContextPtr context_of(const CUgraphNodeParams& given) {
  switch (given.type) {
    case CU_GRAPH_NODE_TYPE_MEMCPY: return try_context(given.memcpy.copyCtx);
    case CU_GRAPH_NODE_TYPE_MEMSET: return try_context(given.memset.ctx);
    case CU_GRAPH_NODE_TYPE_KERNEL:
      if (const auto function = try_lookup<Function>(given.kernel.func)) return function->context;
      return try_context(given.kernel.ctx != nullptr ? given.kernel.ctx : current_handle());
    default: return nullptr;
  }
}

// A fault in the context of a copy, a set or a kernel is reported before anything else that is wrong with a
// new node.
void require_usable_context_of(const CUgraphNodeParams& given) {
  if (const ContextPtr context = context_of(given)) require_usable(*context);
}

// Likewise in the calls that change only copies, or only sets, in an executable graph.
CUresult set_transfer(CUgraphExec executable, CUgraphNode node, const CUgraphNodeParams& parameters) {
  const CUresult usable = enter([&] { require_usable_context_of(parameters); });
  return usable != CUDA_SUCCESS ? usable : set(executable, node, parameters);
}

template <typename Kind>
Kind& operation_of(CUgraphNode node) {
  return lookup<Node>(node)->as<Kind>();
}

}  // namespace

CUresult cuGraphAddNode(CUgraphNode* handle, CUgraph into, const CUgraphNode* after,
                        const CUgraphEdgeData* edges, size_t count, CUgraphNodeParams* parameters) {
  return enter([&] {
    CUgraphNode& result = required(handle);
    require_usable_context_of(required(parameters));
    Graph& graph = *lookup<Graph>(into);
    const Dependencies frontier = frontier_in(graph, after, edges, count);
    auto [operation, context] = plan_new_node(graph, *parameters);
    Node& node = add_node(graph, std::move(operation), std::move(context), frontier);
    if (const auto* allocation = std::get_if<MemoryAllocation>(&node.operation))
      parameters->alloc.dptr = allocation->memory->address();
    if (auto* conditional = std::get_if<Conditional>(&node.operation)) {
      condition_for(graph, conditional->condition).has_node = true;
      parameters->conditional.phGraph_out = conditional->body_handles.data();
    }
    result = node.handle;
  });
}

CUresult cuGraphNodeSetParams(CUgraphNode handle, CUgraphNodeParams* parameters) {
  return enter([&] {
    Node& node = *lookup<Node>(handle);
    auto [operation, context] = plan_change(node, required(parameters));
    replace_operation(node, std::move(operation));
    node.context = std::move(context);
  });
}

CUresult cuGraphExecNodeSetParams(CUgraphExec handle, CUgraphNode node, CUgraphNodeParams* parameters) {
  return enter([&] {
    const auto executable = lookup<ExecutableGraph>(handle);
    // There is nothing to change in an empty node, so it may even be newer than the executable graph.
    if (lookup<Node>(node)->type() == CU_GRAPH_NODE_TYPE_EMPTY) {
      plan_change(*lookup<Node>(node), required(parameters));
      return;
    }
    Node& clone = executable->twin_to_change(node);
    auto [operation, context] = plan_change(clone, required(parameters));
    update_node(*executable, clone, std::move(operation), context);
  });
}

CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                              const CUDA_KERNEL_NODE_PARAMS* parameters) {
  return add(node, graph, after, count, general(parameters));
}

CUresult cuGraphKernelNodeSetParams(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS* parameters) {
  return set(node, general(parameters));
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                        const CUDA_KERNEL_NODE_PARAMS* parameters) {
  return set(executable, node, general(parameters));
}

CUresult cuGraphKernelNodeGetParams(CUgraphNode handle, CUDA_KERNEL_NODE_PARAMS* parameters) {
  return enter([&] {
    auto& [function, grid, block, shared_bytes, attributes, arguments, cluster] =
        operation_of<KernelCall>(handle);
    std::vector<void*>& pointers = lookup<Node>(handle)->argument_pointers;
    pointers.clear();
    for (const KernelParameter& parameter : function->code.signature().parameters)
      pointers.push_back(arguments.data() + parameter.offset);
    required(parameters) = {function->handle,
                            grid[0],
                            grid[1],
                            grid[2],
                            block[0],
                            block[1],
                            block[2],
                            shared_bytes,
                            pointers.data(),
                            nullptr,
                            function->kernel ? function->kernel->handle : nullptr,
                            function->context->handle};
  });
}

CUresult cuGraphKernelNodeGetAttribute(CUgraphNode node, CUkernelNodeAttrID id,
                                       CUkernelNodeAttrValue* value) {
  return enter([&] { required(value) = operation_of<KernelCall>(node).attributes.get(of_node, id); });
}

CUresult cuGraphKernelNodeSetAttribute(CUgraphNode node, CUkernelNodeAttrID id,
                                       const CUkernelNodeAttrValue* value) {
  return enter([&] {
    KernelCall changed = operation_of<KernelCall>(node);
    require_usable(*changed.function->context);
    changed.attributes.set(of_node, id, required(value));
    check_shape(changed);
    operation_of<KernelCall>(node) = std::move(changed);
  });
}

CUresult cuGraphKernelNodeCopyAttributes(CUgraphNode to, CUgraphNode from) {
  return enter([&] {
    KernelCall changed = operation_of<KernelCall>(to);
    const KernelCall& source = operation_of<KernelCall>(from);
    const ContextPtr& context = changed.function->context;
    require(context == source.function->context && !context->fault_reported,
            "the nodes do not share a sound context");
    changed.attributes = source.attributes;
    check_shape(changed);
    operation_of<KernelCall>(to) = std::move(changed);
  });
}

CUresult cuGraphAddMemcpyNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                              const CUDA_MEMCPY3D* copy, CUcontext context) {
  return add(node, graph, after, count, general(copy, context));
}

CUresult cuGraphMemcpyNodeSetParams(CUgraphNode node, const CUDA_MEMCPY3D* copy) {
  return set(node, general(copy, nullptr));
}

CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec executable, CUgraphNode node, const CUDA_MEMCPY3D* copy,
                                        CUcontext context) {
  return set_transfer(executable, node, general(copy, context));
}

CUresult cuGraphMemcpyNodeGetParams(CUgraphNode node, CUDA_MEMCPY3D* copy) {
  return enter([&] { required(copy) = operation_of<Copy>(node).description; });
}

CUresult cuGraphAddMemsetNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                              const CUDA_MEMSET_NODE_PARAMS* fill, CUcontext context) {
  return add(node, graph, after, count, general(fill, context));
}

CUresult cuGraphMemsetNodeSetParams(CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS* fill) {
  return set(node, general(fill, nullptr));
}

CUresult cuGraphExecMemsetNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                        const CUDA_MEMSET_NODE_PARAMS* fill, CUcontext context) {
  return set_transfer(executable, node, general(fill, context));
}

CUresult cuGraphMemsetNodeGetParams(CUgraphNode node, CUDA_MEMSET_NODE_PARAMS* fill) {
  return enter([&] { required(fill) = operation_of<Fill>(node).description; });
}

CUresult cuGraphAddHostNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                            const CUDA_HOST_NODE_PARAMS* call) {
  return add(node, graph, after, count, general(call));
}

CUresult cuGraphHostNodeSetParams(CUgraphNode node, const CUDA_HOST_NODE_PARAMS* call) {
  return set(node, general(call));
}

CUresult cuGraphExecHostNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                      const CUDA_HOST_NODE_PARAMS* call) {
  return set(executable, node, general(call));
}

CUresult cuGraphHostNodeGetParams(CUgraphNode node, CUDA_HOST_NODE_PARAMS* call) {
  return enter(
      [&] { required(call) = {operation_of<HostCall>(node).function, operation_of<HostCall>(node).data}; });
}

CUresult cuGraphAddChildGraphNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                                  CUgraph child) {
  return add(node, graph, after, count, child_node(child));
}

CUresult cuGraphExecChildGraphNodeSetParams(CUgraphExec executable, CUgraphNode node, CUgraph child) {
  return set(executable, node, child_node(child));
}

CUresult cuGraphChildGraphNodeGetGraph(CUgraphNode node, CUgraph* graph) {
  return enter([&] { required(graph) = operation_of<ChildGraph>(node).graph->handle; });
}

CUresult cuGraphAddEmptyNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count) {
  return add(node, graph, after, count, {CU_GRAPH_NODE_TYPE_EMPTY});
}

CUresult cuGraphAddEventRecordNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                                   CUevent event) {
  return add(node, graph, after, count, record_node(event));
}

CUresult cuGraphEventRecordNodeSetEvent(CUgraphNode node, CUevent event) {
  return set(node, record_node(event));
}

CUresult cuGraphExecEventRecordNodeSetEvent(CUgraphExec executable, CUgraphNode node, CUevent event) {
  return set(executable, node, record_node(event));
}

CUresult cuGraphEventRecordNodeGetEvent(CUgraphNode node, CUevent* event) {
  return enter([&] { required(event) = operation_of<EventRecord>(node).event->handle; });
}

CUresult cuGraphAddEventWaitNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                                 CUevent event) {
  return add(node, graph, after, count, wait_node(event));
}

CUresult cuGraphEventWaitNodeSetEvent(CUgraphNode node, CUevent event) { return set(node, wait_node(event)); }

CUresult cuGraphExecEventWaitNodeSetEvent(CUgraphExec executable, CUgraphNode node, CUevent event) {
  return set(executable, node, wait_node(event));
}

CUresult cuGraphEventWaitNodeGetEvent(CUgraphNode node, CUevent* event) {
  return enter([&] { required(event) = operation_of<EventWait>(node).event->handle; });
}

CUresult cuGraphAddBatchMemOpNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                                  const CUDA_BATCH_MEM_OP_NODE_PARAMS* batch) {
  return add(node, graph, after, count, general(batch));
}

CUresult cuGraphBatchMemOpNodeSetParams(CUgraphNode node, const CUDA_BATCH_MEM_OP_NODE_PARAMS* batch) {
  return set(node, general(batch));
}

CUresult cuGraphExecBatchMemOpNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                            const CUDA_BATCH_MEM_OP_NODE_PARAMS* batch) {
  return set(executable, node, general(batch));
}

CUresult cuGraphBatchMemOpNodeGetParams(CUgraphNode node, CUDA_BATCH_MEM_OP_NODE_PARAMS* batch) {
  return enter([&] {
    auto& operations = operation_of<WordOperations>(node).descriptions;
    required(batch) = {lookup<Node>(node)->context->handle, static_cast<unsigned>(operations.size()),
                       operations.data(), 0};
  });
}

CUresult cuGraphAddMemAllocNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                                CUDA_MEM_ALLOC_NODE_PARAMS* request) {
  if (request == nullptr) return add(node, graph, after, count, {no_type});
  CUgraphNodeParams parameters{.type = CU_GRAPH_NODE_TYPE_MEM_ALLOC,
                               .alloc = std::bit_cast<CUDA_MEM_ALLOC_NODE_PARAMS_v2>(*request)};
  const CUresult result = cuGraphAddNode(node, graph, after, nullptr, count, &parameters);
  request->dptr = parameters.alloc.dptr;
  return result;
}

CUresult cuGraphMemAllocNodeGetParams(CUgraphNode node, CUDA_MEM_ALLOC_NODE_PARAMS* request) {
  return enter([&] { required(request) = operation_of<MemoryAllocation>(node).memory->description(); });
}

CUresult cuGraphAddMemFreeNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                               CUdeviceptr address) {
  return add(node, graph, after, count, {.type = CU_GRAPH_NODE_TYPE_MEM_FREE, .free = {address}});
}

CUresult cuGraphMemFreeNodeGetParams(CUgraphNode node, CUdeviceptr* address) {
  return enter([&] { required(address) = operation_of<MemoryFree>(node).memory->address(); });
}
