#include "cpu_driver/checkers/running_task.hpp"

#include "base/findings/finding.hpp"
#include "cpu_driver/checkers/races/host_accesses.hpp"

namespace opencudart::cpu::checkers {
namespace {

constexpr uint64_t polls_of_a_stall = 50'000;

constinit std::atomic<int> stalled_tasks = 0;

}  // namespace

RunningTask::RunningTask(Activity described, TaskOrder& order, bool is_host_waiting)
    : order_(order),
      activity_(start_activity(std::move(described), order)),
      is_host_waiting_(is_host_waiting) {
  note_task_start();
}

RunningTask::~RunningTask() {
  if (polls_ >= polls_of_a_stall) --stalled_tasks;
  try {
    order_.clock = activity_->after();
    order_.clock.join(learnt_);
    order_.chain = activity_->chain;
    if (signals_host_) note_host_wait(order_.clock);
    for (const bool writes : {false, true}) {
      if (!signals_host_ && !is_host_waiting_)
        guard_host_pages(std::move(host_pages_[writes ? 1 : 0]), activity_->first, writes);
    }
    findings::flush_counts();
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
    // The next call fails for want of memory too.
  }
  note_task_end();
}

void RunningTask::learn(const Clock& clock) {
  const std::scoped_lock lock{mutex_};
  learnt_.join(clock);
}

void RunningTask::note_poll() {
  if (polls_.load(std::memory_order_relaxed) >= polls_of_a_stall) return;
  if (++polls_ == polls_of_a_stall) ++stalled_tasks;
}

bool RunningTask::is_any_stalled() { return stalled_tasks != 0; }

void RunningTask::note_host_page(Address address, bool writes) {
  const std::scoped_lock lock{mutex_};
  host_pages_[writes ? 1 : 0].push_back(address / arch::page_size() * arch::page_size());
}

}  // namespace opencudart::cpu::checkers
