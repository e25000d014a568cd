// What one launch of a graph allocates and frees, as read from the driver's nodes.
#pragma once

#include <vector>
#include "diagnostics/events/api.hpp"

namespace opencudart::diagnostics {

struct MemoryStep {
  enum class Kind { allocation, free };

  Kind kind;
  CUdeviceptr address;
  size_t bytes = 0;  // These two are an allocation's.
  int device = 0;
};

// Child graphs included. Where the edges leave a choice, allocations come before frees, since branches that
// run side by side hold their memory at once.
std::vector<MemoryStep> memory_steps_of(const Driver& cu, CUgraph graph);

}  // namespace opencudart::diagnostics
