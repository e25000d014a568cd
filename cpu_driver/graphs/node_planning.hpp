// From the parameters that a program gives for a graph node to the operation that the node holds.
#pragma once

#include "cpu_driver/graphs/graph.hpp"

namespace opencudart::cpu {

struct PlannedNode {
  Operation operation;
  ContextPtr context = nullptr;
};

// Neither changes the graph.
PlannedNode plan_new_node(Graph& graph, const CUgraphNodeParams& given);
PlannedNode plan_change(const Node& node, const CUgraphNodeParams& given);

// Refuses a handle that was made neither for this graph nor for one above it.
Condition& condition_for(Graph& graph, CUgraphConditionalHandle handle);

}  // namespace opencudart::cpu
