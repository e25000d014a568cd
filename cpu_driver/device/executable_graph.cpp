// Instantiating graphs and launching them.
#include "cpu_driver/device/executable_graph.hpp"

#include <algorithm>
#include <set>

namespace opencudart::cpu {
namespace {

void for_each_graph(const Graph& graph, const std::function<void(const Graph&)>& visit) {
  visit(graph);
  for_each_node(graph, [&](const Node& node) {
    for (const GraphPtr& subgraph : node.subgraphs()) visit(*subgraph);
  });
}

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

// Refuses a launch that would allocate what is allocated, or free what is not.
void check_launch(const ExecutableGraph& executable) {
  std::set<const GraphMemory*> allocated_here;
  for_each_node(*executable.graph, [&](const Node& node) {
    require(!node.context || !node.context->destroyed, "a node's context has been destroyed");
    const auto* allocation = std::get_if<MemoryAllocation>(&node.operation);
    if (allocation == nullptr) return;
    require(!allocation->memory->is_allocated() ||
                (executable.flags & CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH) != 0,
            "{:#x} is still allocated from an earlier launch", allocation->memory->address());
    allocated_here.insert(allocation->memory.get());
  });
  for_each_node(*executable.graph, [&](const Node& node) {
    const auto* release = std::get_if<MemoryFree>(&node.operation);
    if (release == nullptr) return;
    require(release->memory->is_allocated() || allocated_here.contains(release->memory.get()),
            "the graph frees {:#x}, which is not allocated", release->memory->address());
  });
}

// Turns graphs into tasks, for one launch.
struct Expansion {
  ContextPtr context;  // The stream's.
  std::shared_ptr<ConditionValues> conditions;

  // Returns the task that ends the graph.
  [[nodiscard]] TaskPtr submit_graph(const Graph& graph, const Tasks& after) const {
    std::unordered_map<const Node*, TaskPtr> tasks;
    Tasks ends = after;
    for (const Node* node : dependency_order(graph)) {
      Tasks inputs = node->inputs.empty() ? after : Tasks{};
      for (const Edge& edge : node->inputs) inputs.push_back(tasks[edge.node]);
      const TaskPtr& task = tasks[node] = submit_node(*node, std::move(inputs));
      if (node->outputs.empty()) ends.push_back(task);
    }
    // User objects must outlive the work, even if the executable graph does not.
    return submit(ends, {.settle = [references = graph.user_objects] {}});
  }

  [[nodiscard]] TaskPtr submit_node(const Node& node, Tasks after) const {
    if (!node.enabled) return submit(after);
    if (const auto* child = std::get_if<ChildGraph>(&node.operation))
      return submit_graph(*child->graph, after);
    if (const auto* conditional = std::get_if<Conditional>(&node.operation))
      return submit(after, job_of(*conditional, node.context));
    if (const auto* waiting = std::get_if<EventWait>(&node.operation)) after.push_back(waiting->event->point);
    const auto set_conditional = [values = conditions](std::uint64_t condition, std::uint32_t value) {
      return values->set(condition, value);
    };
    TaskPtr task =
        submit(after, job_for(node.operation, node.context ? node.context : context, set_conditional));
    if (const auto* recording = std::get_if<EventRecord>(&node.operation)) recording->event->mark(task);
    return task;
  }

  [[nodiscard]] Job job_of(Conditional conditional, const ContextPtr& owner) const {
    // The bodies are expanded later, so they need protecting from updates made meanwhile.
    for (GraphPtr& body : conditional.bodies) body = copy_graph(*body);
    return {.expand = [*this, conditional = std::move(conditional), owner,
                       has_run = false]() mutable -> Tasks {
      if (owner->halted || (has_run && conditional.type != CU_GRAPH_COND_TYPE_WHILE)) return {};
      has_run = true;
      const unsigned value = conditions->get(conditional.condition);
      const std::size_t chosen = conditional.type == CU_GRAPH_COND_TYPE_SWITCH ? value : (value != 0 ? 0 : 1);
      if (chosen >= conditional.bodies.size()) return {};
      return {submit_graph(*conditional.bodies[chosen], {})};
    }};
  }
};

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

Node& ExecutableGraph::twin_of(CUgraphNode node) const {
  const auto twin = twins.find(lookup<Node>(node)->handle);
  require(twin != twins.end(), "the node was not in the graph when it was instantiated");
  return *twin->second;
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
  executable->graph = copy_graph(graph);
  executable->flags = outcome.flags & ~cuuint64_t{CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD};
  for_each_node(*executable->graph, [&](Node& twin) { executable->twins[twin.original] = &twin; });
  graph.executable = executable;
  return publish(executable);
}

void launch_graph(ExecutableGraph& executable, Stream& stream) {
  check_launch(executable);
  std::vector<std::pair<CUgraphConditionalHandle, std::optional<unsigned>>> initial;
  for_each_graph(*executable.graph, [&](const Graph& part) {
    for (const auto& [handle, condition] : part.conditions)
      initial.emplace_back(handle, condition.value_at_launch);
  });
  const auto set_conditions = [initial = std::move(initial), values = executable.conditions] {
    for (const auto& [handle, value] : initial) values->declare(handle, value);
  };
  const TaskPtr start = enqueue(stream, {.settle = set_conditions}, {executable.last_launch});
  const Expansion expansion{stream.context, executable.conditions};
  executable.last_launch = enqueue(stream, {}, {expansion.submit_graph(*executable.graph, {start})});
}

}  // namespace opencudart::cpu
