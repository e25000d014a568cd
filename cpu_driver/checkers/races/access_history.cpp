#include "cpu_driver/checkers/races/access_history.hpp"

#include "cpu_driver/checkers/libraries.hpp"
#include "cpu_driver/checkers/races/stored_bytes.hpp"
#include "cpu_driver/checkers/shadow/cell_run.hpp"

namespace opencudart::cpu::checkers {
namespace {

using Kind = ir::Effect::Kind;

// Of lanes that read one address, the first and the last stand for all.
Mask distinct_lanes(const WarpAccess& access) {
  if (access.pattern != Pattern::repeated || access.effect.writes()) return access.lanes;
  const Lanes<Address>& at = access.addresses;
  Mask lanes = 0x8000'0001;
  for (unsigned lane = group_size; lane < warp_size; lane += group_size)
    lanes |= at[lane] != at[lane - group_size] ? Mask{3} << (lane - 1) : 0;
  return lanes;
}

bool signals(const ir::Effect& effect) {
  return effect.kind == Kind::store ||
         (effect.kind == Kind::atomic &&
          (effect.scope == ir::Scope::system || effect.update == ir::Update::exchange));
}

}  // namespace

// For a cell: one lane's access, against those that the cell remembers.
struct AccessHistory::Judge {
  AccessHistory& history;
  Warp& warp;
  const WarpAccess* access;  // Null for an op that is no plain access.
  Record own;
  Address address = 0;
  bool is_shared = false;
  bool holds_lock = false;
  bool rewrites = false;
  std::tuple<SiteId, bool, int> last_allowed{0, false, -1};

  // Each block starts on shared memory that the last one has left.
  [[nodiscard]] bool is_present(Actor actor) const {
    return is_shared && history.grid_.blocks_per_cluster == 1 ? actor == own.actor : actor != 0;
  }
  [[nodiscard, gnu::always_inline]] bool is_ordered(const Record& old) {
    const bool is_known = history.order_.is_ordered(old, own.thread());
    if (holds_lock && is_known) [[unlikely]]
      history.note_order_under_lock(*this, old);
    return is_known;
  }
  void conflict(const Cell& cell, const Record& old) {
    const std::tuple other{old.site, old.writes(), own.distance_to(old)};
    if (other != last_allowed && !history.judge_conflict(*this, cell, old)) last_allowed = other;
  }
};

// The same, but it reports nothing.
struct AccessHistory::Trial {
  Judge& judge;
  bool has_conflict = false;

