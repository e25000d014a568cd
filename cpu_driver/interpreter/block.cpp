// Takes a block's warps in turn, and counts them at its barriers.
#include "cpu_driver/interpreter/block.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "cpu_driver/interpreter/cluster.hpp"
#include "cpu_driver/interpreter/report.hpp"

namespace opencudart::cpu {

Block::Block(Worker& worker, Cluster& cluster, unsigned rank)
    : worker_(worker),
      cluster_(cluster),
      rank_(rank),
      bank_(worker.grid.code.banks[static_cast<size_t>(Bank::block)].size),
      shared_(worker.grid.shared_end) {
  const Grid& grid = worker.grid;
  shared_region_ = {.begin = window::shared + grid.code.shared_begin,
                    .size = grid.shared_end - grid.code.shared_begin,
                    .bytes = shared_.data() + grid.code.shared_begin};
  warps_.reserve(grid.warps_per_block);
  for (unsigned index = 0; index < grid.warps_per_block; ++index) warps_.emplace_back(*this, index);
  std::iota(turn_order_.begin(), turn_order_.end(), 0);
  if (grid.launch.observe) observers_ = grid.launch.observe(*this);
  if (grid.launch.make_engine != nullptr) engine_ = grid.launch.make_engine(*this);
}

void Block::start(const Extent& index) {
  index_ = index;
  worker_.grid.fill_block_bank(bank_.data(), index);
  for (const unsigned barrier : LanesOf{std::exchange(barriers_in_use_, 0)}) barriers_[barrier] = {};
  if (!std::exchange(has_new_warps_, true)) std::ranges::for_each(warps_, &Warp::start);
  running_warps_ = all_lanes >> (warp_size - warps_.size());
  stalls_.reset();
  tell(&Observer::starting);
}

bool Block::forgives(Warp& warp, const Fault& fault) const {
  return std::ranges::any_of(observers_,
                             [&](const auto& observer) { return observer->forgives(warp, fault); });
}

bool Block::can_run_in_lockstep() const {
  return engine_ && !is_observed() && worker_.grid.launch.seed == 0 && barriers_in_use_ == 0 &&
         !cluster_.has_arrivals() && !stalls_;
}

Block::Round Block::run_round() {
  Round round;
  if (can_run_in_lockstep() && engine_->run_in_lockstep()) return {true, std::exchange(warps_[0].polls, 0)};
  round.polls = std::exchange(warps_[0].polls, 0);
  const std::span order{turn_order_.data(), warps_.size()};
  if (worker_.grid.launch.seed != 0) std::ranges::shuffle(order, worker_.random);
  for (const uint8_t index : order) {
    Warp& warp = warps_[index];
    if (!warp.is_runnable() || warp.is_asleep()) continue;
    warp.take_turn();
    if (is_observed() && observers_.front()->has_seen_enough()) observers_.clear();
    round.ran = true;
    round.polls += std::exchange(warp.polls, 0);
  }
  if ((!round.ran || stalls_) && is_stuck() && cluster_.is_stuck()) raise_deadlock(*this);
  if (is_finished()) tell(&Observer::finished);
  return round;
}

void Block::note_test(const Warp& warp, Mask stalled) {
  if (!stalls_ && stalled == 0) return;
  if (!stalls_) stalls_ = decltype(stalls_)::value_type{};
  Stall& stall = (*stalls_)[warp.index()];
  stall.twice = (stall.twice & ~warp.active) | (stall.once & stalled);
  stall.once = (stall.once & ~warp.active) | stalled;
}

PendingCopies& Block::copies() {
  if (!copies_) copies_ = std::make_unique<PendingCopies>(warps_.size());
  return *copies_;
}

Block& Block::owner_of(Address address) {
  const std::optional<unsigned> rank = window::rank_in(address);
  return rank && *rank < cluster_.blocks().size() ? *cluster_.blocks()[*rank] : *this;
}

bool Block::is_stuck() const {
  const auto can_go_on = [&](const Warp& warp) {
    if (warp.live != 0 && warp.groups().empty()) return true;  // It has not begun.
    const Mask stalled = stalls_ ? (*stalls_)[warp.index()].twice : 0;
    return std::ranges::any_of(
        warp.groups(), [&](const Group& group) { return group.can_run() && (group.lanes & ~stalled) != 0; });
  };
  return !is_finished() && std::ranges::none_of(warps_, can_go_on);
}

void Block::arrive(Warp& warp, const Arrival& arrival) {
  tell(&Observer::arriving, warp, arrival);
  Barrier& barrier = barriers_[arrival.barrier];
  barriers_in_use_ |= Mask{1} << arrival.barrier;
  ++barrier.arrivals;
  barrier.arrived |= Mask{1} << warp.index();
  barrier.expected = (arrival.threads + warp_size - 1) / warp_size;
  barrier.tally.voters += std::popcount(arrival.lanes);
  barrier.tally.ayes += std::popcount(arrival.votes);
  if (arrival.waits) {
    barrier.waiting |= Mask{1} << warp.index();
  } else {
    warp.pass_barrier({});
  }
  open_if_complete(arrival.barrier);
}

void Block::retire(const Warp& warp) {
  has_new_warps_ = false;
  running_warps_ &= ~(Mask{1} << warp.index());
  for (const unsigned barrier : LanesOf{barriers_in_use_}) open_if_complete(barrier);
}

// Warps that have exited count as arrived at a barrier for the whole block, however its size is written.
void Block::open_if_complete(unsigned index) {
  Barrier& barrier = barriers_[index];
  const bool whole_block = barrier.expected == 0 || barrier.expected == warps_.size();
  const uint32_t expected = whole_block ? std::popcount(running_warps_ | barrier.arrived) : barrier.expected;
  if (barrier.arrivals < expected) return;
  tell(&Observer::opening, index, barrier.waiting);
  for (const unsigned warp : LanesOf{barrier.waiting}) warps_[warp].pass_barrier(barrier.tally);
  barrier = {};
  barriers_in_use_ &= ~(Mask{1} << index);
}

}  // namespace opencudart::cpu
