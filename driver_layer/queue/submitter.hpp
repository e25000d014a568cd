// Hands the ring's entries to the driver, in order: on a thread of its own, or on one that waits for them.
#pragma once

#include <condition_variable>
#include <mutex>

#include "driver_layer/queue/replay.hpp"
#include "driver_layer/queue/ring.hpp"

namespace opencudart::queue {

// While set, the thread's driver calls go straight to the driver. They are the driver's own, or a callback's,
// or those of a signal handler that is ending the process.
inline constinit thread_local bool is_in_queue [[gnu::tls_model("initial-exec")]] = false;

// It must outlast its thread, which ends after a second without work.
class Submitter {
 public:
  Submitter(const Driver& cu, Ring& ring) : cu_{cu}, ring_{ring}, replay_{cu} {}

  // After each entry has been published. False if there is no thread to be had.
  [[nodiscard]] bool notify() { return state_.load() == State::awake || wake(); }

  // Returns once all before that position has been submitted, or at the deadline. Only a thread that may make
  // such calls itself may help: one that runs a host function may not.
  void wait_for(Ring::Position position, bool may_help,
                Clock::time_point deadline = Clock::time_point::max());

  // The first error that a queued call has met since this was last taken.
  [[nodiscard]] bool has_failed() const { return failure_.load(std::memory_order_relaxed) != CUDA_SUCCESS; }
  CUresult take_failure() { return failure_.exchange(CUDA_SUCCESS); }

  // Whether the thread has lately had to share its core.
  [[nodiscard]] bool is_crowded();

  // The ring must be empty.
  void forget_graphs();

  [[nodiscard]] const Replay::Counts& replay_counts() const { return replay_.counts(); }

 private:
  enum class State { absent, asleep, awake };

  bool wake();
  void work();
  bool spin_for_work();
  bool sleep_for_work();
  bool try_to_submit();
  void submit_some();

  const Driver& cu_;
  Ring& ring_;

  alignas(arch::cache_line_size) std::atomic<State> state_ = State::absent;
  std::atomic<CUresult> failure_ = CUDA_SUCCESS;
  std::atomic<Clock::time_point> crowded_until_{};
  std::mutex sleeping_;
  std::condition_variable woken_;

  alignas(arch::cache_line_size) std::mutex submitting_;  // Guards the ring's tail, and the replay.
  Replay replay_;
};

}  // namespace opencudart::queue
