#include "cpu_driver/checkers/races/flags.hpp"

namespace opencudart::cpu::checkers {
namespace {

using ir::Order;
using ir::Scope;

constexpr size_t index_of(Scope scope) { return scope >= Scope::device ? 1 : 0; }

Wide value_in(const Warp& warp, Row row, unsigned lane, unsigned size) {
  return size > sizeof(Word) ? warp.row<Wide>(row)[lane] : warp.row<Word>(row)[lane];
}

// while (atomicCAS(&lock, 0, 1) != 0)
bool tries_lock(const Warp& warp, const WarpAccess& access, unsigned lane) {
  const ir::Effect& effect = access.effect;
  if (effect.update != ir::Update::compare_and_swap || effect.use != ir::Use::polled ||
      effect.size > sizeof(Wide))
    return false;
  const Row expected = access.op.source(1);
  const Row wanted = access.op.source(2);
  return expected.bank != Bank::registers && wanted.bank != Bank::registers &&
         value_in(warp, expected, lane, effect.size) != value_in(warp, wanted, lane, effect.size);
}

// Code from before there was a memory model acts on what an atomic or a volatile read has told it, with no
// fence after it, as NVIDIA's own reduction does. That holds on a GPU, except for what a lock protects.
bool acquires_at_once(const ir::Effect& effect, bool is_lock) {
  if (effect.order == Order::volatile_) return effect.use >= ir::Use::tested;
  return ir::acquires(effect.order) || (effect.order == Order::unstated && !is_lock);
}

}  // namespace

void Flags::start() {
  warps_ = {};
  if (!within_block_.empty()) within_block_ = {};
  if (!in_shared_memory_.empty()) in_shared_memory_ = {};
}

Flags::WarpState& Flags::state_of(unsigned warp) {
  if (!warps_[warp]) warps_[warp] = std::make_unique<WarpState>();
  return *warps_[warp];
}

void Flags::fence(const Warp& warp, const ir::Effect& effect) {
  WarpState& state = state_of(warp.index());
  state.involved |= warp.active;
  for (const unsigned lane : LanesOf{warp.active}) {
    Thread& thread = state.threads[lane];
    if (effect.order != Order::release) {
      for (size_t scope = 0; scope <= index_of(effect.scope); ++scope)
        order_.acquire(warp.index(), lane_bits<>[lane], std::exchange(thread.seen[scope], {}));
      thread.section.acquired = std::max(thread.section.acquired, effect.scope);
    }
  }
  if (effect.order == Order::acquire) return;
  const Moment common = order_.take_moment(warp.index(), 0);
  for (const unsigned lane : LanesOf{warp.active}) {
    const Fence fence{order_.with_lane(common, warp.index(), lane)};
    std::fill_n(state.threads[lane].fences.begin(), index_of(effect.scope) + 1, fence);
  }
  if (task_ != nullptr && effect.scope == Scope::system) task_->note_signal_to_host();
}

Clock Flags::released_by(const Warp& warp, const ir::Effect& effect, unsigned lane, Scope scope) {
  if (effect.scope < scope) return {};
  if (ir::releases(effect.order)) return order_.release(warp.index(), lane_bits<>[lane], all_lanes);
  Fence& fence = state_of(warp.index()).threads[lane].fences[index_of(scope)];
  if (fence.moment.now != 0 && fence.clock.is_empty())
    fence.clock = order_.clock_of(fence.moment, warp.index(), lane_bits<>[lane], all_lanes);
  return fence.clock;
}

std::optional<Race> Flags::publish(const Warp& warp, const WarpAccess& access, unsigned lane) {
  const ir::Effect& effect = access.effect;
  const Address address = shadow_address(access, lane);
  WarpState& state = state_of(warp.index());
  Thread& thread = state.threads[lane];
  const Row stored = access.op.source(access.op.source_count - 1);
  const bool unlocks = has_lane(state.holding, lane) && address == thread.section.lock &&
                       (effect.kind == ir::Effect::Kind::store || effect.update != ir::Update::other) &&
                       value_in(warp, stored, lane, effect.size) == thread.section.free_value;
  const CriticalSection section = unlocks ? std::exchange(thread.section, {}) : CriticalSection{};
  if (unlocks) state.holding &= ~lane_bits<>[lane];

  // Had another thread held the lock first, a section without a fence at its start would have raced with it.
  const Clock in_block =
      section.covered >= Scope::block ? released_by(warp, effect, lane, Scope::block) : Clock{};
  if (const auto [clocks, key] = clocks_for(address); !in_block.is_empty()) clocks[key].join(in_block);
  if (task_ != nullptr && !window::any_holds(address) && section.covered >= Scope::device) {
    const bool is_one_release = ir::releases(effect.order) && effect.scope >= Scope::device;
    publish_to_device(address, is_one_release ? in_block : released_by(warp, effect, lane, Scope::device),
                      section.last_access != 0 && !section.has_written);
  }

  // Had one held it next, a section without a fence at its end would have.
  if (!section.conflict || !section.has_written) return std::nullopt;
  const Scope needed = section.conflict->earlier.actor == order_.actor() ? Scope::block : Scope::device;
  const bool is_released = (ir::releases(effect.order) && effect.scope >= needed) ||
                           thread.fences[index_of(needed)].moment.now > section.last_access;
  return is_released ? std::nullopt : section.conflict;
}

void Flags::publish_to_device(Address address, const Clock& clock, bool is_by_reader) {
  if (clock.is_empty()) return;
  Page& page = pages_[address];
  const std::scoped_lock lock{page};
  if (!page.released) page.released = std::make_unique<std::map<Address, Released>>();
  Released& flag = (*page.released)[address];
  if (const ActivityPtr& own = order_.activity(); flag.task != own) {
    if (flag.task && !flag.has_several_tasks && flag.task->is_known_to(own->before)) flag = {};
    if (flag.task) flag.clock.join(flag.task->before);
    flag.has_several_tasks = flag.task != nullptr;
    flag.task = own;
  }
  (is_by_reader ? flag.by_readers : flag.clock).join(clock);
}

Released Flags::observe_from_device(Address address) {
  Page& page = pages_[address];
  std::unique_lock lock{page};
  Released flag;
  if (page.released && page.released->contains(address)) flag = page.released->at(address);
  const bool is_on_host = page.is_on_host;
  lock.unlock();

  const ActivityPtr& own = order_.activity();
  if (flag.task && flag.task != own && !flag.has_several_tasks && flag.task->is_known_to(own->before))
    flag = {};
  const bool is_of_others = flag.has_several_tasks || (flag.task && flag.task != own);
  if (is_of_others) flag.clock.join(flag.task->before);
  if (is_on_host) flag.clock.join(host_clock());
  if (is_of_others) task_->learn(flag.clock);
  return flag;
}

void Flags::observe(const Warp& warp, const WarpAccess& access, unsigned lane) {
  const ir::Effect& effect = access.effect;
  const Address address = shadow_address(access, lane);
  const auto [clocks, key] = clocks_for(address);
  const auto local = clocks.find(key);
  const bool reaches_device =
      task_ != nullptr && !window::any_holds(address) && effect.scope >= Scope::device;
  Released from_device = reaches_device ? observe_from_device(address) : Released{};
  const std::array seen{local != clocks.end() ? local->second : Clock{}, from_device.clock};

  const bool is_lock = tries_lock(warp, access, lane);
  for (size_t scope = 0; scope < seen.size(); ++scope) {
    if (seen[scope].is_empty()) continue;
    acquires_at_once(effect, is_lock) ? order_.acquire(warp.index(), lane_bits<>[lane], seen[scope])
                                      : state_of(warp.index()).threads[lane].seen[scope].join(seen[scope]);
  }

  const Wide expected = is_lock ? value_in(warp, access.op.source(1), lane, effect.size) : 0;
  if (!is_lock || value_in(warp, access.op.result(), lane, effect.size) != expected) return;
  WarpState& state = state_of(warp.index());
  state.involved |= lane_bits<>[lane];
  state.holding |= lane_bits<>[lane];
  state.threads[lane].section = {.lock = address,
                                 .free_value = expected,
                                 .acquired = ir::acquires(effect.order) ? effect.scope : Scope::none,
                                 .readers = std::move(from_device.by_readers)};
}

void Flags::note_locked_access(unsigned warp, unsigned lane, bool writes) {
  CriticalSection& section = warps_[warp]->threads[lane].section;
  section.covered = std::min(section.covered, section.acquired);
  section.last_access = order_.now(warp);
  section.has_written |= writes;
  if (writes) order_.acquire(warp, lane_bits<>[lane], std::exchange(section.readers, {}));
}

void Flags::note_locked_conflict(unsigned warp, unsigned lane, const Race& race) {
  std::optional<Race>& kept = warps_[warp]->threads[lane].section.conflict;
  if (!kept || race.earlier.actor != order_.actor()) kept = race;
}

void Flags::note_barrier(unsigned warp) {
  for (const unsigned lane : LanesOf{holding_locks(warp)}) {
    CriticalSection& section = warps_[warp]->threads[lane].section;
    section.has_written = true;
    order_.acquire(warp, lane_bits<>[lane], std::exchange(section.readers, {}));
  }
}

}  // namespace opencudart::cpu::checkers
