#include "cpu_driver/checkers/order/block_order.hpp"

#include <algorithm>
#include <utility>

namespace opencudart::cpu::checkers {
namespace {

// A block's keys lie together, above those of the chains.
Clock::Key block_key(Actor actor) { return (Clock::Key{1} << 48) | Clock::Key{actor} << 11; }
Clock::Key warp_key(Actor actor, unsigned warp) { return block_key(actor) + 32 + warp; }
Clock::Key reads_key(Actor actor, unsigned warp) { return block_key(actor) + 64 + warp; }
Clock::Key thread_key(Actor actor, unsigned thread) { return block_key(actor) + 1024 + thread; }

}  // namespace

void LaneOrder::meet(Mask group, Mask live, Time now) {
  is_even_ = (live & ~group) == 0;
  if (is_even_) {
    floor_ = now;
    return;
  }
  if (!pairs_) pairs_ = std::make_unique<Lanes<Lanes<Time>>>();
  Lanes<Time> known{};
  for (const unsigned lane : LanesOf{group}) {
    for (unsigned other = 0; other < warp_size; ++other)
      known[other] = std::max(known[other], (*pairs_)[lane][other]);
    known[lane] = now;
  }
  for (const unsigned lane : LanesOf{group}) (*pairs_)[lane] = known;
}

void BlockOrder::start(Actor actor) {
  actor_ = actor;
  floor_ = 0;
  is_out_of_time_ = false;
  for (WarpOrder& warp : warps_) {
    warp.now = 1;
    warp.memory = {};
    warp.execution = {};
    if (std::exchange(warp.with_clocks, 0) != 0) warp.clocks = {};
  }
  if (!std::exchange(has_clocks_, false)) return;
  acquired_ = {};
  memos_ = {};
}

Time BlockOrder::tick(unsigned warp) {
  Time& now = warps_[warp].now;
  is_out_of_time_ |= now + 2 >= Record::pending;
  return is_out_of_time_ ? now : ++now;
}

Clock BlockOrder::joined(const WarpOrder& warp, Mask lanes) {
  Clock all;
  const void* last = nullptr;
  for (const unsigned lane : LanesOf{lanes & warp.with_clocks}) {
    if (std::exchange(last, warp.clocks[lane].identity()) != warp.clocks[lane].identity())
      all.join(warp.clocks[lane]);
  }
  return all;
}

void BlockOrder::meet(unsigned warp, Mask group, Mask live, bool orders_memory) {
  WarpOrder& it = warps_[warp];
  (orders_memory ? it.memory : it.execution).meet(group, live, tick(warp));
  // A lane often waits for a flag, and hands the news on in a vote or a shuffle.
  if ((it.with_clocks & group) != 0) acquire(warp, group, joined(it, group));
}

// Threads that have exited count as having come.
void BlockOrder::pass_whole_barrier() {
  for (unsigned warp = 0; warp < warps_.size(); ++warp) floor_ = std::max(floor_, tick(warp));
  for (WarpOrder& warp : warps_) {
    warp.now = floor_;
    if (warp.with_clocks == 0) continue;
    acquired_.join(joined(warp, all_lanes));
    warp.with_clocks = 0;
    warp.clocks = {};
    memos_ = {};
  }
}

Moment BlockOrder::take_moment(unsigned warp, Mask lanes) {
  const WarpOrder& it = warps_[warp];
  Moment moment{tick(warp), floor_, it.memory.floor(), it.execution.floor(), acquired_};
  moment.acquired.join(joined(it, lanes));
  return moment;
}

Clock BlockOrder::clock_of(const Moment& moment, unsigned warp, Mask lanes, Mask live) const {
  const Time whole_warp = (live & ~lanes) == 0 ? moment.now : moment.warp_floor;
  const Time covered = std::max(moment.block_floor, whole_warp);
  Clock own;  // Apart, since each addition to a large clock copies a path of it.
  own.raise(block_key(actor_), moment.block_floor);
  if (whole_warp > moment.block_floor) own.raise(warp_key(actor_, warp), whole_warp);
  if (moment.reads_floor > covered) own.raise(reads_key(actor_, warp), moment.reads_floor);
  for (unsigned other = 0; other < warp_size && covered < moment.now; ++other) {
    Time known = has_lane(lanes, other) ? moment.now : 0;
    for (const unsigned lane : LanesOf{lanes}) known = std::max(known, warps_[warp].memory.at(lane, other));
    if (known > covered) own.raise(thread_key(actor_, warp * warp_size + other), std::min(known, moment.now));
  }
  own.join(moment.acquired);
  return own;
}

void BlockOrder::acquire(unsigned warp, Mask lanes, const Clock& clock) {
  if (clock.is_empty()) return;
  WarpOrder& it = warps_[warp];
  Clock before;
  Clock after = clock;
  for (const unsigned lane : LanesOf{lanes}) {
    if (it.clocks[lane].identity() != before.identity()) {
      after = before = it.clocks[lane];
      after.join(clock);
    }
    it.clocks[lane] = after;
  }
  it.with_clocks |= lanes;
  has_clocks_ = true;
  memos_ = {};
}

const Activity* BlockOrder::task_of(Actor actor) {
  for (const ActivityPtr& task : recent_tasks_) {
    if (task && actor >= task->first && actor < task->end) return task.get();
  }
  return (recent_tasks_[oldest_task_++ % recent_tasks_.size()] = activity_of(actor)).get();
}

bool BlockOrder::covers(const Clock& clock, const Record& access) {
  if (clock.is_empty()) return false;
  const unsigned warp = access.thread() / warp_size;
  Memo& memo = memos_[(access.actor + 2 * warp + (&clock == &acquired_ ? 1 : 0)) % memos_.size()];
  if (memo.clock != clock.identity() || memo.actor != access.actor || memo.warp != warp) {
    const Activity* task = activity_ && is_of_other_task(access.actor) ? task_of(access.actor) : nullptr;
    const Time time = std::max(clock.at(block_key(access.actor)), clock.at(warp_key(access.actor, warp)));
    memo = {clock.identity(), access.actor, warp,
            task != nullptr && task->is_known_to(clock) ? UINT32_MAX : time};
  }
  return access.time() < memo.time || access.time() < clock.at(thread_key(access.actor, access.thread())) ||
         (!access.writes() && access.time() < clock.at(reads_key(access.actor, warp)));
}

bool BlockOrder::is_ordered_by_clocks(const Record& access, unsigned thread) {
  if (activity_ && is_of_other_task(access.actor)) {
    const Activity* task = task_of(access.actor);
    if (task != nullptr ? task->is_known_to(activity_->before) : knows(activity_->before, access.actor))
      return true;
  }
  return covers(acquired_, access) || covers(warps_[thread / warp_size].clocks[thread % warp_size], access);
}

}  // namespace opencudart::cpu::checkers
