// Checks the parameters of each type of node.
#include "cpu_driver/graphs/node_planning.hpp"

#include <algorithm>

namespace opencudart::cpu {
namespace {

PlannedNode plan_kernel(const CUDA_KERNEL_NODE_PARAMS_v3& given, const Node* replaced) {
  CUfunction handle = given.func != nullptr ? given.func : reinterpret_cast<CUfunction>(given.kern);
  KernelCall call{function_or_kernel(handle, try_context(given.ctx)),
                  {given.gridDimX, given.gridDimY, given.gridDimZ},
                  {given.blockDimX, given.blockDimY, given.blockDimZ},
                  given.sharedMemBytes};
  if (replaced != nullptr) call.attributes = std::get<KernelCall>(replaced->operation).attributes;
  check_shape(call);
  call.parameters = pack_parameters(call.function->code.signature(), given.kernelParams, given.extra);
  ContextPtr context = call.function->context;
  return {std::move(call), std::move(context)};
}

PlannedNode plan_child(const CUDA_CHILD_GRAPH_NODE_PARAMS& given, const Graph& into) {
  const GraphPtr child = lookup<Graph>(given.graph);
  require(child.get() != &into, "a graph cannot hold itself");
  if (given.ownership == CU_GRAPH_CHILD_GRAPH_OWNERSHIP_CLONE) {
    require(!is_single_instance(*child), CUDA_ERROR_NOT_SUPPORTED,
            "a graph with memory or conditional nodes cannot be copied");
    return {ChildGraph{copy_graph(*child)}};
  }
  require(given.ownership == CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE, "no such ownership");
  require(child->parent == nullptr && child->captures == 0, "the graph is not the program's to give");
  for (const Node* above = into.parent; above != nullptr; above = above->graph->parent)
    require(above->graph != child.get(), "a graph cannot hold itself");
  return {ChildGraph{child}};
}

PlannedNode plan_conditional(const CUDA_CONDITIONAL_NODE_PARAMS& given, Graph& into) {
  constexpr unsigned most_bodies[] = {2, 1, 1U << 16};  // If, while, switch.
  require(static_cast<unsigned>(given.type) < std::size(most_bodies), "no such type of conditional node");
  require(given.size >= 1 && given.size <= most_bodies[given.type],
          "this conditional node cannot have {} bodies", given.size);
  const Condition& condition = condition_for(into, given.handle);
  require(!condition.has_node, "the conditional handle already has a node");
  require(condition.context == usable_context(given.ctx), "the conditional handle is for another context");
  Conditional conditional{given.handle, given.type};
  while (conditional.bodies.size() < given.size) {
    conditional.body_handles.push_back(conditional.bodies.emplace_back(std::make_shared<Graph>())->handle);
  }
  return {std::move(conditional), condition.context};
}

// `replaced` is null for a new node.
PlannedNode plan(const CUgraphNodeParams& given, Graph& graph, const Node* replaced) {
  require(std::ranges::count(given.reserved0, 0) == std::ssize(given.reserved0) && given.reserved2 == 0,
          "reserved fields are not zero");
  switch (given.type) {
    case CU_GRAPH_NODE_TYPE_KERNEL: return plan_kernel(given.kernel, replaced);
    case CU_GRAPH_NODE_TYPE_MEMCPY:
      require(given.memcpy.flags == 0 && given.memcpy.reserved == 0, "reserved fields are not zero");
      return {plan_copy(given.memcpy.copyParams), usable_context(given.memcpy.copyCtx)};
    case CU_GRAPH_NODE_TYPE_MEMSET: {
      const auto& [address, pitch, value, element, width, height, context] = given.memset;

      return {plan_fill({address, pitch, value, element, width, height}), usable_context(context)};
    }
    case CU_GRAPH_NODE_TYPE_HOST:
      require(given.host.fn != nullptr, "the function is null");
      require(static_cast<unsigned>(given.reserved1[2]) == 0, "a host node's syncMode came after CUDA 13.0");
      require(given.reserved1[3] == 0, "a host node's context came after CUDA 13.0");
      return {HostCall{given.host.fn, given.host.userData}};
    case CU_GRAPH_NODE_TYPE_GRAPH: return plan_child(given.graph, graph);
    case CU_GRAPH_NODE_TYPE_EMPTY:
      require(std::ranges::count(given.reserved1, 0) == std::ssize(given.reserved1),
              "reserved fields are not zero");
      return {Nothing{}};
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
      return {EventWait{lookup<Event>(given.eventWait.event, CUDA_ERROR_INVALID_VALUE)}};
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
      return {EventRecord{lookup<Event>(given.eventRecord.event, CUDA_ERROR_INVALID_VALUE)}};
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC: {
      const auto& [properties, access, access_count, size, address] = given.alloc;
      return {MemoryAllocation{GraphMemory::create({properties, access, access_count, size})}};
    }
    case CU_GRAPH_NODE_TYPE_MEM_FREE: return {MemoryFree{GraphMemory::at(given.free.dptr)}};
    case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP:
      require_flags(given.memOp.flags, 0);
      return {plan_word_operations(required(given.memOp.paramArray, given.memOp.count)),
              usable_context(given.memOp.ctx)};
    case CU_GRAPH_NODE_TYPE_CONDITIONAL: return plan_conditional(given.conditional, graph);
    case CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL:
    case CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT:
      refuse(CUDA_ERROR_NOT_SUPPORTED, "the CPU driver has no external semaphores");
    default: refuse(CUDA_ERROR_INVALID_VALUE, "no such node type");
  }
}

}  // namespace

PlannedNode plan_new_node(Graph& graph, const CUgraphNodeParams& given) {
  return plan(given, graph, nullptr);
}

PlannedNode plan_change(const Node& node, const CUgraphNodeParams& given) {
  require(given.type == node.type(), "the node is of another type");
  constexpr CUgraphNodeType fixed[] = {CU_GRAPH_NODE_TYPE_MEM_ALLOC, CU_GRAPH_NODE_TYPE_MEM_FREE,
                                       CU_GRAPH_NODE_TYPE_CONDITIONAL};
  require(std::ranges::count(fixed, node.type()) == 0, CUDA_ERROR_NOT_SUPPORTED,
          "a node of this type cannot be changed");
  return plan(given, *node.graph, &node);
}

Condition& condition_for(Graph& graph, CUgraphConditionalHandle handle) {
  for (Graph* scope = &graph; scope != nullptr;
       scope = scope->parent != nullptr ? scope->parent->graph : nullptr) {
    if (const auto entry = scope->conditions.find(handle); entry != scope->conditions.end())
      return entry->second;
  }
  refuse(CUDA_ERROR_INVALID_VALUE, "the conditional handle was not made for this graph");
}

}  // namespace opencudart::cpu
