// A resident thread block: its warps, its shared memory and its barriers.
#pragma once

#include <optional>
#include <random>

#include "cpu_driver/interpreter/grid.hpp"
#include "cpu_driver/interpreter/observer.hpp"
#include "cpu_driver/interpreter/pending_copies.hpp"
#include "cpu_driver/interpreter/regions.hpp"
#include "cpu_driver/interpreter/texture/object_cache.hpp"
#include "cpu_driver/interpreter/warp.hpp"

namespace opencudart::cpu {

class Cluster;

// What the blocks that one host thread runs have in common. A block never moves to another thread, so its
// shared memory and barriers need no locks.
struct Worker {
  Grid& grid;
  std::minstd_rand random{grid.launch.seed};
  size_t resident_clusters = 0;
  // Takes a cluster that has not started out of the launch, and gives its index.
  std::function<std::optional<Extent>()> cancel_cluster;
  RegionCache regions{grid};
  FramePool frames{grid.code};
  ObjectCache<Texture> texture_cache{textures()};
  ObjectCache<Surface> surface_cache{surfaces()};
};

class Block {
 public:
  // Those that a program can name. Each warpgroup has one more, for its matrix products.
  static constexpr unsigned named_barriers = 16;
  static constexpr unsigned warps_per_warpgroup = 4;
  static constexpr unsigned barrier_count = named_barriers + warp_size / warps_per_warpgroup;

  struct Round {
    bool ran = false;    // If not, every warp that could run is asleep.
    uint32_t polls = 0;  // Iterations of loops that may be waiting.
  };

  Block(Worker& worker, Cluster& cluster, unsigned rank);
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;

  // A finished block may be started again, as another one.
  void start(const Extent& index);
  // Gives each warp one turn. Throws Fault.
  Round run_round();
  [[nodiscard]] bool is_finished() const { return running_warps_ == 0; }

  [[nodiscard]] Engine* engine() const { return engine_.get(); }
  [[nodiscard]] bool is_observed() const { return !observers_.empty(); }
  template <typename... Parameters, typename... Arguments>
  void tell(void (Observer::*event)(Parameters...), Arguments&&... arguments) const {
    for (const auto& observer : observers_) ((*observer).*event)(arguments...);
  }
  [[nodiscard]] bool forgives(Warp& warp, const Fault& fault) const;

  void arrive(Warp& warp, const Arrival& arrival);
  void retire(const Warp& warp);
  void finish() { running_warps_ = 0; }
  // Whether the warps are all as they started. An engine may run a whole block and leave them so.
  [[nodiscard]] bool has_new_warps() const { return has_new_warps_; }
  void note_warp_begun() { has_new_warps_ = false; }
  // All its threads wait, at barriers or for mbarriers that have not changed.
  [[nodiscard]] bool is_stuck() const;
  // The active lanes of `warp` have tested an mbarrier. Those in `stalled` failed, and can only try again.
  void note_test(const Warp& warp, Mask stalled);
  void note_mbarrier_update() { stalls_.reset(); }

  [[nodiscard]] PendingCopies& copies();
  [[nodiscard]] PendingCopies* copies_if_any() const { return copies_.get(); }

  [[nodiscard]] Worker& worker() const { return worker_; }
  [[nodiscard]] const Extent& index() const { return index_; }
  [[nodiscard]] std::span<const Warp> warps() const { return warps_; }
  [[nodiscard]] std::span<Warp> warps() { return warps_; }
  [[nodiscard]] std::byte* bank() const { return bank_.data(); }
  [[nodiscard]] const Region& shared_memory() const { return shared_region_; }
  [[nodiscard]] Cluster& cluster() const { return cluster_; }
  [[nodiscard]] unsigned rank() const { return rank_; }
  // The block of the cluster that a generic shared address names, or else this one.
  [[nodiscard]] Block& owner_of(Address address);
  // Where that address would lie if the cluster's shared memories stood end to end, each `place_stride` long.
  [[nodiscard]] uint32_t place_in_cluster(Address address) const {
    const auto offset = static_cast<uint32_t>(address % window::block_span);
    return window::rank_in(address).value_or(rank_) * place_stride() + offset;
  }
  [[nodiscard]] uint32_t place_stride() const { return round_up(worker_.grid.shared_end + 16, 16); }

 private:
  struct Barrier {
    uint32_t arrivals = 0;  // A warp that does not wait may come twice.
    uint32_t expected = 0;  // 0 for all that have not exited.
    Mask arrived = 0;       // A bit for each warp.
    Mask waiting = 0;
    Counts tally;
  };

  // The lanes of a warp that have stalled at an mbarrier since any was updated. The first test of a loop may
  // have other operands than the rest, so it takes a second to know that a lane is stuck.
  struct Stall {
    Mask once = 0;
    Mask twice = 0;
  };

  void open_if_complete(unsigned barrier);
  [[nodiscard]] bool can_run_in_lockstep() const;

  Worker& worker_;
  Cluster& cluster_;
  const unsigned rank_;
  Buffer bank_;
  Buffer shared_;
  Region shared_region_;
  std::vector<Warp> warps_;
  Extent index_{};
  Mask running_warps_ = 0;
  bool has_new_warps_ = false;
  Mask barriers_in_use_ = 0;
  std::array<Barrier, barrier_count> barriers_{};
  std::optional<Lanes<Stall>> stalls_;  // For each warp.
  Lanes<uint8_t> turn_order_{};
  std::unique_ptr<PendingCopies> copies_;
  Observers observers_;
  std::unique_ptr<Engine> engine_;
};

}  // namespace opencudart::cpu
