#include "driver_layer/queue/submitter.hpp"

#include <sys/resource.h>

#include <utility>

#include "base/threads/detached_thread.hpp"
#include "driver_layer/loader/status.hpp"

namespace opencudart::queue {
namespace {

using namespace std::chrono_literals;

constexpr auto spin_time = 200us;  // Longer than an interpreter takes between two launches.
constexpr auto nap = 20us;
constexpr auto idle_time = 1s;
constexpr auto crowded_time = 1s;

// Notices that other threads are taking the calling thread's core.
class CrowdingWatch {
 public:
  bool is_crowded() {
    if (Clock::now() - start_ < 50ms) return false;
    const CrowdingWatch before = std::exchange(*this, {});
    return preemptions_ - before.preemptions_ >= 2 &&
           (used_ - before.used_) * 4 < (start_ - before.start_) * 3;
  }

 private:
  static Clock::duration time_used() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return std::chrono::seconds{time.tv_sec} + std::chrono::nanoseconds{time.tv_nsec};
  }

  static long count_preemptions() {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nivcsw;
  }

  Clock::time_point start_ = Clock::now();
  Clock::duration used_ = time_used();
  long preemptions_ = count_preemptions();
};

class ScopedContext {
 public:
  ScopedContext(const Driver& cu, CUcontext wanted)
      : cu_{cu},
        is_pushed_{*Result<CUcontext>::from(cu.CtxGetCurrent) != wanted &&
                   cu.CtxPushCurrent(wanted) == CUDA_SUCCESS} {}
  ScopedContext(const ScopedContext&) = delete;
  ScopedContext& operator=(const ScopedContext&) = delete;
  ~ScopedContext() {
    if (CUcontext popped = nullptr; is_pushed_) cu_.CtxPopCurrent(&popped);
  }

 private:
  const Driver& cu_;
  bool is_pushed_;
};

bool can_follow_in_graph(const KnownCall& first, const KnownCall& next) {
  return first.can_be_node && next.can_be_node && first.signature.stream == next.signature.stream &&
         first.signature.context == next.signature.context;
}

}  // namespace

void Submitter::wait_for(Ring::Position position, bool may_help, Clock::time_point deadline) {
  const Clock::time_point start = Clock::now();
  while (ring_.tail() < position) {
    if (may_help && try_to_submit()) continue;
    const Clock::time_point now = Clock::now();
    if (now > deadline) return;
    now - start < spin_time ? arch::pause() : std::this_thread::sleep_for(nap);
  }
}

bool Submitter::is_crowded() {
  const Clock::time_point until = crowded_until_.load(std::memory_order_relaxed);
  if (until == Clock::time_point{}) return false;
  if (Clock::now() >= until) crowded_until_ = Clock::time_point{};
  return true;
}

void Submitter::forget_graphs() {
  const std::scoped_lock lock{submitting_};
  replay_.forget();
}

bool Submitter::wake() {
  const std::scoped_lock lock{sleeping_};
  if (state_ == State::absent && !start_worker_thread("cudart-queue", [this] { work(); })) return false;
  state_ = State::awake;
  woken_.notify_one();
  return true;
}

void Submitter::work() {
  is_in_queue = true;
  do {
    for (CrowdingWatch watch; spin_for_work();) {
      if (!try_to_submit()) arch::pause();
      if (watch.is_crowded()) crowded_until_ = Clock::now() + crowded_time;
    }
  } while (sleep_for_work());
}

bool Submitter::spin_for_work() {
  if (!ring_.is_empty()) return true;
  for (const Clock::time_point end = Clock::now() + spin_time; Clock::now() < end; arch::pause()) {
    if (!ring_.is_empty()) return true;
  }
  return false;
}

bool Submitter::sleep_for_work() {
  std::unique_lock lock{sleeping_};
  state_ = State::asleep;
  const bool has_work =
      woken_.wait_for(lock, idle_time, [&] { return state_ == State::awake || !ring_.is_empty(); });
  state_ = has_work ? State::awake : State::absent;
  return has_work;
}

bool Submitter::try_to_submit() {
  const std::unique_lock lock{submitting_, std::try_to_lock};
  if (!lock || ring_.is_empty()) return false;
  submit_some();
  return true;
}

// It takes what is there, and never waits for a run to grow.
void Submitter::submit_some() {
  std::array<const Entry*, Replay::longest_run> entries;
  std::array<Ring::Position, Replay::longest_run> ends;
  Ring::Position at = ring_.tail();
  entries[0] = &ring_.read(at);
  ends[0] = at;
  size_t count = 1;
  for (const Ring::Position head = ring_.head(); at < head && count < entries.size(); ++count) {
    entries[count] = &ring_.read(at);
    ends[count] = at;
    if (!can_follow_in_graph(*entries[0]->call, *entries[count]->call)) break;
  }
  if (count < Replay::longest_run) count = count < Replay::shortest_run ? 1 : Replay::shortest_run;

  {  // The context may be destroyed as soon as the entries are released.
    const ScopedContext context{cu_, entries[0]->call->signature.context};
    const Replay::Run run{entries.data(), count};
    const auto is_replayed = [&] {
      try {
        return count != 1 && replay_.launch(run);
      } catch (const std::bad_alloc&) {
        return false;
      }
    };
    if (!is_replayed()) {
      const Clock::time_point start = Clock::now();
      for (const Entry* entry : run) {
        const CUresult result = entry->call->signature.type->submit(cu_, *entry);
        if (result != CUDA_SUCCESS && !has_failed()) failure_ = result;
      }
      if (entries[0]->call->can_be_node) replay_.note_direct(count, Clock::now() - start);
    }
  }
  ring_.release(ends[count - 1]);
}

}  // namespace opencudart::queue
