// What each thread of a block knows to have happened, by PTX's memory model.
//
// Each warp counts its own time, and a barrier sets all to the latest. So what barriers have ordered is one
// number for the block, and one for each warp. Only order through flags and barrier objects needs clocks.
#pragma once

#include "cpu_driver/checkers/order/stream_order.hpp"
#include "cpu_driver/checkers/shadow/cell.hpp"
#include "cpu_driver/interpreter/lanes.hpp"

namespace opencudart::cpu::checkers {

// Which lanes of a warp have met, and when.
class LaneOrder {
 public:
  [[nodiscard]] Time floor() const { return floor_; }
  [[nodiscard]] Time at(unsigned lane, unsigned other) const {
    return is_even_ ? floor_ : std::max(floor_, (*pairs_)[lane][other]);
  }
  [[nodiscard]] bool is_even() const { return is_even_; }
  void meet(Mask group, Mask live, Time now);

 private:
  Time floor_ = 0;
  bool is_even_ = true;  // No pair has met since all did.
  std::unique_ptr<Lanes<Lanes<Time>>> pairs_;
};

// What some lanes knew at one time. It is cheap to take, and is turned into a clock only if it is passed on.
struct Moment {
  Time now = 0;  // 0 if it was never taken.
  Time block_floor = 0;
  Time warp_floor = 0;
  Time reads_floor = 0;
  Clock acquired;
};

class BlockOrder {
 public:
  // Without an activity, only the block's own threads are ordered.
  BlockOrder(size_t warps, ActivityPtr activity) : activity_(std::move(activity)), warps_(warps) {}

  void start(Actor actor);

  [[nodiscard]] Actor actor() const { return actor_; }
  [[nodiscard]] const ActivityPtr& activity() const { return activity_; }
  [[nodiscard]] Time now(unsigned warp) const { return warps_[warp].now; }
  [[nodiscard]] bool is_out_of_time() const { return is_out_of_time_; }

  // Whether the access comes before what that thread does now.
  [[nodiscard, gnu::always_inline]] bool is_ordered(const Record& access, unsigned thread) {
    return is_plainly_ordered(access, thread) ||
           (may_know_more(access) && is_ordered_by_clocks(access, thread));
  }

  // The same, by barriers and streams alone.
  [[nodiscard, gnu::always_inline]] bool is_plainly_ordered(const Record& access, unsigned thread) const {
    if (access.actor != actor_) return access.actor < task_floor_;
    if (access.time() < floor_) return true;
    if (access.thread() / warp_size != thread / warp_size) return false;
    if (access.thread() == thread) return access.time() != Record::pending;
    const WarpOrder& warp = warps_[thread / warp_size];
    const auto known = [&](const LaneOrder& it) {
      return it.at(thread % warp_size, access.thread() % warp_size);
    };
    return access.time() < known(warp.memory) || (!access.writes() && access.time() < known(warp.execution));
  }

  // Whether the warp's lanes all know the same, apart from their own accesses.
  [[nodiscard]] bool are_lanes_alike(unsigned warp) const {
    return !has_clocks_ && warps_[warp].memory.is_even() && warps_[warp].execution.is_even();
  }

  // A shuffle or a vote orders no writes. But each lane's earlier reads have their values by then.
  void meet(unsigned warp, Mask group, Mask live, bool orders_memory);
  void pass_whole_barrier();

  [[nodiscard]] Moment take_moment(unsigned warp, Mask lanes);
  [[nodiscard]] Moment with_lane(Moment moment, unsigned warp, unsigned lane) const {
    moment.acquired.join(warps_[warp].clocks[lane]);
    return moment;
  }
  // If `lanes` are all that are `live`, the clock is smaller.
  [[nodiscard]] Clock clock_of(const Moment& moment, unsigned warp, Mask lanes, Mask live) const;
  [[nodiscard]] Clock release(unsigned warp, Mask lanes, Mask live) {
    return clock_of(take_moment(warp, lanes), warp, lanes, live);
  }
  void acquire(unsigned warp, Mask lanes, const Clock& clock);

 private:
  struct WarpOrder {
    Time now = 1;
    LaneOrder memory;
    LaneOrder execution;
    Mask with_clocks = 0;
    Lanes<Clock> clocks;
  };

  // How far a clock knows all of one warp.
  struct Memo {
    const void* clock = nullptr;
    Actor actor = 0;
    unsigned warp = 0;
    Time time = 0;
  };

  [[nodiscard]] bool is_of_other_task(Actor actor) const { return actor - first_actor_ >= actor_count_; }
  [[nodiscard]] bool may_know_more(const Record& access) const {
    return has_clocks_ || (activity_ && is_of_other_task(access.actor));
  }
  bool is_ordered_by_clocks(const Record& access, unsigned thread);
  bool covers(const Clock& clock, const Record& access);
  const Activity* task_of(Actor actor);
  [[nodiscard]] static Clock joined(const WarpOrder& warp, Mask lanes);
  Time tick(unsigned warp);

  const ActivityPtr activity_;
  const Actor first_actor_ = activity_ ? activity_->first : 0;
  const Actor actor_count_ = activity_ ? activity_->end - activity_->first : 0;
  const Actor task_floor_ = activity_ ? floor_of(activity_->before) : 0;
  Actor actor_ = 0;
  Time floor_ = 0;
  bool has_clocks_ = false;
  bool is_out_of_time_ = false;
  Clock acquired_;  // By all threads.
  std::vector<WarpOrder> warps_;
  std::array<Memo, 16> memos_;  // Emptied whenever a clock may go.
  std::array<ActivityPtr, 4> recent_tasks_;
  size_t oldest_task_ = 0;
};

}  // namespace opencudart::cpu::checkers
