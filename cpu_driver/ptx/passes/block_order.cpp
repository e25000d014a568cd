// A weak topological order: strongly connected components in flow order, each taken apart again without its
// header.
#include "cpu_driver/ptx/passes/block_order.hpp"

#include <algorithm>
#include <span>

#include "cpu_driver/ptx/limits.hpp"

namespace opencudart::cpu::ptx {
namespace {

using Blocks = std::vector<uint32_t>;

class BlockSorter {
 public:
  explicit BlockSorter(FlowGraph& graph) : graph_(graph), rank_(graph.size(), unvisited) {}

  Blocks order() {
    for (const Blocks& component : components(Blocks{0})) place(component, 0);
    return std::move(order_);
  }

 private:
  static constexpr uint32_t unvisited = 0;
  static constexpr uint32_t finished = UINT32_MAX;

  // Tarjan's algorithm over the unvisited blocks, without recursion: a function can be one long chain.
  // Components come in flow order, and each starts with the block through which it was entered.
  std::vector<Blocks> components(std::span<const uint32_t> roots) {
    struct Visit {
      uint32_t block;
      uint32_t lowest;
      size_t next_edge = 0;
    };
    std::vector<Blocks> found;
    std::vector<Visit> path;
    Blocks open;
    const auto enter = [&](uint32_t block) {
      open.push_back(block);
      rank_[block] = open.size();
      path.push_back({block, rank_[block]});
    };
    for (const uint32_t root : roots) {
      if (is_unvisited(root)) enter(root);
      while (!path.empty()) {
        Visit& visit = path.back();
        if (visit.next_edge < graph_[visit.block].size()) {
          const uint32_t next = graph_[visit.block][visit.next_edge++];
          if (is_unvisited(next)) {
            enter(next);
          } else {
            visit.lowest = std::min(visit.lowest, rank_[next]);
          }
          continue;
        }
        const Visit done = visit;
        path.pop_back();
        if (done.lowest < rank_[done.block]) {
          path.back().lowest = std::min(path.back().lowest, done.lowest);
          continue;
        }
        found.emplace_back(open.begin() + done.lowest - 1, open.end());
        open.resize(done.lowest - 1);
        for (const uint32_t member : found.back()) rank_[member] = finished;
      }
    }
    std::ranges::reverse(found);
    return found;
  }

  [[nodiscard]] bool is_unvisited(uint32_t block) const { return rank_[block] == unvisited; }

  void place(const Blocks& component, size_t depth) {
    // Any order is correct. Past the limit, lanes merely meet again later than they could.
    if (component.size() == 1 || depth == limits::nesting) {
      order_.insert(order_.end(), component.begin(), component.end());
      return;
    }
    const uint32_t header = component[0];
    order_.push_back(header);
    for (const uint32_t member : std::span{component}.subspan(1)) rank_[member] = unvisited;
    const std::vector<Blocks> inner = components(graph_[header]);
    for (const Blocks& part : inner) place(part, depth + 1);

    const uint32_t last = order_.back();
    const auto loops_back = [&](uint32_t block) { return std::ranges::count(graph_[block], header) != 0; };
    const bool ends_in_loop = inner.back().size() > 1 || std::ranges::count(graph_[last], last) != 0;
    if (ends_in_loop || std::ranges::count_if(component, loops_back) > 1) add_latch(component);
  }

  // Without it, lanes that take an early back edge would run ahead of those still in the loop's body.
  void add_latch(const Blocks& loop) {
    const auto latch = static_cast<uint32_t>(graph_.size());
    for (const uint32_t member : loop) std::ranges::replace(graph_[member], loop[0], latch);
    graph_.push_back({loop[0]});
    rank_.push_back(finished);
    order_.push_back(latch);
  }

  FlowGraph& graph_;
  std::vector<uint32_t> rank_;  // A block's height on the stack of open blocks, or one of the two marks.
  Blocks order_;
};

}  // namespace

std::vector<uint32_t> order_blocks(FlowGraph& graph) { return BlockSorter{graph}.order(); }

}  // namespace opencudart::cpu::ptx
