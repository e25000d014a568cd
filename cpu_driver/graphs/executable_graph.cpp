// Instantiating graphs.
#include "cpu_driver/graphs/executable_graph.hpp"

#include <algorithm>
#include <set>

namespace opencudart::cpu {
namespace {

bool may_be_in_conditional_body(const Node& node) {
  constexpr CUgraphNodeType allowed[] = {CU_GRAPH_NODE_TYPE_KERNEL, CU_GRAPH_NODE_TYPE_MEMCPY,
                                         CU_GRAPH_NODE_TYPE_MEMSET, CU_GRAPH_NODE_TYPE_EMPTY,
                                         CU_GRAPH_NODE_TYPE_GRAPH,  CU_GRAPH_NODE_TYPE_CONDITIONAL};
  return std::ranges::count(allowed, node.type()) != 0;
}

const Node* node_behind_cycle(const Graph& graph) {
  const std::vector<Node*> order = dependency_order(graph);
  const std::set<const Node*> reached{order.begin(), order.end()};
  const auto stuck =
      std::ranges::find_if(graph.nodes, [&](const auto& node) { return !reached.contains(node.get()); });
  return stuck == graph.nodes.end() ? nullptr : stuck->get();
}

void check_structure(const Graph& graph, CUDA_GRAPH_INSTANTIATE_PARAMS& outcome) {
  const auto fail = [&](CUgraphInstantiateResult why, CUgraphNode node, CUresult code, const char* reason) {
    outcome.result_out = why;
    outcome.hErrNode_out = node;
    refuse(code, "{}", reason);
  };
  for_each_graph(graph, [&](const Graph& part) {
    if (const Node* stuck = node_behind_cycle(part)) {
      fail(CUDA_GRAPH_INSTANTIATE_INVALID_STRUCTURE, stuck->handle, CUDA_ERROR_INVALID_VALUE,
           "the graph has a cycle");
    }
    for (const auto& [handle, condition] : part.conditions) {
      if (condition.has_node) continue;
      fail(CUDA_GRAPH_INSTANTIATE_CONDITIONAL_HANDLE_UNUSED, nullptr, CUDA_ERROR_INVALID_VALUE,
           "a conditional handle has no node");
    }
    if (part.parent == nullptr || part.parent->type() != CU_GRAPH_NODE_TYPE_CONDITIONAL) return;
    for_each_node(part, [&](const Node& node) {
      if (may_be_in_conditional_body(node)) return;
      fail(CUDA_GRAPH_INSTANTIATE_NODE_OPERATION_NOT_SUPPORTED, node.handle, CUDA_ERROR_NOT_SUPPORTED,
           "a conditional body has a node of a type that it may not have");
    });
  });
}

// A capture takes a set at any address. One that only starts in an allocation goes on, and faults when it
// runs.
void check_captured_fill(const Node& node) {
  const auto* fill = std::get_if<Fill>(&node.operation);
  if (fill == nullptr || fill->to.bytes != nullptr) return;
  require(find_memory(fill->description.dst).has_value(), "a set at {:#x} is in no allocation",
          fill->description.dst);
}

// NVIDIA's driver sets this flag when it instantiates a kernel node, and the program can read it.
void keep_local_memory(const Node& node) {
  if (node.type() == CU_GRAPH_NODE_TYPE_KERNEL) node.context->flags |= CU_CTX_LMEM_RESIZE_TO_MAX;
}

// In an order in which they can run. A conditional node's bodies have none.
void list_event_and_memory_nodes(const Graph& graph, std::vector<const Node*>& found) {
  constexpr CUgraphNodeType wanted[] = {CU_GRAPH_NODE_TYPE_WAIT_EVENT, CU_GRAPH_NODE_TYPE_EVENT_RECORD,
                                        CU_GRAPH_NODE_TYPE_MEM_ALLOC, CU_GRAPH_NODE_TYPE_MEM_FREE};
  for (const Node* node : dependency_order(graph)) {
    if (std::ranges::count(wanted, node->type()) != 0) found.push_back(node);
    if (const auto* child = std::get_if<ChildGraph>(&node->operation))
      list_event_and_memory_nodes(*child->graph, found);
  }
}

// Every node, with those of the graphs below. A copy of the graph lists its own in the same order.
std::vector<Node*> all_nodes(const Graph& graph) {
  std::vector<Node*> nodes;
  for_each_node(graph, [&](Node& node) { nodes.push_back(&node); });
  return nodes;
}

void take_copy(ExecutableGraph& executable, const Graph& graph) {
  GraphPtr copy = copy_graph(graph);
  std::vector<const Node*> event_and_memory_nodes;
  list_event_and_memory_nodes(*copy, event_and_memory_nodes);
  executable.clones = all_nodes(*copy);
  executable.event_and_memory_nodes = std::move(event_and_memory_nodes);
  executable.graph = std::move(copy);
}

std::size_t position_of(CUgraphNode node, const ExecutableGraph& executable) {
  const auto position = executable.positions.find(lookup<Node>(node)->handle);
  require(position != executable.positions.end(), "the node was not in the graph when it was instantiated");
  return position->second;
}

}  // namespace

void ConditionValues::declare(CUgraphConditionalHandle condition, std::optional<unsigned> value) {
  const std::scoped_lock lock{mutex_};
  unsigned& kept = values_[condition];
  kept = value.value_or(kept);
}

bool ConditionValues::set(CUgraphConditionalHandle condition, unsigned value) {
  const std::scoped_lock lock{mutex_};
  const auto entry = values_.find(condition);
  if (entry != values_.end()) entry->second = value;
  return entry != values_.end();
}

unsigned ConditionValues::get(CUgraphConditionalHandle condition) {
  const std::scoped_lock lock{mutex_};
  return values_[condition];
}

const Node& ExecutableGraph::clone_of(CUgraphNode node) const { return *clones[position_of(node, *this)]; }

Node& ExecutableGraph::twin_to_change(CUgraphNode node) {
  const std::size_t position = position_of(node, *this);
  unshare();
  return *clones[position];
}

void ExecutableGraph::unshare() {
  if (is_done(last_launch) || nodes_copied != 0) return;
  take_copy(*this, *graph);
  nodes_copied = clones.size();
}

CUgraphExec instantiate(Graph& graph, CUDA_GRAPH_INSTANTIATE_PARAMS& outcome) {
  require(graph.parent == nullptr || !is_single_instance(graph), CUDA_ERROR_NOT_SUPPORTED,
          "the graph belongs to a node");
  require(graph.executable.expired() || !is_single_instance(graph), CUDA_ERROR_NOT_SUPPORTED,
          "a graph with memory or conditional nodes can have one executable graph at a time");
  check_structure(graph, outcome);
  for_each_node(graph, check_captured_fill);
  for_each_node(graph, keep_local_memory);
  const auto executable = std::make_shared<ExecutableGraph>();
  take_copy(*executable, graph);
  executable->flags = outcome.flags & ~cuuint64_t{CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD};
  for_each_node(graph, [&](const Node& node) {
    executable->positions.emplace(node.handle, executable->positions.size());
    if (const auto* call = std::get_if<KernelCall>(&node.operation)) fix_limits_for(*call);
  });
  graph.executable = executable;
  return publish(executable);
}

}  // namespace opencudart::cpu
