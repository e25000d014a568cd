// The graphs of the manual's Graph Management: their shape, and the user objects that they hold.
#include <algorithm>
#include <climits>
#include <functional>
#include <ranges>

#include "cpu_driver/api/gate.hpp"
#include "cpu_driver/core/files.hpp"
#include "cpu_driver/graphs/graph.hpp"

using namespace opencudart::cpu;

namespace {

// Fills the caller's array of `capacity` entries, padding with empty ones.
template <typename Item, typename Items, typename Projection>
void fill_list(Item* array, size_t capacity, const Items& items, Projection part) {
  if (array == nullptr) return;
  auto item = std::ranges::begin(items);
  for (Item& entry : std::span{array, capacity})
    entry = item != std::ranges::end(items) ? std::invoke(part, *item++) : Item{};
}

// The manual's two-call listing: with no array, `count` becomes the total; with one, the number filled in.
template <typename Items, typename Projection>
void list_nodes(const Items& items, Projection handle_of, CUgraphNode* array, size_t& count) {
  require(array == nullptr || count != 0, "the array has no room");
  fill_list(array, count, items, handle_of);
  count = array == nullptr ? items.size() : std::min(count, items.size());
}

template <typename Items>
void list_edges(const Items& edges, CUgraphNode* nodes, CUgraphEdgeData* data, size_t& count) {
  require(data == nullptr || nodes != nullptr, "edge data comes only with the nodes");
  require(nodes == nullptr || data != nullptr || std::ranges::all_of(edges, is_default, &Edge::data),
          CUDA_ERROR_LOSSY_QUERY, "an edge has data, and there is nowhere to put it");
  fill_list(data, count, edges, &Edge::data);
  list_nodes(edges, [](const Edge& edge) { return edge.node->handle; }, nodes, count);
}

template <typename Change>
void change_edges(const Graph& graph, const CUgraphNode* from, const CUgraphNode* to,
                  const CUgraphEdgeData* data, size_t count, Change change) {
  const auto sources = required(from, count);
  const auto targets = required(to, count);
  for (size_t i = 0; i < count; ++i)
    change(node_in(graph, sources[i]), node_in(graph, targets[i]),
           data != nullptr ? data[i] : CUgraphEdgeData{});
}

void require_no_memory_nodes(const Graph& graph) {
  require(graph.memory_nodes == 0, CUDA_ERROR_NOT_SUPPORTED,
          "nothing can be removed from a graph with memory nodes");
}

unsigned checked_references(unsigned count) {
  require(count != 0 && count <= INT_MAX, "{} is no number of references", count);
  return count;
}

}  // namespace

CUresult cuGraphCreate(CUgraph* graph, unsigned flags) {
  return enter([&] {
    CUgraph& result = required(graph);
    require_flags(flags, 0);
    result = publish(std::make_shared<Graph>());
  });
}

CUresult cuGraphDestroy(CUgraph handle) {
  return enter([&] {
    const GraphPtr graph = lookup<Graph>(handle);
    require(graph->parent == nullptr, "the graph belongs to a node");
    require(graph->captures == 0, CUDA_ERROR_ILLEGAL_STATE, "the graph is being captured");
    withdraw_graph(*graph);
  });
}

CUresult cuGraphClone(CUgraph* clone, CUgraph original) {
  return enter([&] {
    CUgraph& result = required(clone);
    const GraphPtr graph = lookup<Graph>(original);
    require(!is_single_instance(*graph), CUDA_ERROR_NOT_SUPPORTED,
            "a graph with memory or conditional nodes cannot be copied");
    const GraphPtr copy = copy_graph(*graph);
    publish_graph(copy);
    result = copy->handle;
  });
}

CUresult cuGraphNodeFindInClone(CUgraphNode* found, CUgraphNode original, CUgraph clone) {
  return enter([&] {
    const auto& copies = lookup<Graph>(clone)->copies;
    const auto copy = copies.find(lookup<Node>(original)->handle);
    require(copy != copies.end() && try_lookup<Node>(copy->second), "the graph holds no copy of the node");
    required(found) = copy->second;
  });
}

CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType* type) {
  return enter([&] { required(type) = lookup<Node>(node)->type(); });
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  return enter([&] { list_nodes(lookup<Graph>(graph)->nodes, &Node::handle, nodes, required(count)); });
}

CUresult cuGraphGetRootNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  return enter([&] {
    list_nodes(std::views::reverse(lookup<Graph>(graph)->roots), &Node::handle, nodes, required(count));
  });
}

