// Changing an executable graph in place, within the limits that a GPU has.
#include <unordered_set>

#include "cpu_driver/graphs/executable_graph.hpp"

namespace opencudart::cpu {
namespace {

using Verdict = CUgraphExecUpdateResult;

bool same_place(const Operand& a, const Operand& b) {
  return a.is_on_host() || b.is_on_host() || a.device == b.device;
}

// NVIDIA's driver lets a copy's operand become pageable, and the launch may then fault.
bool can_become(const Operand& old, const Operand& fresh) {
  return same_place(old, fresh) && old.is_pooled == fresh.is_pooled &&
         (fresh.residence != OperandMemory::pageable || old.residence == OperandMemory::pageable);
}

Verdict compare_kernels(const KernelCall& old, const KernelCall& fresh, cuuint64_t flags) {
  if (old.function->context != fresh.function->context)
    return CU_GRAPH_EXEC_UPDATE_ERROR_UNSUPPORTED_FUNCTION_CHANGE;
  const bool priority_counts = (flags & CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY) != 0;
  const bool same = old.attributes.is_cooperative() == fresh.attributes.is_cooperative() &&
                    (!priority_counts || old.attributes.priority() == fresh.attributes.priority());
  return same ? CU_GRAPH_EXEC_UPDATE_SUCCESS : CU_GRAPH_EXEC_UPDATE_ERROR_ATTRIBUTES_CHANGED;
}

bool can_become(const Copy& old, const Copy& fresh) {
  const CUDA_MEMCPY3D& a = old.description;
  const CUDA_MEMCPY3D& b = fresh.description;

  const bool same_extent = a.WidthInBytes == b.WidthInBytes && a.Height == b.Height && a.Depth == b.Depth;
  const bool same_types = a.srcMemoryType == b.srcMemoryType && a.dstMemoryType == b.dstMemoryType;
  return same_types && can_become(old.from, fresh.from) && can_become(old.to, fresh.to) &&
         (same_extent || (old.is_linear() && fresh.is_linear()));
}

bool can_become(const Fill& old, const Fill& fresh) {
  const CUDA_MEMSET_NODE_PARAMS& a = old.description;
  const CUDA_MEMSET_NODE_PARAMS& b = fresh.description;
  const bool same_rows = a.width == b.width && a.pitch == b.pitch && a.elementSize == b.elementSize;
  return same_place(old.to, fresh.to) && a.height == b.height && (a.height == 1 || same_rows);
}

bool can_become(const Conditional& old, const Conditional& fresh) {
  return old.type == fresh.type && old.bodies.size() == fresh.bodies.size();
}

// Leaves the graphs below to the caller.
Verdict compare(const Operation& old, const Operation& fresh, cuuint64_t flags) {
  if (old.index() != fresh.index()) return CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED;
  if (const auto* call = std::get_if<KernelCall>(&old))
    return compare_kernels(*call, std::get<KernelCall>(fresh), flags);
  bool allowed = true;
  if (const auto* copy = std::get_if<Copy>(&old)) allowed = can_become(*copy, std::get<Copy>(fresh));
  if (const auto* fill = std::get_if<Fill>(&old)) allowed = can_become(*fill, std::get<Fill>(fresh));
  if (const auto* branch = std::get_if<Conditional>(&old))
    allowed = can_become(*branch, std::get<Conditional>(fresh));
  if (const auto* batch = std::get_if<WordOperations>(&old))
    allowed = batch->words.size() == std::get<WordOperations>(fresh).words.size();
  return allowed ? CU_GRAPH_EXEC_UPDATE_SUCCESS : CU_GRAPH_EXEC_UPDATE_ERROR_PARAMETERS_CHANGED;
}

// Pairs the nodes of two graphs as the manual says: exit nodes in order of creation, then inputs in edge
// order.
class Matching {
 public:
  explicit Matching(cuuint64_t flags) : flags_{flags} {}

  [[nodiscard]] const CUgraphExecUpdateResultInfo& result() const { return result_; }

