// A graph: operations and the edges between them, as the program builds and inspects it.
#pragma once

#include "cpu_driver/core/insertion_ordered_map.hpp"
#include "cpu_driver/graphs/user_object.hpp"
#include "cpu_driver/streams/operation.hpp"

namespace opencudart::cpu {

struct Node;

struct Edge {
  Node* node;  // The other end.
  CUgraphEdgeData data;
};

using Edges = InsertionOrderedMap<const Node*, Edge>;  // By the other end.

struct Node : HandleOwner<CUgraphNode, CUDA_ERROR_INVALID_VALUE> {
  static constexpr const char* noun = "graph node";

  Graph* graph = nullptr;
  Operation operation;
  ContextPtr context;  // Null for an operation that needs none.
  Edges inputs;
  Edges outputs;
  bool enabled = true;                   // Changed only in an executable graph's copy.
  std::vector<void*> argument_pointers;  // Lent to the program by cuGraphKernelNodeGetParams.

  [[nodiscard]] CUgraphNodeType type() const { return node_type_of(operation); }
  // The graphs that the node owns.
  [[nodiscard]] std::span<const GraphPtr> subgraphs() const;

  // Refuses a node of another type.
  template <typename Kind>
  Kind& as() {
    require(std::holds_alternative<Kind>(operation), "the node is of another type");
    return std::get<Kind>(operation);
  }
};

struct Condition {
  ContextPtr context;
  std::optional<unsigned> value_at_launch;
  bool has_node = false;
};

struct Graph : HandleOwner<CUgraph, CUDA_ERROR_INVALID_VALUE> {
  static constexpr const char* noun = "graph";

  InsertionOrderedMap<const Node*, std::shared_ptr<Node>> nodes;
  InsertionOrderedMap<const Node*, const Node*> roots;  // In the order in which they became roots.
  std::size_t edges = 0;
  std::size_t memory_nodes = 0;  // With those of the graphs below.
  Node* parent = nullptr;        // The child-graph or conditional node that owns it.
  std::unordered_map<CUgraphNode, CUgraphNode>
      copies;  // In a copy: its nodes, live or not, by the original's.
  std::map<CUgraphConditionalHandle, Condition> conditions;
  UserReferences user_objects;
  int captures = 0;
  std::weak_ptr<void> executable;  // The last that was made from it.
};

// Visits every node, and those of the graphs below.
void for_each_node(const Graph& graph, const std::function<void(Node&)>& visit);
// Visits the graph, and those below.
void for_each_graph(const Graph& graph, const std::function<void(const Graph&)>& visit);
// Whether it has nodes that rule out copies, and more than one executable graph at a time.
bool is_single_instance(const Graph& graph);

// A deep copy, with handles that are not published.
GraphPtr copy_graph(const Graph& graph);
// Both take in the nodes and the graphs below.
void publish_graph(const GraphPtr& graph);
void withdraw_graph(const Graph& graph);

// Refuses a node that is not in the graph.
Node& node_in(const Graph& graph, CUgraphNode handle);
// The arrays of a call. `edges` may be null. Refuses strangers and repeats.
Dependencies frontier_in(const Graph& graph, const CUgraphNode* nodes, const CUgraphEdgeData* edges,
                         std::size_t count);

Node& add_node(Graph& graph, Operation operation, ContextPtr context, const Dependencies& after);
// Keeps the handles of the graphs below in step.
void replace_operation(Node& node, Operation operation);
void remove_node(Node& node);

void check_edge(const Node& from, CUgraphNodeType to, const CUgraphEdgeData& data);
bool is_default(const CUgraphEdgeData& data);
bool operator==(const CUgraphEdgeData& a, const CUgraphEdgeData& b);
const Edge* find_edge(const Node& from, const Node& to);
void add_edge(Node& from, Node& to, const CUgraphEdgeData& data);
void remove_edge(Node& from, Node& to);

// Each node after all its inputs. Nodes on or behind a cycle are left out.
std::vector<Node*> dependency_order(const Graph& graph);

// The graph in Graphviz's language.
std::string dot_text(const Graph& graph, unsigned flags);

}  // namespace opencudart::cpu
