// A task of the driver's while it uses memory, and what it learns meanwhile.
#pragma once

#include "cpu_driver/checkers/shadow/shadow_memory.hpp"

namespace opencudart::cpu::checkers {

// Any of the task's threads may use it.
class RunningTask {
 public:
  // When it ends, `order` also has the task itself. If the host `is_waiting` for it, it cannot race with it.
  RunningTask(Activity described, TaskOrder& order, bool is_host_waiting = false);
  RunningTask(const RunningTask&) = delete;
  RunningTask& operator=(const RunningTask&) = delete;
  ~RunningTask();

  [[nodiscard]] const ActivityPtr& activity() const { return activity_; }

  // With the page's lock.
  void note_use(Page& page, Address address, bool writes) {
    if (page.is_on_host && std::exchange(page.noted_by[writes ? 1 : 0], activity_->first) != activity_->first)
      note_host_page(address, writes);
  }

  // What one of its threads has learnt from another task, later tasks know too.
  void learn(const Clock& clock);

  // The host may be waiting for it on a flag, which cannot be seen.
  void note_signal_to_host() { signals_host_.store(true, std::memory_order_relaxed); }
  void note_poll();

  // Whether some task has polled for so long that it may be waiting for the host.
  [[nodiscard]] static bool is_any_stalled();

 private:
  void note_host_page(Address address, bool writes);

  TaskOrder& order_;
  const ActivityPtr activity_;
  const bool is_host_waiting_;
  std::atomic<bool> signals_host_ = false;
  std::atomic<uint64_t> polls_ = 0;
  std::mutex mutex_;
  Clock learnt_;
  std::array<std::vector<Address>, 2> host_pages_;  // Read, and written.
};

}  // namespace opencudart::cpu::checkers