  bool match(Graph& old, const Graph& fresh) {
    if (old.nodes.size() != fresh.nodes.size())
      return fail(CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED, nullptr);
    graphs_.emplace_back(&old, &fresh);
    const std::vector<Node*> old_exits = exits_of(old);
    std::vector<Node*> unvisited = exits_of(fresh);
    if (unvisited.size() > old_exits.size())
      return fail(CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED, unvisited[old_exits.size()]);
    for (std::size_t i = 0; i < unvisited.size(); ++i) pair(*old_exits[i], *unvisited[i]);
    for (std::size_t next = 0; next < unvisited.size(); ++next) {
      const Node& node = *unvisited[next];
      if (!match_inputs(*partners_[&node], node, unvisited)) return false;
    }
    if (unvisited.size() != fresh.nodes.size())
      return fail(CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED, nullptr);
    for (const auto& node : fresh.nodes) {
      if (!match_operation(*partners_[node.get()], *node)) return false;
    }
    return true;
  }

  // Nodes stay where they are, so each keeps its handle's meaning and its enabled state.
  void apply() const {
    for (const auto& [fresh, old] : partners_) {
      old->context = fresh->context;
      if (const auto* branch = std::get_if<Conditional>(&fresh->operation))
        old->as<Conditional>().condition = branch->condition;
      if (old->subgraphs().empty()) old->operation = fresh->operation;
    }
    for (const auto& [old, fresh] : graphs_) {
      old->conditions = fresh->conditions;
      old->user_objects = fresh->user_objects;
    }
  }

 private:
  static std::vector<Node*> exits_of(const Graph& graph) {
    std::vector<Node*> exits;
    for (const auto& node : graph.nodes) {
      if (node->outputs.empty()) exits.push_back(node.get());
    }
    return exits;
  }

  void pair(Node& old, const Node& fresh) {
    partners_[&fresh] = &old;
    taken_.insert(&old);
  }

  bool match_inputs(const Node& old, const Node& fresh, std::vector<Node*>& unvisited) {
    if (old.inputs.size() != fresh.inputs.size())
      return fail(CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED, &fresh);
    for (auto old_input = old.inputs.begin(); const Edge& is : fresh.inputs) {
      const Edge& was = *old_input++;
      if (!partners_.contains(is.node) && !taken_.contains(was.node)) {
        pair(*was.node, *is.node);
        unvisited.push_back(is.node);
      }
      const bool same = partners_.contains(is.node) && partners_[is.node] == was.node && was.data == is.data;
      if (!same) return fail(CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED, &fresh, is.node);
    }
    return true;
  }

  bool match_operation(const Node& old, const Node& fresh) {
    const Verdict verdict = compare(old.operation, fresh.operation, flags_);
    if (verdict != CU_GRAPH_EXEC_UPDATE_SUCCESS) return fail(verdict, &fresh);
    for (std::size_t i = 0; i < old.subgraphs().size(); ++i) {
      if (!match(*old.subgraphs()[i], *fresh.subgraphs()[i])) return false;
    }
    return true;
  }

  bool fail(Verdict verdict, const Node* node, const Node* from = nullptr) {
    result_ = {verdict, node != nullptr ? node->handle : nullptr, from != nullptr ? from->handle : nullptr};
    return false;
  }

  cuuint64_t flags_;
  CUgraphExecUpdateResultInfo result_{};
  std::unordered_map<const Node*, Node*> partners_;  // From the new graph's nodes to the executable graph's.
  std::unordered_set<const Node*> taken_;
  std::vector<std::pair<Graph*, const Graph*>> graphs_;
};

}  // namespace

void update_node(const ExecutableGraph& executable, Node& clone, Operation operation,
                 const ContextPtr& context) {
  require(compare(clone.operation, operation, executable.flags) == CU_GRAPH_EXEC_UPDATE_SUCCESS,
          "the node cannot change in that way");
  if (const auto* child = std::get_if<ChildGraph>(&operation)) {
    Matching matching{executable.flags};
    require(matching.match(*clone.as<ChildGraph>().graph, *child->graph),
            CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE, "the child graph cannot change in that way");
    return matching.apply();
  }
  if (const auto* copy = std::get_if<Copy>(&operation)) {
    require(copy->is_linear() && clone.as<Copy>().is_linear(), "only a one-dimensional copy can be changed");
  }
  clone.operation = std::move(operation);
  clone.context = context;
}

CUgraphExecUpdateResultInfo update_graph(ExecutableGraph& executable, const Graph& graph) {
  const auto rival = graph.executable.lock();
  require(!rival || rival.get() == &executable || !is_single_instance(graph), CUDA_ERROR_NOT_SUPPORTED,
          "a graph with memory or conditional nodes can have one executable graph at a time");
  executable.unshare();
  Matching matching{executable.flags};
  if (matching.match(*executable.graph, graph)) matching.apply();
  return matching.result();
}

}  // namespace opencudart::cpu
