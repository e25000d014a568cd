// Enters graphs' allocations in the ledger. A node, added or captured, only reserves an address: each launch
// of its graph allocates or frees the memory, which outlives the graph.
#pragma once

#include <memory>

#include "diagnostics/events/tool.hpp"
#include "diagnostics/ledger/graph_memory.hpp"
#include "diagnostics/ledger/ledger.hpp"

namespace opencudart::diagnostics {

class GraphTracker {
 public:
  GraphTracker(Ledger& ledger, std::optional<size_t> limit) : ledger_{ledger}, limit_{limit} {}

  // Sees to a call that adds a memory node, or launches a graph that has some. False for any other.
  bool take_over(Observation& call, Next& next);

  // For every call that has succeeded.
  void note_executable(const Observation& call);

  // Before the executable graph is destroyed, since another thread may get its handle at once.
  void forget(const void* executable);

 private:
  struct Step : MemoryStep {
    const Site* site = nullptr;
  };
  using Plan = std::vector<Step>;

  void note_node(const void* address, const Observation& call);
  void make_plan(const Driver& cu, const void* executable, CUgraph graph);
  std::shared_ptr<const Plan> plan_of(CUgraphExec executable) const;

  // For each device, the most that the launch will hold beyond what is held now.
  std::map<int, size_t> growth_of(const Plan& plan) const;
  void launch(const Plan& plan, Observation& call, Next& next);
  void enter_launch(const Plan& plan, const Observation& call);

  Ledger& ledger_;
  const std::optional<size_t> limit_;

  // Guarded by Lock::tools.
  std::map<CUdeviceptr, const Site*> allocation_nodes_;
  std::map<const void*, std::shared_ptr<const Plan>> plans_;
};

}  // namespace opencudart::diagnostics
