// Launching an executable graph. A queued launch is one task, and makes its nodes' tasks when its turn comes.
#include <set>

#include <utility>
#include "cpu_driver/graphs/executable_graph.hpp"

namespace opencudart::cpu {
namespace {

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
  for (const Node* node : executable.event_and_memory_nodes) {
    const auto* release = std::get_if<MemoryFree>(&node->operation);
    if (release == nullptr) continue;
    require(release->memory->is_allocated() || allocated_here.contains(release->memory.get()),
            "the graph frees {:#x}, which is not allocated", release->memory->address());
  }
}

class GraphLaunch : public std::enable_shared_from_this<GraphLaunch> {
 public:
  GraphLaunch(const ExecutableGraph& executable, ContextPtr context)
      : graph_{executable.graph}, conditions_{executable.conditions}, context_{std::move(context)} {
    for (const Node* node : executable.event_and_memory_nodes) held_.emplace(node, submit_held_node(*node));
  }

  [[nodiscard]] Job job() {
    return {.expand = [self = shared_from_this(), started = false]() mutable {
      return std::exchange(started, true) ? Tasks{} : self->start();
    }};
  }

 private:
  // These nodes take their meaning from the moment of the call, and the program's next call may rely on them.
  TaskPtr submit_held_node(const Node& node) {
    Tasks after;
    if (const auto* waiting = std::get_if<EventWait>(&node.operation))
      after.push_back(waiting->event->latest_point());
    TaskPtr task = submit_held(after, job_for(node.operation, context_));
    if (const auto* recording = std::get_if<EventRecord>(&node.operation)) recording->event->mark(task);
    return task;
  }

  Tasks start() {
    try {
      for_each_graph(*graph_, [&](const Graph& part) {
        for (const auto& [handle, condition] : part.conditions)
          conditions_->declare(handle, condition.value_at_launch);
      });
      return {submit_graph(*graph_, {})};
    } catch (const std::bad_alloc&) {
      // The call has returned, so this is reported as a kernel's fault is.
      record_fault(*context_, CUDA_ERROR_OUT_OF_MEMORY);
      for (const auto& [node, task] : held_) release_held(task, {});
      return {};
    }
  }

  // Returns the task that ends the graph.
  TaskPtr submit_graph(const Graph& graph, const Tasks& after) {
    std::unordered_map<const Node*, TaskPtr> tasks;
    Tasks ends = after;
    for (const Node* node : dependency_order(graph)) {
      Tasks inputs;
      for (const Edge& edge : node->inputs) inputs.push_back(tasks[edge.node]);
      const TaskPtr& task = tasks[node] = submit_node(*node, inputs.empty() ? after : inputs);
      if (node->outputs.empty()) ends.push_back(task);
    }
    return submit(ends);
  }

  TaskPtr submit_node(const Node& node, const Tasks& after) {
    if (const auto held = held_.extract(&node)) {
      release_held(held.mapped(), after);
      return held.mapped();
    }
    if (!node.enabled) return submit(after);
    // One task stands for all the inputs, since each of the child's roots follows them.
    if (const auto* child = std::get_if<ChildGraph>(&node.operation))
      return submit_graph(*child->graph, {submit(after)});
    if (const auto* conditional = std::get_if<Conditional>(&node.operation))
      return submit(after, job_of(*conditional, node.context));
    const auto set_conditional = [values = conditions_](std::uint64_t condition, std::uint32_t value) {
      return values->set(condition, value);
    };
    return submit(after, job_for(node.operation, node.context ? node.context : context_, set_conditional));
  }

  Job job_of(const Conditional& conditional, const ContextPtr& owner) {
    return {.expand = [self = shared_from_this(), &conditional, owner, has_run = false]() mutable -> Tasks {
      if (owner->halted || (has_run && conditional.type != CU_GRAPH_COND_TYPE_WHILE)) return {};
      has_run = true;
      const unsigned value = self->conditions_->get(conditional.condition);
      const std::size_t chosen = conditional.type == CU_GRAPH_COND_TYPE_SWITCH ? value : (value != 0 ? 0 : 1);
      if (chosen >= conditional.bodies.size()) return {};
      return {self->submit_graph(*conditional.bodies[chosen], {})};
    }};
  }

  // It holds the user objects, which must outlive the work even if the executable graph does not.
  std::shared_ptr<const Graph> graph_;
  std::shared_ptr<ConditionValues> conditions_;
  ContextPtr context_;  // The stream's.
  std::unordered_map<const Node*, TaskPtr> held_;
};

}  // namespace

void launch_graph(ExecutableGraph& executable, Stream& stream) {
  check_launch(executable);
  const auto launch = std::make_shared<GraphLaunch>(executable, stream.context);
  executable.last_launch = enqueue(stream, launch->job(), {executable.last_launch});
  count_backlog(stream, executable.event_and_memory_nodes.size() + std::exchange(executable.nodes_copied, 0));
}

}  // namespace opencudart::cpu
