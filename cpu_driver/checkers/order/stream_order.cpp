#include "cpu_driver/checkers/order/stream_order.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "base/findings/finding.hpp"

namespace opencudart::cpu::checkers {
namespace {

constexpr Clock::Key floor_key = 0;  // A chain's key is its number.
constexpr size_t most_remembered = 1 << 16;
constexpr size_t most_searched = 32;

struct History {
  std::mutex mutex;
  std::deque<ActivityPtr> activities;
  std::vector<Actor> chain_ends{0};
  size_t next_tried = 0;
  Actor next = 1;
  Clock host;

  [[nodiscard]] auto find(Actor actor) const {
    return std::ranges::upper_bound(activities, actor, {}, [](const ActivityPtr& it) { return it->end; });
  }

  void advance_floor(Clock& clock) const {
    Actor floor = floor_of(clock);
    auto activity = find(floor);
    for (size_t left = most_searched;
         left != 0 && activity != activities.end() && (*activity)->is_known_to(clock); --left)
      floor = (*activity++)->end;
    clock.raise(floor_key, floor);
  }

  uint32_t chain_for(const Clock& clock, uint32_t preferred) {
    const auto can_continue = [&](size_t chain) {
      return chain != 0 && std::max(floor_of(clock), clock.at(chain)) >= chain_ends[chain];
    };
    if (can_continue(preferred)) return preferred;
    for (size_t left = std::min(most_searched, chain_ends.size()); left != 0; --left) {
      next_tried = (next_tried + 1) % chain_ends.size();
      if (can_continue(next_tried)) return next_tried;
    }
    chain_ends.push_back(0);
    return chain_ends.size() - 1;
  }
};

History& history() {
  static History& instance = *new History;
  return instance;
}

}  // namespace

bool Activity::is_known_to(const Clock& clock) const {
  return floor_of(clock) >= end || clock.at(chain) >= end;
}

Clock Activity::after() const {
  Clock clock = before;
  clock.raise(chain, end);
  if (floor_of(clock) >= first) clock.raise(floor_key, end);
  return clock;
}

Actor floor_of(const Clock& clock) { return std::max<Actor>(clock.at(floor_key), 1); }

ActivityPtr start_activity(Activity described, const TaskOrder& order) {
  const auto activity = std::make_shared<Activity>(std::move(described));
  activity->site = order.site;
  activity->before = order.clock;
  const uint64_t actors = uint64_t{activity->grid[0]} * activity->grid[1] * activity->grid[2];

  History& all = history();
  const std::scoped_lock lock{all.mutex};
  if (actors >= UINT32_MAX - all.next) {
    findings::note_unchecked("Races went unchecked after the first 4 billion blocks and copies.");
    return activity;
  }
  all.advance_floor(activity->before);
  activity->chain = all.chain_for(activity->before, order.chain);
  activity->first = all.next;
  activity->end = all.chain_ends[activity->chain] = all.next += actors;
  all.activities.push_back(activity);
  if (all.activities.size() > most_remembered) all.activities.pop_front();
  return activity;
}

ActivityPtr activity_of(Actor actor) {
  History& all = history();
  const std::scoped_lock lock{all.mutex};
  const auto found = all.find(actor);
  return found != all.activities.end() && (*found)->first <= actor ? *found : nullptr;
}

bool knows(const Clock& clock, Actor actor) {
  if (actor < floor_of(clock)) return true;
  const ActivityPtr activity = activity_of(actor);
  if (!activity)
    findings::note_unchecked(
        "Races between streams went unchecked where 65,536 launches and copies lay between.");
  return !activity || activity->is_known_to(clock);
}

Clock host_clock() {
  const std::scoped_lock lock{history().mutex};
  return history().host;
}

void raise_host_clock(const Clock& clock) {
  History& all = history();
  const std::scoped_lock lock{all.mutex};
  all.host.join(clock);
  // Each activity is passed once, so this can go all the way.
  for (Actor before = 0; std::exchange(before, floor_of(all.host)) != floor_of(all.host);)
    all.advance_floor(all.host);
}

Clock clock_of_everything() {
  const std::scoped_lock lock{history().mutex};
  Clock clock;
  clock.raise(floor_key, history().next);
  return clock;
}

}  // namespace opencudart::cpu::checkers
