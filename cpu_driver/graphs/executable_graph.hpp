// An executable graph: a private copy of a graph, which each launch turns into tasks.
#pragma once

#include "cpu_driver/graphs/graph.hpp"

namespace opencudart::cpu {

// The values of a graph's conditional handles. Kernels set them, so they have a lock of their own.
class ConditionValues {
 public:
  void declare(CUgraphConditionalHandle condition, std::optional<unsigned> value);
  bool set(CUgraphConditionalHandle condition, unsigned value);
  unsigned get(CUgraphConditionalHandle condition);

 private:
  std::mutex mutex_;
  std::map<CUgraphConditionalHandle, unsigned> values_;
};

struct ExecutableGraph : HandleOwner<CUgraphExec, CUDA_ERROR_INVALID_VALUE> {
  static constexpr const char* noun = "executable graph";

  GraphPtr graph;                                          // Unfinished launches share it: see unshare().
  std::vector<Node*> clones;                               // Its nodes, and those of the graphs below.
  std::unordered_map<CUgraphNode, std::size_t> positions;  // In `clones`, by the node that was instantiated.
  std::vector<const Node*> event_and_memory_nodes;
  std::size_t nodes_copied = 0;  // By unshare(), since the last launch.
  cuuint64_t flags = 0;
  std::shared_ptr<ConditionValues> conditions = std::make_shared<ConditionValues>();
  TaskPtr last_launch;  // Launches of one executable graph never overlap.

  // Both refuse a node that was not in the graph when it was instantiated.
  [[nodiscard]] const Node& clone_of(CUgraphNode node) const;
  [[nodiscard]] Node& twin_to_change(CUgraphNode node);
  // Comes before any change to `graph`, which must not reach the launches that have been made.
  void unshare();
};

// Publishes the result. On a refusal, `outcome` says why.
CUgraphExec instantiate(Graph& graph, CUDA_GRAPH_INSTANTIATE_PARAMS& outcome);

void launch_graph(ExecutableGraph& executable, Stream& stream);

// Gives one node of an executable graph new parameters. Refuses a change that a GPU could not make in place.
void update_node(const ExecutableGraph& executable, Node& clone, Operation operation,
                 const ContextPtr& context);

// Takes every node's parameters from a graph of the same shape, or changes nothing and says why.
CUgraphExecUpdateResultInfo update_graph(ExecutableGraph& executable, const Graph& graph);

}  // namespace opencudart::cpu
