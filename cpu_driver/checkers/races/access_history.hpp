// Compares each access of a block with those that memory remembers, and reports the races.
#pragma once

#include <map>
#include <set>
#include <tuple>
#include <vector>

#include "cpu_driver/checkers/races/flags.hpp"
#include "cpu_driver/interpreter/cluster.hpp"

namespace opencudart::cpu::checkers {

class AccessHistory {
 public:
  // Without a task it looks only at shared memory, between warps.
  AccessHistory(const Block& block, RunningTask* task, PageCache& pages, BlockOrder& order, Flags& flags)
      : block_(block),
        grid_(block.worker().grid),
        task_(task),
        pages_(pages),
        order_(order),
        flags_(flags),
        cells_(
            block.cluster().common<std::vector<Cell>>(block.place_stride() / 4 * grid_.blocks_per_cluster)) {}

  // Where a block is alone, it knows the records of those before it by their actor.
  void start() {
    if (grid_.blocks_per_cluster > 1 && block_.rank() == 0) std::ranges::fill(cells_, Cell{});
  }

  [[nodiscard]] std::span<Cell> shared_cells() { return cells_; }

  void check(Warp& warp, const WarpAccess& access);
  // For an op that is no plain access. One that `rewrites` stores the bytes that are there.
  void check(Warp& warp, unsigned lane, Address address, uint64_t size, const ir::Effect& effect, Time time,
             bool rewrites = false);
  void note_observed_writes(const Warp& warp, const WarpAccess& access, unsigned lane);
  void report(const Warp& warp, const Race& race);

 private:
  struct Judge;
  struct Trial;

  Mask check_runs(Judge& judge, PageWalk& walk, const WarpAccess& access, uint32_t stamp);
  void add(Judge& judge, PageWalk& walk, Address begin, uint64_t size, uint8_t writing, bool is_weak);
  void note_order_under_lock(const Judge& judge, const Record& old);
  // Whether it was a race.
  bool judge_conflict(const Judge& judge, const Cell& cell, const Record& old);
  bool has_same_value(const Judge& judge, const Cell& cell, const Record& old);

  Cell& shared_cell(Address address) { return cells_[block_.place_in_cluster(address) / 4]; }

  const Block& block_;
  const Grid& grid_;
  RunningTask* task_;
  PageCache& pages_;
  BlockOrder& order_;
  Flags& flags_;
  std::span<Cell> cells_;  // Of the cluster's shared memory.
  SiteCache sites_;
  std::set<SiteId> differing_writes_;
  std::map<std::tuple<SiteId, SiteId, bool, bool, Actor>, findings::Count*> counts_;
};

}  // namespace opencudart::cpu::checkers
