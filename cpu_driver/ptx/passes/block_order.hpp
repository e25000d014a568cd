// Orders a function's basic blocks so that running the lowest address first brings divergent lanes together.
#pragma once

#include <cstdint>
#include <vector>

namespace opencudart::cpu::ptx {

// Each block's successors, with the one that should follow it last. Block 0 is the entry.
using FlowGraph = std::vector<std::vector<uint32_t>>;

// The reachable blocks, in an order where each loop is contiguous and only its last block leads backward.
// Where a loop has no such block, an empty one is added to `graph` and the loop's back edges are led through
// it.
[[nodiscard]] std::vector<uint32_t> order_blocks(FlowGraph& graph);

}  // namespace opencudart::cpu::ptx