CUresult cuGraphGetEdges(CUgraph graph, CUgraphNode* from, CUgraphNode* to, CUgraphEdgeData* data,
                         size_t* count) {
  return enter([&] {
    require((from == nullptr) == (to == nullptr), "both ends of the edges are listed, or neither");
    if (from == nullptr && data == nullptr) {
      required(count) = lookup<Graph>(graph)->edges;
      return;
    }
    std::vector<Edge> edges;
    std::vector<CUgraphNode> sources;
    for (const auto& node : lookup<Graph>(graph)->nodes) {
      edges.insert(edges.end(), node->outputs.begin(), node->outputs.end());
      sources.resize(edges.size(), node->handle);
    }
    fill_list(from, required(count), sources, std::identity{});
    list_edges(edges, to, data, *count);
  });
}

CUresult cuGraphNodeGetDependencies(CUgraphNode node, CUgraphNode* nodes, CUgraphEdgeData* data,
                                    size_t* count) {
  return enter([&] { list_edges(lookup<Node>(node)->inputs, nodes, data, required(count)); });
}

CUresult cuGraphNodeGetDependentNodes(CUgraphNode node, CUgraphNode* nodes, CUgraphEdgeData* data,
                                      size_t* count) {
  return enter([&] { list_edges(lookup<Node>(node)->outputs, nodes, data, required(count)); });
}

CUresult cuGraphAddDependencies(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                const CUgraphEdgeData* data, size_t count) {
  return enter([&] {
    change_edges(*lookup<Graph>(graph), from, to, data, count,
                 [](Node& source, Node& target, const CUgraphEdgeData& edge) {
                   require(&source != &target, "a node cannot follow itself");
                   require(find_edge(source, target) == nullptr, "the edge exists already");
                   check_edge(source, target.type(), edge);
                   add_edge(source, target, edge);
                 });
  });
}

CUresult cuGraphRemoveDependencies(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                   const CUgraphEdgeData* data, size_t count) {
  return enter([&] {
    require_no_memory_nodes(*lookup<Graph>(graph));
    change_edges(*lookup<Graph>(graph), from, to, data, count,
                 [](Node& source, Node& target, const CUgraphEdgeData& edge) {
                   const Edge* existing = find_edge(source, target);
                   require(existing != nullptr && existing->data == edge, "there is no such edge");
                   remove_edge(source, target);
                 });
  });
}

CUresult cuGraphDestroyNode(CUgraphNode handle) {
  return enter([&] {
    const auto node = lookup<Node>(handle);
    require_no_memory_nodes(*node->graph);
    remove_node(*node);
  });
}

CUresult cuGraphConditionalHandleCreate(CUgraphConditionalHandle* handle, CUgraph graph, CUcontext context,
                                        unsigned value, unsigned flags) {
  return enter([&] {
    CUgraphConditionalHandle& result = required(handle);
    require_flags(flags, CU_GRAPH_COND_ASSIGN_DEFAULT);
    const GraphPtr owner = lookup<Graph>(graph);
    const Condition condition{usable_context(context), flags != 0 ? std::optional{value} : std::nullopt};
    result = owner->conditions.emplace(new_handle<CUgraphConditionalHandle>(), condition).first->first;
  });
}

CUresult cuGraphDebugDotPrint(CUgraph graph, const char* path, unsigned flags) {
  return enter([&] { write_file(path, dot_text(*lookup<Graph>(graph), flags)); });
}

CUresult cuUserObjectCreate(CUuserObject* handle, void* data, CUhostFn destroy, unsigned references,
                            unsigned flags) {
  return enter([&] {
    CUuserObject& result = required(handle);
    require(destroy != nullptr, "the destructor is null");
    require(flags == CU_USER_OBJECT_NO_DESTRUCTOR_SYNC,
            "the flags must be CU_USER_OBJECT_NO_DESTRUCTOR_SYNC");
    result =
        publish(std::make_shared<UserObject>(UserObject{{}, destroy, data, checked_references(references)}));
  });
}

CUresult cuUserObjectRetain(CUuserObject object, unsigned count) {
  return enter([&] { lookup<UserObject>(object)->references += checked_references(count); });
}

CUresult cuUserObjectRelease(CUuserObject object, unsigned count) {
  return enter([&] { lookup<UserObject>(object)->release(checked_references(count)); });
}

CUresult cuGraphRetainUserObject(CUgraph graph, CUuserObject handle, unsigned count, unsigned flags) {
  return enter([&] {
    const auto object = lookup<UserObject>(handle);
    require_flags(flags, CU_GRAPH_USER_OBJECT_MOVE);
    lookup<Graph>(graph)->user_objects.adopt(object, checked_references(count));
    if (flags == 0) object->references += count;
  });
}

CUresult cuGraphReleaseUserObject(CUgraph graph, CUuserObject object, unsigned count) {
  return enter([&] {
    lookup<Graph>(graph)->user_objects.release(lookup<UserObject>(object), checked_references(count));
  });
}
