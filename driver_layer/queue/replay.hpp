// Sends a run of queued launches as one graph, which the device runs faster than the same kernels one by one.
#pragma once

#include <atomic>
#include <chrono>
#include <map>
#include <span>

#include "driver_layer/queue/known_call.hpp"

namespace opencudart::queue {

using Clock = std::chrono::steady_clock;

// One thread at a time uses it, with the launches' context current.
class Replay {
 public:
  using Run = std::span<const Entry* const>;

  static constexpr size_t shortest_run = 16;
  static constexpr size_t longest_run = 64;
  static constexpr size_t max_nodes = 8192;  // In all executable graphs together.

  // Any thread may read these.
  struct Counts {
    std::atomic<size_t> launches = 0;
    std::atomic<size_t> graph_launches = 0;
    std::atomic<size_t> graphs = 0;
  };

  explicit Replay(const Driver& cu) : cu_{cu} {}

  // False if nothing was launched. The entries are of one stream, and there are as many as either length.
  bool launch(Run run);

  // What launches cost one by one is what replay must beat, and a share of it pays for new graphs.
  void note_direct(size_t launches, Clock::duration time);

  // Before the calls that the graphs were made of are forgotten.
  void forget();

  [[nodiscard]] const Counts& counts() const { return counts_; }

 private:
  struct Executable {
    CUgraphExec handle;
    std::vector<Entry> entries;  // As its nodes are now, with their arguments.
  };

  // Updating a graph may have to wait for its last launch, so several take turns.
  struct Chain {
    CUgraph graph = nullptr;
    std::vector<CUgraphNode> nodes;
    std::vector<Executable> executables;
    size_t uses = 0;
    size_t last_use = 0;
    Clock::duration gain{};
    bool is_given_up = false;
  };

  using Kernels = std::vector<const KnownCall*>;

  void add_executable(Chain& chain, Run run);
  bool build_graph(Chain& chain, Run run);
  bool update(const Chain& chain, Executable& executable, Run run);
  void make_room(size_t nodes, const Chain& spared);
  void destroy(Chain& chain);
  void give_up(Chain& chain);

  const Driver& cu_;
  std::map<Kernels, Chain> chains_;
  Kernels kernels_;  // Of the run in hand.
  size_t nodes_ = 0;
  Clock::duration each_direct_ = std::chrono::microseconds{3};
  Clock::duration budget_ = std::chrono::milliseconds{10};  // For instantiation.
  Counts counts_;
};

}  // namespace opencudart::queue
