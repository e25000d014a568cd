// Building, copying and walking graphs.
#include "cpu_driver/graphs/graph.hpp"

#include <algorithm>
#include <cstring>
#include <unordered_set>

namespace opencudart::cpu {
namespace {

std::size_t memory_nodes_in(const Node& node) {
  const bool is_one =
      node.type() == CU_GRAPH_NODE_TYPE_MEM_ALLOC || node.type() == CU_GRAPH_NODE_TYPE_MEM_FREE;
  std::size_t count = is_one ? 1 : 0;
  for (const GraphPtr& subgraph : node.subgraphs()) count += subgraph->memory_nodes;
  return count;
}

void copy_edges(const Edges& from, Edges& to, const std::unordered_map<const Node*, Node*>& clones) {
  for (const Edge& edge : from) to.push_back(clones.at(edge.node), {clones.at(edge.node), edge.data});
}

void adopt_subgraphs(Node& node) {
  for (const GraphPtr& subgraph : node.subgraphs()) subgraph->parent = &node;
}

void withdraw_subgraphs(const Node& node) {
  for (const GraphPtr& subgraph : node.subgraphs()) {
    subgraph->parent = nullptr;
    withdraw_graph(*subgraph);
  }
}

// An allocation is freed in its own graph or in others, never both, and at most once in each.
void note_memory_node(const Graph& graph, const Operation& operation) {
  if (const auto* allocation = std::get_if<MemoryAllocation>(&operation)) {
    allocation->memory->allocating_graph = graph.handle;
  } else if (const auto* release = std::get_if<MemoryFree>(&operation)) {
    GraphMemory& memory = *release->memory;
    const auto freed_in = [&](CUgraph which) { return memory.freeing_graphs.contains(which); };
    const bool conflicts = graph.handle == memory.allocating_graph
                               ? !memory.freeing_graphs.empty()
                               : freed_in(graph.handle) || freed_in(memory.allocating_graph);
    require(!conflicts, "{:#x} already has a free node", memory.address());
    memory.freeing_graphs.insert(graph.handle);
  }
}

}  // namespace

std::span<const GraphPtr> Node::subgraphs() const {
  if (const auto* child = std::get_if<ChildGraph>(&operation)) return {&child->graph, 1};
  if (const auto* conditional = std::get_if<Conditional>(&operation)) return conditional->bodies;
  return {};
}

void for_each_node(const Graph& graph, const std::function<void(Node&)>& visit) {
  for (const auto& node : graph.nodes) {
    visit(*node);
    for (const GraphPtr& subgraph : node->subgraphs()) for_each_node(*subgraph, visit);
  }
}

void for_each_graph(const Graph& graph, const std::function<void(const Graph&)>& visit) {
  visit(graph);
  for_each_node(graph, [&](const Node& node) {
    for (const GraphPtr& subgraph : node.subgraphs()) visit(*subgraph);
  });
}

bool is_single_instance(const Graph& graph) {
  bool found = graph.memory_nodes != 0;
  for_each_node(graph,
                [&](const Node& node) { found = found || node.type() == CU_GRAPH_NODE_TYPE_CONDITIONAL; });
  return found;
}

GraphPtr copy_graph(const Graph& graph) {
  auto copy = std::make_shared<Graph>();
  copy->edges = graph.edges;
  copy->memory_nodes = graph.memory_nodes;
  copy->conditions = graph.conditions;
  copy->user_objects = graph.user_objects;
  std::unordered_map<const Node*, Node*> clones;
  for (const auto& node : graph.nodes) {
    const auto clone = std::make_shared<Node>();
    clone->graph = copy.get();
    clone->operation = node->operation;
    clone->context = node->context;
    clone->enabled = node->enabled;
    if (auto* child = std::get_if<ChildGraph>(&clone->operation)) child->graph = copy_graph(*child->graph);
    if (auto* conditional = std::get_if<Conditional>(&clone->operation)) {
      for (GraphPtr& body : conditional->bodies) body = copy_graph(*body);
    }
    adopt_subgraphs(*clone);
    clones[node.get()] = clone.get();
    copy->copies[node->handle] = clone->handle;
    copy->nodes.push_back(clone.get(), clone);
  }
  // NOLINTNEXTLINE(bugprone-nondeterministic-pointer-iteration-order): each step writes only its own node.
  for (const auto& [node, clone] : clones) {
    copy_edges(node->inputs, clone->inputs, clones);
    copy_edges(node->outputs, clone->outputs, clones);
  }
  for (const Node* root : graph.roots) copy->roots.push_back(clones[root], clones[root]);
  return copy;
}

void publish_graph(const GraphPtr& graph) {
  publish(graph);
  for (const auto& node : graph->nodes) {
    publish(node);
    for (const GraphPtr& subgraph : node->subgraphs()) publish_graph(subgraph);
  }
}

void withdraw_graph(const Graph& graph) {
  for (const auto& node : graph.nodes) {
    withdraw(*node);
    withdraw_subgraphs(*node);
  }
  withdraw(graph);
}

Node& node_in(const Graph& graph, CUgraphNode handle) {
  Node& node = *lookup<Node>(handle);
  require(node.graph == &graph, "the node is in another graph");
  return node;
}

Dependencies frontier_in(const Graph& graph, const CUgraphNode* nodes, const CUgraphEdgeData* edges,
                         std::size_t count) {
  Dependencies frontier;
  std::unordered_set<CUgraphNode> seen;
  for (CUgraphNode node : required(nodes, count)) {
    require(seen.insert(node_in(graph, node).handle).second, "a dependency is listed twice");
    frontier.edges.push_back(edges != nullptr ? edges[frontier.nodes.size()] : CUgraphEdgeData{});
    frontier.nodes.push_back(node);
  }
  return frontier;
}

Node& add_node(Graph& graph, Operation operation, ContextPtr context, const Dependencies& after) {
  for (std::size_t i = 0; i < after.nodes.size(); ++i)
    check_edge(node_in(graph, after.nodes[i]), node_type_of(operation), after.edges[i]);
  note_memory_node(graph, operation);
  const auto node = std::make_shared<Node>();
  node->graph = &graph;
  node->context = std::move(context);
  replace_operation(*node, std::move(operation));
  graph.nodes.push_back(node.get(), node);
  if (after.nodes.empty()) graph.roots.push_back(node.get(), node.get());
  publish(node);
  for (std::size_t i = 0; i < after.nodes.size(); ++i)
    add_edge(node_in(graph, after.nodes[i]), *node, after.edges[i]);
  return *node;
}

void replace_operation(Node& node, Operation operation) {
  const std::size_t before = memory_nodes_in(node);
  withdraw_subgraphs(node);
  node.operation = std::move(operation);
  adopt_subgraphs(node);
  const std::size_t after = memory_nodes_in(node);
  for (const Node* inner = &node; inner != nullptr && after != before; inner = inner->graph->parent)
    inner->graph->memory_nodes += after - before;
  for (const GraphPtr& subgraph : node.subgraphs()) publish_graph(subgraph);
}

void remove_node(Node& node) {
  while (!node.inputs.empty()) remove_edge(*node.inputs.back().node, node);
  while (!node.outputs.empty()) remove_edge(node, *node.outputs.back().node);
  withdraw_subgraphs(node);
  withdraw(node);
  node.graph->roots.erase(&node);
  node.graph->nodes.erase(&node);
}

bool operator==(const CUgraphEdgeData& a, const CUgraphEdgeData& b) {
  return std::memcmp(&a, &b, sizeof a) == 0;
}

bool is_default(const CUgraphEdgeData& data) { return data == CUgraphEdgeData{}; }

// Every kind of edge is kept as a full dependency, which is always a correct way to honour it.
void check_edge(const Node& from, CUgraphNodeType to, const CUgraphEdgeData& data) {
  if (is_default(data)) return;
  require(data == CUgraphEdgeData{data.from_port, 0, data.type}, "an edge's reserved fields are not zero");
  require(data.from_port <= CU_GRAPH_KERNEL_NODE_PORT_LAUNCH_ORDER &&
              data.type <= CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC,
          "no such port or edge type");
  require(from.type() == CU_GRAPH_NODE_TYPE_KERNEL && to == CU_GRAPH_NODE_TYPE_KERNEL,
          "only an edge between kernels may carry data");
  require(data.from_port != CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC ||
              data.type == CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC,
          "the programmatic port needs a programmatic edge");
}

const Edge* find_edge(const Node& from, const Node& to) { return to.inputs.find(&from); }

void add_edge(Node& from, Node& to, const CUgraphEdgeData& data) {
  from.outputs.push_back(&to, {&to, data});
  to.inputs.push_back(&from, {&from, data});
  to.graph->roots.erase(&to);
  ++to.graph->edges;
}

void remove_edge(Node& from, Node& to) {
  from.outputs.erase(&to);
  to.inputs.erase(&from);
  if (to.inputs.empty()) to.graph->roots.push_back(&to, &to);
  --to.graph->edges;
}

std::vector<Node*> dependency_order(const Graph& graph) {
  std::vector<Node*> order;
  std::unordered_map<const Node*, std::size_t> inputs_seen;
  for (const auto& node : graph.nodes) {
    if (node->inputs.empty()) order.push_back(node.get());
  }
  for (std::size_t next = 0; next < order.size(); ++next) {
    for (const Edge& edge : order[next]->outputs) {
      if (++inputs_seen[edge.node] == edge.node->inputs.size()) order.push_back(edge.node);
    }
  }
  return order;
}

}  // namespace opencudart::cpu
