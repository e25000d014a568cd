// The interpreter's loop, and the rule for which lanes of a warp run next.
#include "cpu_driver/interpreter/warp.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "cpu_driver/interpreter/cluster.hpp"
#include "cpu_driver/interpreter/report.hpp"

namespace opencudart::cpu {

using State = Group::State;

bool Group::runs_before(const Group& other) const {
  if (frame->depth != other.frame->depth) return frame->depth > other.frame->depth;
  // Which of two codes lies lower in memory differs from run to run.
  if (frame->routine->code != other.frame->routine->code) return frame->routine->code->callees != nullptr;
  return next < other.next;
}

Frame& FramePool::make(const Routine& routine) {
  const size_t bytes =
      routine.register_bytes + (routine.register_slots + size_t{1}) * Frame::spare_bytes_per_slot;
  return frames_.emplace_back(Frame{.routine = &routine, .registers = Buffer{bytes}});
}

Warp::Warp(Block& block, unsigned index)
    : words{},  // A shuffle may read a lane that has left nothing.
      wides{},
      block_(block),
      grid_(block.worker().grid),
      regions_(block.worker().regions),
      frames_(block.worker().frames),
      index_(index) {
  banks_ = {nullptr, grid_.launch_bank(), block.bank(), grid_.warp_bank(index), grid_.instance_bank()};
}

void Warp::start() {
  const unsigned threads = grid_.threads_per_block - index_ * warp_size;
  live = threads >= warp_size ? all_lanes : lane_bits<>[threads] - 1;
  has_begun_ = false;
  group_count_ = 0;
  is_observed_ = false;
  suspected = 0;
  straying = 0;
  is_watched_closely = false;
  cluster_arrivals_ = 0;
  fairness.reset();
}

void Warp::place(Frame& frame, const Op* next) {
  begin_in(frame);
  adopt(&frame, next, live);
}

void Warp::begin(Frame& frame) {
  block_.note_warp_begun();
  has_begun_ = true;
  active = live;
  push_frame(frame, nullptr);
}

void Warp::wait_for_turn(int32_t turn) {
  next_turn_ = turn;
  suspend(State::ready);
}

void Warp::take_turn() {
  wake_time_ = {};
  patience = std::exchange(next_turn_, turn_length);
  turn_has_ended_ = false;
  is_observed_ = block_.is_observed();
  if (!has_begun_) {  // Only now, so that warps which run one after another share one set of registers.
    begin(frames_.take(grid_.code.routines[0]));
  } else {
    // Lanes that gave way stay behind until the others have given way too, or can go no further.
    if (std::ranges::count(groups(), State::ready, &Group::state) == 0) make_ready(State::yielded);
    resume();
  }
  while (active != 0) {
    if (is_observed_) {
      run_while_observed();
    } else if (Engine* engine = block_.engine()) {
      engine->run(*this);
    }
    while (next_ < stop_) {
      const Op& op = *next_++;
      op.run(*this, op);
    }
    if (active != 0) suspend(State::ready);
    if (live != 0 && !turn_has_ended_) resume();
  }
  blocked_ = live != 0 && std::ranges::none_of(groups(), &Group::can_run);
}

void Warp::run_while_observed() {
  while (next_ < stop_) {
    const Op& op = *next_++;
    const OpFacts& facts = frame_->routine->code->facts_of(op);
    facts.effect.kind != ir::Effect::Kind::none || is_watched_closely ? run_observed(*this, op, facts)
                                                                      : op.run(*this, op);
  }
}

void Warp::make_ready(State waiting) {
  for (Group& group : std::span{groups_.data(), group_count_}) {
    if (group.state == waiting) group.state = State::ready;
  }
}

void Warp::park(Group group) {
  for (Group& other : std::span{groups_.data(), group_count_}) {
    if (other.next != group.next || other.frame != group.frame) continue;
    if (other.state != group.state && !(other.can_run() && group.can_run())) continue;
    other.lanes |= group.lanes;
    other.state = std::max(other.state, group.state);
    return;
  }
  groups_[group_count_++] = group;
}

void Warp::suspend(State state) {
  park({frame_, next_, active, state});
  active = 0;
  stop_ = next_;
}

void Warp::adopt(Frame* frame, const Op* next, Mask lanes) {
  frame_ = frame;
  banks_[static_cast<size_t>(Bank::registers)] = frame->registers.data();
  next_ = next;
  active = lanes;
  stop_ = std::to_address(frame->routine->code->ops.end());
}

void Warp::resume() {
  while (meeting_ != 0 && release_one_meeting()) continue;
  Group* best = nullptr;
  for (Group& group : std::span{groups_.data(), group_count_}) {
    if (group.state != State::ready) continue;
    if (best == nullptr || group.runs_before(*best)) best = &group;
  }
  if (best == nullptr) return;
  adopt(best->frame, best->next, best->lanes);
  *best = groups_[--group_count_];
  for (size_t i = group_count_; i-- > 0;) {
    const Group& other = groups_[i];
    if (other.state != State::ready || other.frame != frame_) continue;
    if (other.next != next_) {
      stop_ = std::min(stop_, other.next);
    } else {  // They left a barrier at the place where these lanes had come by another way.
      active |= other.lanes;
      groups_[i] = groups_[--group_count_];
    }
  }
  if (group_count_ == 0) fairness.reset();
}

void Warp::set_aside(const Op* target, Mask lanes) {
  park({frame_, target, lanes, State::ready});
  active &= ~lanes;
  stop_ = std::min(stop_, target);
}

void Warp::diverge(const Op* target, Mask lanes) {
  if (target >= next_) return set_aside(target, lanes);
  set_aside(next_, active & ~lanes);
  next_ = target;
}

// The warp's other lanes run for the rest of the turn.
void Warp::give_way() {
  patience = turn_length;
  suspend(State::yielded);
}

// Other warps run, and then these lanes go on.
void Warp::end_turn() {
  turn_has_ended_ = true;
  suspend(State::ready);
}

void Warp::sleep(std::chrono::nanoseconds time) {
  if (time.count() != 0) wake_time_ = Clock::now() + time;
  fairness.note(Fairness::Sign::stalled);
  end_turn();
}

void Warp::meet_apart(const Op& op, const Word* members) {
  Mask wanted = 0;
  for (const unsigned lane : LanesOf{active}) wanted |= members_[lane] = members[lane];
  if ((wanted & live & ~active) == 0) {
    block_.tell(&Observer::meeting, *this, op, active, members);
    return op.inner(*this, op);
  }
  meeting_ |= active;
  suspend(State::awaits_lanes);
}

// Every lane of a meeting gets its result before any goes on, and could overwrite what it left for the
// others.
bool Warp::release_one_meeting() {
  for (Mask untried = meeting_; untried != 0;) {
    const Mask members = members_[first_lane(untried)];
    const Mask present = lanes_where(untried, [&](unsigned lane) { return members_[lane] == members; });
    untried &= ~present;
    if ((members & live & ~present) != 0) continue;

    meeting_ &= ~present;
    for (size_t i = group_count_; i-- > 0;) {
      const Group group = groups_[i];
      if (group.state != State::awaits_lanes || (group.lanes & present) == 0) continue;
      groups_[i].lanes &= ~present;
      if (groups_[i].lanes == 0) groups_[i] = groups_[--group_count_];
      adopt(group.frame, group.next, group.lanes & present);
      block_.tell(&Observer::meeting, *this, current_op(), present, members_.data());
      current_op().inner(*this, current_op());
      suspend(State::ready);
    }
    return true;
  }
  return false;
}

void Warp::arrive(const Arrival& arrival) {
  if (arrival_.lanes == 0) {
    arrival_ = arrival;
  } else if (arrival_.barrier == arrival.barrier) {  // Otherwise the warp is never complete at either.
    arrival_.lanes |= arrival.lanes;
    arrival_.votes |= arrival.votes;
    arrival_.waits |= arrival.waits;
  }
  suspend(State::awaits_barrier);
  // Even the warp that opens the barrier waits for its turn, so that warps keep their order.
  turn_has_ended_ = arrival_.lanes == live && arrival_.waits;
  arrive_if_complete();
}

void Warp::arrive_if_complete() {
  if (arrival_.lanes == live) block_.arrive(*this, std::exchange(arrival_, {}));
}

void Warp::pass_barrier(Counts result) {
  tally = result;
  blocked_ = false;
  make_ready(State::awaits_barrier);
}

// Unlike the block's barriers, this one counts threads, and those that arrive go on at once.
void Warp::arrive_at_cluster() {
  cluster_arrivals_ |= active;
  suspend(State::ready);
  block_.cluster().note_arrival();
  block_.cluster().open_barrier_if_complete();
}

void Warp::wait_for_cluster() {
  if (const Mask early = active & cluster_arrivals_; early != 0) {
    if (early == active) return suspend(State::awaits_cluster);
    park({frame_, next_, early, State::awaits_cluster});
    active &= ~early;
  }
}

void Warp::pass_cluster_barrier() {
  cluster_arrivals_ = 0;
  make_ready(State::awaits_cluster);
  blocked_ &= std::ranges::none_of(groups(), &Group::can_run);
}

void Warp::push_frame(Frame& frame, Frame* caller) {
  const Routine& routine = *frame.routine;
  const uint64_t base = caller == nullptr ? 0 : ptx::align_up(caller->top, routine.frame.alignment);
  const size_t stack_used = caller == nullptr ? 0 : caller->stack_used;
  frame.caller = caller;
  frame.call = caller == nullptr ? nullptr : &current_op();
  frame.lanes = active;
  frame.depth = caller == nullptr ? 0 : caller->depth + 1;
  frame.base = frame.top = base;
  frame.stack_used = stack_used;
  adopt(&frame, next_, active);
  block_.tell(&Observer::entered, *this);
  grow_frame(base + routine.frame.size, routine.stack_charge());
  next_ = &routine.code->ops[routine.entry];  // Not before, so that an overflow is reported at the call.
}

void Warp::grow_frame(uint64_t top, uint64_t charge) {
  constexpr uint64_t most_local_bytes = 16 << 20;
  frame_->stack_used += charge;
  if (frame_->stack_used > grid_.code.stack_need + grid_.launch.stack_bytes || top > most_local_bytes)
    raise_overflow();
  const uint32_t old_top = std::exchange(frame_->top, top);
  if (top > local_stride_) enlarge_local_memory(top);
  block_.tell(&Observer::grew_frame, *this, old_top);
}

void Warp::raise_overflow() const {
  raise(*this, first_lane(active), CUDA_ERROR_ILLEGAL_ADDRESS, "stack overflow",
        {fmt::format("{} calls deep, the stack is past its limit of {} bytes: raise cudaLimitStackSize",
                     frame_->depth, grid_.launch.stack_bytes)});
}

void Warp::enlarge_local_memory(uint64_t least) {
  // An odd number of cache lines, so that the lanes' copies of a variable fall into different cache sets.
  const uint32_t stride = ptx::align_up(std::max<uint64_t>(least, 2 * uint64_t{local_stride_}), 64) | 64;
  Buffer larger{size_t{stride} * warp_size};
  for (unsigned lane = 0; lane < warp_size && local_stride_ != 0; ++lane) {
    std::memcpy(larger.data() + size_t{lane} * stride, local_memory(lane), local_stride_);
  }
  local_ = std::move(larger);
  local_stride_ = stride;
}

void Warp::enter(const Routine& routine) {
  if (routine.polls) fairness.note(Fairness::Sign::polled);
  push_frame(frames_.take(routine), frame_);
}

void Warp::vacate(Frame& frame) {
  frame.lanes &= ~active;
  if (frame.lanes == 0) frames_.give_back(frame);
}

void Warp::leave() {
  Frame& frame = *frame_;
  adopt(frame.caller, frame.call + 1, active);
  vacate(frame);
  if (group_count_ != 0) suspend(State::ready);
}

void Warp::exit() {
  for (Frame* frame = frame_; frame != nullptr; frame = frame->caller) vacate(*frame);
  live &= ~active;
  active = 0;
  stop_ = next_;
  block_.cluster().open_barrier_if_complete();
  if (live == 0) return block_.retire(*this);
  arrive_if_complete();
}

}  // namespace opencudart::cpu
