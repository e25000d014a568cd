#include "diagnostics/ledger/graph_memory.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include "driver_layer/loader/loader.hpp"

namespace opencudart::diagnostics {
namespace {

struct GraphNode {
  CUgraphNode handle;
  CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
  size_t unmet_dependencies = 0;
  std::vector<GraphNode*> dependents;
};

std::vector<GraphNode> nodes_of(const Driver& cu, CUgraph graph) {
  size_t count = 0;
  cu.GraphGetNodes(graph, nullptr, &count);
  std::vector<CUgraphNode> handles(count);
  if (count == 0 || cu.GraphGetNodes(graph, handles.data(), &count) != CUDA_SUCCESS) return {};

  std::vector<GraphNode> nodes;
  nodes.reserve(count);
  for (CUgraphNode handle : handles) cu.GraphNodeGetType(handle, &nodes.emplace_back(GraphNode{handle}).type);
  return nodes;
}

// Edges have had data since CUDA 12.3, and the older form refuses to leave that out.
CUresult get_edges(const Driver& cu, CUgraph graph, CUgraphNode* from, CUgraphNode* to, size_t* count) {
  if (driver::load().version < 12030)
    return OPENCUDART_FIND(cu, GraphGetEdges, 10000)(graph, from, to, count);
  std::vector<CUgraphEdgeData> data(*count);
  return cu.GraphGetEdges(graph, from, to, from != nullptr ? data.data() : nullptr, count);
}

void connect_nodes(const Driver& cu, CUgraph graph, std::vector<GraphNode>& nodes) {
  size_t count = 0;
  get_edges(cu, graph, nullptr, nullptr, &count);
  std::vector<CUgraphNode> from(count);
  std::vector<CUgraphNode> to(count);
  if (count == 0 || get_edges(cu, graph, from.data(), to.data(), &count) != CUDA_SUCCESS) return;

  std::map<CUgraphNode, GraphNode*> by_handle;
  for (GraphNode& node : nodes) by_handle[node.handle] = &node;
  for (size_t edge = 0; edge < count; ++edge) {
    GraphNode* dependent = by_handle.at(to[edge]);
    by_handle.at(from[edge])->dependents.push_back(dependent);
    ++dependent->unmet_dependencies;
  }
}

bool may_concern_memory(const GraphNode& node) {
  return node.type == CU_GRAPH_NODE_TYPE_MEM_ALLOC || node.type == CU_GRAPH_NODE_TYPE_MEM_FREE ||
         node.type == CU_GRAPH_NODE_TYPE_GRAPH;
}

// NOLINTBEGIN(misc-no-recursion): as deep as the program nests its graphs.
void add_steps_of(const Driver& cu, const GraphNode& node, std::vector<MemoryStep>& steps) {
  if (node.type == CU_GRAPH_NODE_TYPE_MEM_ALLOC) {
    CUDA_MEM_ALLOC_NODE_PARAMS allocation{};
    if (cu.GraphMemAllocNodeGetParams(node.handle, &allocation) != CUDA_SUCCESS) return;
    const CUmemLocation place = allocation.poolProps.location;
    steps.push_back({MemoryStep::Kind::allocation, allocation.dptr, allocation.bytesize,
                     place.type == CU_MEM_LOCATION_TYPE_DEVICE ? place.id : no_device});
  } else if (node.type == CU_GRAPH_NODE_TYPE_MEM_FREE) {
    CUdeviceptr address = 0;
    if (cu.GraphMemFreeNodeGetParams(node.handle, &address) == CUDA_SUCCESS)
      steps.push_back({MemoryStep::Kind::free, address});
  } else if (node.type == CU_GRAPH_NODE_TYPE_GRAPH) {
    CUgraph child = nullptr;
    if (cu.GraphChildGraphNodeGetGraph(node.handle, &child) == CUDA_SUCCESS)
      std::ranges::copy(memory_steps_of(cu, child), std::back_inserter(steps));
  }
}

}  // namespace

std::vector<MemoryStep> memory_steps_of(const Driver& cu, CUgraph graph) {
  std::vector<GraphNode> nodes = nodes_of(cu, graph);
  if (std::ranges::none_of(nodes, may_concern_memory)) return {};
  connect_nodes(cu, graph, nodes);

  std::deque<GraphNode*> ready;
  const auto make_ready = [&](GraphNode* node) {
    node->type == CU_GRAPH_NODE_TYPE_MEM_FREE ? ready.push_back(node) : ready.push_front(node);
  };
  for (GraphNode& node : nodes) {
    if (node.unmet_dependencies == 0) make_ready(&node);
  }
  std::vector<MemoryStep> steps;
  while (!ready.empty()) {
    const GraphNode& node = *ready.front();
    ready.pop_front();
    add_steps_of(cu, node, steps);
    for (GraphNode* dependent : node.dependents) {
      if (--dependent->unmet_dependencies == 0) make_ready(dependent);
    }
  }
  return steps;
}
// NOLINTEND(misc-no-recursion)

}  // namespace opencudart::diagnostics
