// A warp's state while it runs, and the scheduling of its lanes when they diverge.
#pragma once

#include <chrono>
#include <deque>
#include <span>
#include <utility>

#include "base/arch/processor.hpp"
#include "cpu_driver/interpreter/code.hpp"
#include "cpu_driver/interpreter/fairness.hpp"

namespace opencudart::cpu {

class Block;
class Grid;
class RegionCache;

// One call, made by some lanes of a warp together.
struct Frame {
  static constexpr size_t spare_bytes_per_slot = 32;  // After the rows, for an engine.

  const Routine* routine = nullptr;
  Frame* caller = nullptr;
  const Op* call = nullptr;
  Mask lanes = 0;  // Those that have not yet left it.
  uint32_t depth = 0;
  uint32_t base = 0;  // Its part of each lane's local memory is [base, top).
  uint32_t top = 0;
  size_t stack_used = 0;
  Buffer registers;
  Frame* next_idle = nullptr;
  std::shared_ptr<void> shadow;  // For an observer.
};

// A worker's frames. The latest one given back is the next one taken, so its registers are still in the
// cache.
class FramePool {
 public:
  explicit FramePool(const Code& code) : code_(code), idle_(code.routines.size()) {}

  Frame& take(const Routine& routine) {
    Frame*& idle = idle_of(routine);
    if (idle == nullptr) idle = &make(routine);
    return *std::exchange(idle, idle->next_idle);
  }
  void give_back(Frame& frame) { frame.next_idle = std::exchange(idle_of(*frame.routine), &frame); }

 private:
  Frame& make(const Routine& routine);
  Frame*& idle_of(const Routine& routine) {
    return routine.code == &code_ ? idle_[routine.number] : idle_callees_[routine.number];
  }

  const Code& code_;
  std::deque<Frame> frames_;
  std::vector<Frame*> idle_;                           // For each routine.
  std::unordered_map<uint32_t, Frame*> idle_callees_;  // A launch may call few of very many.
};

// Lanes at the same place. The deepest call's lowest address runs first, and groups that meet merge.
struct Group {
  enum class State : uint8_t { ready, yielded, awaits_lanes, awaits_barrier, awaits_cluster };

  Frame* frame;
  const Op* next;
  Mask lanes;
  State state;

  [[nodiscard]] bool can_run() const { return state == State::ready || state == State::yielded; }
  [[nodiscard]] bool runs_before(const Group& other) const;
};

// What a warp brings to one of its block's barriers.
struct Arrival {
  uint32_t barrier = 0;
  uint32_t threads = 0;  // 0 for the whole block.
  bool waits = true;
  Mask lanes = 0;
  Mask votes = 0;
};

struct Counts {
  uint32_t voters = 0;
  uint32_t ayes = 0;
};

class Warp {
 public:
  using Clock = std::chrono::steady_clock;

  // What a loop's back edge costs of a turn. A loop that may be waiting for another thread gives way sooner.
  static constexpr int32_t turn_length = 1 << 16;
  static constexpr int32_t polling_cost = turn_length / 64;

  Warp(Block& block, unsigned index);

  // For handlers.

  template <typename T>
  [[nodiscard]] T* row(Row row) const {
    return reinterpret_cast<T*>(banks_[static_cast<size_t>(row.bank)] + row.offset);
  }
  [[nodiscard]] Mask predicate(Row source) const { return *row<Mask>(source); }
  void set_predicate(Row result, Mask value) const {
    Mask& old = *row<Mask>(result);
    old = is_converged() ? value : (old & ~active) | (value & active);
  }
  // If so, a handler may write all 32 lanes: the others have exited.
  [[nodiscard]] bool is_converged() const { return active == live; }
  // A row for a handler's passing use.
  template <typename T>
  [[nodiscard]] T* scratch() {
    return reinterpret_cast<T*>(scratch_.data());
  }
  void set_observers_bank(std::byte* bank) { banks_[static_cast<size_t>(Bank::observer)] = bank; }
  [[nodiscard]] Frame& frame() const { return *frame_; }
  [[nodiscard]] Block& block() const { return block_; }
  [[nodiscard]] const Grid& grid() const { return grid_; }
  [[nodiscard]] RegionCache& regions() const { return regions_; }
  [[nodiscard]] unsigned index() const { return index_; }
  [[nodiscard]] const Op& current_op() const { return next_[-1]; }

  [[nodiscard]] std::byte* local_memory(unsigned lane) const {
    return local_.data() + size_t{lane} * local_stride_;
  }
  [[nodiscard]] uint32_t local_stride() const { return local_stride_; }
  // Moves the top of the current frame, and takes `charge` more of the stack limit. Local memory may move.
  void grow_frame(uint64_t top, uint64_t charge);

  // Each of these is the last thing that a handler does, since the lanes that run may change.

  void jump(const Op* target, Mask lanes) {
    if (lanes != active) return diverge(target, lanes);
    next_ = target;
  }
  void loop(const Op* target, Mask lanes, int32_t cost, Loop kind) {
    jump(target, lanes);
    polls += cost / polling_cost;
    patience -= cost;
    if (group_count_ != 0 && fairness.must_give_way(kind)) return give_way();
    if (patience <= 0) end_turn();
  }
  void sleep(std::chrono::nanoseconds time);
  void enter(const Routine& routine);
  void leave();
  void exit();
  void arrive(const Arrival& arrival);
  void arrive_at_cluster();
  void wait_for_cluster();
  // Runs the op's inner handler once each active lane's members have arrived too, at this or another such op.
  void meet(const Op& op, Row members) {
    if (!is_converged() || is_observed_) return meet_apart(op, row<Word>(members));
    op.inner(*this, op);
  }

