// Order through memory: fences, releases and acquires, and the locks that programs make of them.
//
// A release is noted before its store is made, and an acquire after its load. So a thread that has seen a
// value has the clock that goes with it, whichever host thread ran the other.
#pragma once

#include <unordered_map>

#include "cpu_driver/checkers/order/block_order.hpp"
#include "cpu_driver/checkers/races/race_report.hpp"
#include "cpu_driver/checkers/running_task.hpp"
#include "cpu_driver/interpreter/cluster.hpp"

namespace opencudart::cpu::checkers {

class Flags {
 public:
  // Without a task, nothing passes between blocks.
  Flags(const Block& block, BlockOrder& order, PageCache& pages, RunningTask* task)
      : block_(block),
        order_(order),
        pages_(pages),
        task_(task),
        in_shared_memory_(block.cluster().common<Clocks>()) {}

  void start();
  void fence(const Warp& warp, const ir::Effect& effect);

  // Before a strong write. Returns a race that was hidden only by the order in which a lock happened to be
  // taken.
  std::optional<Race> publish(const Warp& warp, const WarpAccess& access, unsigned lane);
  // After a strong read.
  void observe(const Warp& warp, const WarpAccess& access, unsigned lane);

  // These lanes have made a fence, or hold a lock. The others' writes pass nothing on unless they are
  // releases.
  [[nodiscard]] Mask involved(unsigned warp) const { return warps_[warp] ? warps_[warp]->involved : 0; }
  [[nodiscard]] Mask holding_locks(unsigned warp) const { return warps_[warp] ? warps_[warp]->holding : 0; }

  // For the lanes that hold locks: of each access that is no atomic, and of each conflict that clocks have
  // ordered.
  void note_locked_access(unsigned warp, unsigned lane, bool writes);
  void note_locked_conflict(unsigned warp, unsigned lane, const Race& race);
  // Others may now write in a holder's name.
  void note_barrier(unsigned warp);

 private:
  struct Fence {
    Moment moment;
    Clock clock;  // Once it has been needed.
  };

  struct CriticalSection {
    Address lock = 0;
    Wide free_value = 0;
    ir::Scope acquired = ir::Scope::none;   // By a fence since the lock was taken.
    ir::Scope covered = ir::Scope::system;  // What had been acquired at each of its accesses.
    Time last_access = 0;
    bool has_written = false;
    Clock readers;  // A section that only reads comes after another such only by chance.
    std::optional<Race> conflict;
  };

  // Each pair is for the block's scope, and for the device's.
  struct Thread {
    std::array<Fence, 2> fences;
    std::array<Clock, 2> seen;  // The next fence acquires these.
    CriticalSection section;
  };

  struct WarpState {
    Mask involved = 0;
    Mask holding = 0;
    Lanes<Thread> threads;
  };

  using Clocks = std::unordered_map<Address, Clock>;

  // Where a flag's clock for the block's scope is kept, and under which key.
  std::pair<Clocks&, Address> clocks_for(Address flag) {
    if (!window::holds(window::shared, flag)) return {within_block_, flag};
    return {in_shared_memory_, block_.place_in_cluster(flag)};
  }
  WarpState& state_of(unsigned warp);
  Clock released_by(const Warp& warp, const ir::Effect& effect, unsigned lane, ir::Scope scope);
  void publish_to_device(Address address, const Clock& clock, bool is_by_reader);
  Released observe_from_device(Address address);

  const Block& block_;
  BlockOrder& order_;
  PageCache& pages_;
  RunningTask* task_;
  Lanes<std::unique_ptr<WarpState>> warps_;
  Clocks within_block_;
  Clocks& in_shared_memory_;  // Of the whole cluster.
};

// The address by which the checkers know a lane's access.
[[nodiscard]] inline Address shadow_address(const WarpAccess& access, unsigned lane) {
  const Address address = access.addresses[lane];
  return window::holds(window::workspace, address) ? as_address(access.pointers[lane]) : address;
}

}  // namespace opencudart::cpu::checkers
