// The memory of a graph's allocation nodes: one address for the node's life, backed from each launch until a
// free.
#pragma once

#include "cpu_driver/memory/pool.hpp"

namespace opencudart::cpu {

class GraphMemory : public std::enable_shared_from_this<GraphMemory> {
 public:
  // Checks the request and reserves the address.
  static std::shared_ptr<GraphMemory> create(const CUDA_MEM_ALLOC_NODE_PARAMS& request);
  // Refuses an address that no allocation node gave.
  static std::shared_ptr<GraphMemory> at(Address address);

  GraphMemory(const CUDA_MEM_ALLOC_NODE_PARAMS& request, const Allocation& allocation);
  GraphMemory(const GraphMemory&) = delete;
  GraphMemory& operator=(const GraphMemory&) = delete;
  ~GraphMemory();

  // Each changes is_allocated() now, and returns the job that makes it so for kernels.
  [[nodiscard]] Job allocate();
  [[nodiscard]] Job free();

  [[nodiscard]] bool is_allocated() const { return self_while_allocated_ != nullptr; }
  [[nodiscard]] Address address() const { return allocation_.address; }
  [[nodiscard]] CUDA_MEM_ALLOC_NODE_PARAMS description() const;

  CUgraph allocating_graph = nullptr;
  std::set<CUgraph> freeing_graphs;

 private:
  CUmemPoolProps properties_;
  std::vector<CUmemAccessDesc> access_;
  Allocation allocation_;
  std::shared_ptr<GraphMemory> self_while_allocated_;  // An allocation outlives its graph.
  // Counts of allocate() calls and of their jobs. A free can run after a later allocation, and must spare it.
  std::uint64_t allocations_made_ = 0;
  std::uint64_t allocations_run_ = 0;
};

struct GraphMemoryUsage {
  std::size_t allocated_bytes = 0;
  UsageCounter used;
  UsageCounter reserved;

  void trim();
};

GraphMemoryUsage& graph_memory_usage(CUdevice device);

}  // namespace opencudart::cpu