  // The active lanes need another thread to run. The next back edge ends the turn.
  void stall() {
    patience = 0;
    fairness.note(Fairness::Sign::stalled);
  }
  // Sends some of the active lanes on to `target` later. The rest go on.
  void set_aside(const Op* target, Mask lanes);

  // For an engine.

  [[nodiscard]] const std::byte* bank(Bank which) const { return banks_[static_cast<size_t>(which)]; }
  [[nodiscard]] const Op* next() const { return next_; }
  [[nodiscard]] const Op* stop() const { return stop_; }
  void go_to(const Op* op) { next_ = op; }
  // Runs the next `count` ops, of which only the last may jump or schedule, unless the lanes must stop first.
  void interpret(size_t count) {
    for (count = std::min<ptrdiff_t>(static_cast<ptrdiff_t>(count), std::max<ptrdiff_t>(stop_ - next_, 0));
         count != 0; --count) {
      const Op& op = *next_++;
      op.run(*this, op);
    }
  }
  // Starts the kernel with all lanes, in a frame from the worker's pool, unless it has begun.
  void begin_in(Frame& frame) {
    if (!has_begun_) begin(frame);
  }
  // All 32 lanes, if they are together and can run. The frame is null if they have not begun.
  [[nodiscard]] std::optional<Group> as_one_group() const {
    if (live != all_lanes) return std::nullopt;
    if (!has_begun_) return Group{nullptr, nullptr, live, Group::State::ready};
    const bool is_whole =
        group_count_ == 1 && groups_[0].state == Group::State::ready && wake_time_ == Clock::time_point{};
    return is_whole ? std::optional{groups_[0]} : std::nullopt;
  }
  void drop_groups() { group_count_ = 0; }
  // Makes all the lanes of such a warp active there.
  void place(Frame& frame, const Op* next);
  // Has the active lanes go on from where they are in the warp's next turn, which is `turn` long.
  void wait_for_turn(int32_t turn);

  // For the block.

  void start();
  void take_turn();
  void pass_barrier(Counts result);
  void pass_cluster_barrier();
  [[nodiscard]] bool has_arrived_at_cluster() const { return (live & ~cluster_arrivals_) == 0; }
  [[nodiscard]] bool is_runnable() const { return live != 0 && !blocked_; }
  [[nodiscard]] bool is_asleep() const {
    return wake_time_ != Clock::time_point{} && Clock::now() < wake_time_;
  }
  [[nodiscard]] std::span<const Group> groups() const { return {groups_.data(), group_count_}; }
  [[nodiscard]] Mask members_of(unsigned lane) const { return members_[lane]; }

  int32_t patience = 0;  // What is left of the turn.
  uint32_t polls = 0;
  Mask active = 0;
  Mask live = 0;
  Mask votes = 0;                 // What lanes leave for one another when they meet.
  Counts tally;                   // Of the last barrier.
  const Op* last_test = nullptr;  // Of an mbarrier.
  Fairness fairness;
  Mask overhanging = 0;  // Gains the lanes whose widened access reaches past its allocation.
  Mask straying = 0;     // The lanes whose bad access an observer has let pass, in the current op.
  bool is_watched_closely = false;
  Mask suspected = 0;  // For the NaN trap: the lanes that have an entry in `suspects`.
  Lanes<const Op*> suspects;
  alignas(arch::cache_line_size) Lanes<Word> words;
  Lanes<Wide> wides;

 private:
  void begin(Frame& frame);
  void run_while_observed();
  void diverge(const Op* target, Mask lanes);
  void meet_apart(const Op& op, const Word* members);
  void give_way();
  void end_turn();
  void make_ready(Group::State waiting);
  void park(Group group);
  void suspend(Group::State state);
  void adopt(Frame* frame, const Op* next, Mask lanes);
  void resume();
  bool release_one_meeting();
  void push_frame(Frame& frame, Frame* caller);
  [[noreturn]] void raise_overflow() const;
  void enlarge_local_memory(uint64_t least);
  void vacate(Frame& frame);
  void arrive_if_complete();

  const Op* next_ = nullptr;
  const Op* stop_ = nullptr;  // Where the running group would meet or pass another.
  std::array<std::byte*, bank_count> banks_{};
  Frame* frame_ = nullptr;
  int32_t next_turn_ = turn_length;

  Block& block_;
  const Grid& grid_;
  RegionCache& regions_;
  FramePool& frames_;
  unsigned index_;
  bool is_observed_ = false;
  bool has_begun_ = false;
  bool blocked_ = false;
  bool turn_has_ended_ = false;
  Mask meeting_ = 0;           // The lanes that await others.
  Mask cluster_arrivals_ = 0;  // In the phase of the cluster's barrier that is still open.
  Arrival arrival_;
  Clock::time_point wake_time_;
  Buffer local_;
  uint32_t local_stride_ = 0;

  size_t group_count_ = 0;
  Lanes<Group> groups_;  // All but the one that runs.
  Lanes<Mask> members_;
  alignas(arch::cache_line_size) std::array<std::byte, sizeof(Lanes<Wide>)> scratch_;
};

}  // namespace opencudart::cpu
