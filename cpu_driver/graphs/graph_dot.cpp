// Describes a graph for Graphviz.
#include "cpu_driver/graphs/graph.hpp"

namespace opencudart::cpu {
namespace {

std::string label_of(const Node& node, bool verbose) {
  const auto detail = [verbose](const std::string& text) { return verbose ? "\\n" + text : std::string{}; };
  switch (node.type()) {
    case CU_GRAPH_NODE_TYPE_KERNEL: {
      const auto& [function, grid, block, shared, attributes, parameters, cluster] =
          std::get<KernelCall>(node.operation);
      // A PTX name has no character that needs quoting.
      return "KERNEL\\n" + function->code.signature().name +
             detail(fmt::format("<<<({},{},{}), ({},{},{}), {}>>>", grid[0], grid[1], grid[2], block[0],
                                block[1], block[2], shared));
    }
    case CU_GRAPH_NODE_TYPE_MEMCPY:
      return "MEMCPY" + detail(fmt::format("{} bytes", std::get<Copy>(node.operation).size()));
    case CU_GRAPH_NODE_TYPE_MEMSET: {
      const CUDA_MEMSET_NODE_PARAMS& fill = std::get<Fill>(node.operation).description;
      return "MEMSET" + detail(fmt::format("{} x {} elements of {:#x} at {:#x}", fill.width, fill.height,
                                           fill.value, fill.dst));
    }
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC: {
      const auto allocation = std::get<MemoryAllocation>(node.operation).memory->description();
      return "MEM_ALLOC" + detail(fmt::format("{} bytes at {:#x}", allocation.bytesize, allocation.dptr));
    }
    case CU_GRAPH_NODE_TYPE_MEM_FREE:
      return "MEM_FREE" +
             detail(fmt::format("{:#x}", std::get<MemoryFree>(node.operation).memory->address()));
    case CU_GRAPH_NODE_TYPE_HOST: return "HOST";
    case CU_GRAPH_NODE_TYPE_GRAPH: return "GRAPH";
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT: return "EVENT_WAIT";
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD: return "EVENT_RECORD";
    case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP: return "BATCH_MEM_OP";
    case CU_GRAPH_NODE_TYPE_CONDITIONAL: return "CONDITIONAL";
    default: return "EMPTY";
  }
}

std::string name_of(const Node& node) { return fmt::format("node_{:x}", as_address(node.handle)); }

std::string cluster_of(const Graph& graph, bool verbose) {
  std::string text = fmt::format("subgraph cluster_{:x} {{\n", as_address(graph.handle));
  for (const auto& node : graph.nodes) {
    text += fmt::format("{} [shape=box label=\"{}\"];\n", name_of(*node), label_of(*node, verbose));
    for (const Edge& edge : node->inputs)
      text += fmt::format("{} -> {};\n", name_of(*edge.node), name_of(*node));
    for (const GraphPtr& subgraph : node->subgraphs()) text += cluster_of(*subgraph, verbose);
  }
  return text + "}\n";
}

}  // namespace

std::string dot_text(const Graph& graph, unsigned flags) {
  return "digraph dot {\n" + cluster_of(graph, (flags & ~CU_GRAPH_DEBUG_DOT_FLAGS_RUNTIME_TYPES) != 0) +
         "}\n";
}

}  // namespace opencudart::cpu