  [[nodiscard]] bool is_present(Actor actor) const { return judge.is_present(actor); }
  [[nodiscard]] bool is_ordered(const Record& old) const { return judge.is_ordered(old); }
  void conflict(const Cell& /*cell*/, const Record& /*old*/) { has_conflict = true; }
};

[[gnu::always_inline]] inline void AccessHistory::add(Judge& judge, PageWalk& walk, Address begin,
                                                      uint64_t size, uint8_t writing, bool is_weak) {
  judge.is_shared = window::holds(window::shared, begin);
  for (Address word = begin & ~Address{3}; word < begin + size; word += 4) {
    judge.address = std::max(word, begin);
    judge.own.flags =
        writing | (size >= 4 && begin % 4 == 0 && size % 4 == 0 ? Record::all_bytes
                                                                : bytes_in(word, begin, begin + size));
    if (!judge.is_shared && walk.move_to(word)) task_->note_use(walk.page(), word, writing != 0);
    Cell& cell = judge.is_shared ? shared_cell(word) : walk.page().cell(word);
    cell.add(judge.own, is_weak, judge);
  }
}

void AccessHistory::check(Warp& warp, unsigned lane, Address address, uint64_t size, const ir::Effect& effect,
                          Time time, bool rewrites) {
  Judge judge{*this,
              warp,
              nullptr,
              {order_.actor(), Record::stamp_of(time, warp.index() * warp_size + lane),
               sites_.find(warp, effect, effect.writes())}};
  judge.rewrites = rewrites;
  PageWalk walk{pages_};
  add(judge, walk, address, size, effect.writes() ? Record::writing : 0, effect.order == ir::Order::weak);
}

void AccessHistory::check(Warp& warp, const WarpAccess& access) {
  const ir::Effect& effect = access.effect;
  // The word around a narrower atomic value has bytes that are other threads' own.
  const bool is_widened = access.size < effect.size && effect.size <= 4 && effect.use >= ir::Use::polled;
  if (effect.kind == Kind::load && is_widened) return;
  if (task_ == nullptr) ++grid_.code.observed_steps;

  const uint8_t writing = effect.writes() ? Record::writing : 0;
  const bool is_weak = effect.order == ir::Order::weak;
  const bool is_masked = effect.kind == Kind::atomic && access.size < effect.size;
  const Mask holding = effect.kind != Kind::atomic ? flags_.holding_locks(warp.index()) : 0;
  const uint32_t stamp = Record::stamp_of(order_.now(warp.index()), warp.index() * warp_size);
  Judge judge{*this, warp, &access, {order_.actor(), 0, sites_.find(warp, effect, effect.writes())}};
  PageWalk walk{pages_};
  Mask left = distinct_lanes(access);
  if (access.pattern == Pattern::consecutive && left == all_lanes && holding == 0 && is_weak &&
      access.size == effect.size && access.size >= 4 && order_.are_lanes_alike(warp.index()))
    left = check_runs(judge, walk, access, stamp);
  for (const unsigned lane : LanesOf{left}) {
    const Address address = shadow_address(access, lane);
    if (window::any_holds(address) ? !window::holds(window::shared, address) : task_ == nullptr) continue;
    judge.own.stamp = stamp + lane;
    judge.holds_lock = has_lane(holding, lane);
    if (judge.holds_lock) flags_.note_locked_access(warp.index(), lane, effect.writes());
    if (!is_masked) {
      add(judge, walk, address, access.size, writing, is_weak);
    } else if (const auto [offset, size] = changed_bytes(warp, access, lane); size != 0) {
      add(judge, walk, address + offset, size, writing, is_weak);
    }
    if (!is_weak && !judge.is_shared && walk.is_on_host() && signals(effect)) task_->note_signal_to_host();
  }
}

// The usual case, in which what the first lane of a run does to its cell holds for the rest. The result is
// the lanes that are still to be checked.
Mask AccessHistory::check_runs(Judge& judge, PageWalk& walk, const WarpAccess& access, uint32_t stamp) {
  const bool writes = access.effect.writes();
  judge.own.flags = Record::all_bytes | (writes ? Record::writing : 0);
  Mask left = all_lanes;
  for (unsigned lane = 0, count = 0; lane < warp_size; lane += count) {
    const Address begin = access.addresses[lane];
    const Address room = (Page::size - begin % Page::size) / access.size;
    count = group_size;
    while (lane + count < warp_size && count + group_size <= room &&
           access.addresses[lane + count] == begin + Address{count} * access.size)
      count += group_size;
    judge.is_shared = window::holds(window::shared, begin);
    if (!judge.is_shared && (task_ == nullptr || window::any_holds(begin) || count > room)) continue;
    if (!judge.is_shared && walk.move_to(begin)) task_->note_use(walk.page(), begin, writes);

    Cell& first = judge.is_shared ? shared_cell(begin) : walk.page().cell(begin);
    CellRun run{{&first, count * access.size / 4}, access.size / 4};
    judge.own.stamp = stamp + lane;
    if (!run.is_regular(judge.own)) continue;
    Cell after = first;
    Trial trial{judge};
    const int slot = after.add(judge.own, /*is_weak=*/true, trial);
    if (trial.has_conflict) continue;
    run.fill(after, slot);
    left &= ~(all_lanes >> (warp_size - count) << lane);
  }
  return left;
}

// A write that a strong read has seen comes before whatever follows that read.
void AccessHistory::note_observed_writes(const Warp& warp, const WarpAccess& access, unsigned lane) {
  const Address address = shadow_address(access, lane);
  const bool is_shared = window::holds(window::shared, address);
  if (!is_shared && (task_ == nullptr || window::any_holds(address))) return;
  const Record own{order_.actor(), Record::stamp_of(0, warp.index() * warp_size + lane),
                   sites_.find(warp, access.effect, access.effect.writes()), Record::all_bytes};
  PageWalk walk{pages_};
  for (Address word = address & ~Address{3}; word < address + access.effect.size; word += 4) {
    if (!is_shared) walk.move_to(word);
    Cell& cell = is_shared ? shared_cell(word) : walk.page().cell(word);
    for (int slot = 0; slot < Cell::size; ++slot) {
      const Record old = cell[slot];
      // The lanes of an atomic take their turns in order, so it has not seen the later ones.
      const bool is_own =
          own.distance_to(old) == 0 &&
          (old.thread() == own.thread() || (old.site == own.site && old.thread() > own.thread()));
      if (old.actor == 0 || !old.writes() || is_own || !may_be_concurrent(own, old)) continue;
      const bool is_news = old.site == transfer_site && !order_.is_ordered(old, own.thread());
      if (const ActivityPtr sender = is_news ? activity_of(old.actor) : nullptr) {
        order_.acquire(warp.index(), lane_bits<>[lane], sender -> after());
        task_->learn(sender->after());
      }
      if (old.site != transfer_site) cell.clear(slot);
    }
  }
}

[[gnu::noinline]] void AccessHistory::note_order_under_lock(const Judge& judge, const Record& old) {
  const Record& own = judge.own;
  const bool conflicts = (old.flags & own.flags & Record::all_bytes) != 0 && (old.writes() || own.writes());
  const bool is_of_launch =
      task_ == nullptr || (old.actor >= task_->activity()->first && old.actor < task_->activity()->end);
  if (conflicts && is_of_launch && !order_.is_plainly_ordered(old, own.thread()) &&
      !may_be_concurrent(own, old))
    flags_.note_locked_conflict(judge.warp.index(), own.thread() % warp_size,
                                {own, old, judge.address, false, true});
}

[[gnu::noinline]] bool AccessHistory::judge_conflict(const Judge& judge, const Cell& cell,
                                                     const Record& old) {
  const Record& own = judge.own;
  if ((task_ == nullptr && own.distance_to(old) == 0) || may_be_concurrent(own, old)) return false;
  report(judge.warp, {own, old, judge.address, has_same_value(judge, cell, old), judge.holds_lock});
  return true;
}

// Threads that all store one value, and then read it, are a class of their own.
bool AccessHistory::has_same_value(const Judge& judge, const Cell& cell, const Record& old) {
  const Record& own = judge.own;
  int rival_writes = 0;
  bool has_warp_written = false;
  for (int slot = 0; slot < Cell::size; ++slot) {
    const Record other = cell[slot];
    if (!judge.is_present(other.actor) || !other.writes() ||
        (other.flags & own.flags & Record::all_bytes) == 0 || other.time() == Record::pending)
      continue;
    const bool is_rival = !order_.is_ordered(other, own.thread());
    const bool is_plain = site(other.site).effect.kind != Kind::atomic;
    rival_writes += is_rival && is_plain ? 1 : 0;
    has_warp_written |= other.distance_to(own) == 0 && other.site == old.site && other.stamp != old.stamp;
  }
  if (!own.writes()) return has_warp_written && rival_writes != 0 && !differing_writes_.contains(old.site);
  if (rival_writes == 0) return false;
  const bool is_of_this_op =
      old.actor == own.actor && old.site == own.site && old.stamp / warp_size == own.stamp / warp_size;
  const bool is_same =
      judge.access == nullptr
          ? judge.rewrites
          : stores_same_bytes(judge.warp, *judge.access, own.thread() % warp_size,
                              is_of_this_op ? std::optional{old.thread() % warp_size} : std::nullopt);
  if (!is_same) differing_writes_.insert(own.site);
  return is_same;
}

void AccessHistory::report(const Warp& warp, const Race& race) {
  const Activity* own = task_ != nullptr ? task_->activity().get() : nullptr;
  const bool is_of_launch =
      own == nullptr || (race.earlier.actor >= own->first && race.earlier.actor < own->end);
  const bool follows_earlier_block = is_of_launch && race.earlier.actor < race.later.actor;
  if (follows_earlier_block && !race.earlier.writes() &&
      orders_reads_by_relaxed_flags(grid_.code.routines[0].name))
    return;
  findings::Count*& count = counts_[{race.later.site, race.earlier.site, race.has_same_value, is_of_launch,
                                     race.earlier.site == transfer_site ? race.earlier.actor : 0}];
  if (count != nullptr) {
    count->fetch_add(1, std::memory_order_relaxed);
  } else {
    count = &findings::report(describe_race(race, warp, own));
  }
}

}  // namespace opencudart::cpu::checkers
