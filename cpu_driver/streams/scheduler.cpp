// The ready queue and its threads.
#include "cpu_driver/streams/scheduler.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <random>
#include <thread>
#include <utility>

#include "base/threads/brief_spin.hpp"
#include "cpu_driver/checkers/checkers.hpp"
#include "cpu_driver/checkers/races/host_accesses.hpp"
#include "cpu_driver/checkers/running_task.hpp"
#include "cpu_driver/context/thread_state.hpp"
#include "cpu_driver/core/handles.hpp"
#include "cpu_driver/interpreter/background_thread.hpp"
#include "cpu_driver/storage/allocations.hpp"

namespace opencudart::cpu {
namespace {

// A ready task gets a thread of its own, since a running one may be spinning until it has run. A GPU, too,
// runs at most 128 kernels side by side.
constexpr std::size_t most_threads = 128;
constexpr std::size_t most_ready = std::size_t{1} << 16;

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constinit std::atomic<std::size_t> jobs_delaying_exit = 0;
constinit thread_local Task* running_task = nullptr;
constinit thread_local Task* expanding_task =
    nullptr;  // The tasks that it submits follow it, and not the host.
constinit thread_local bool has_submitted_work = false;

void follow_submitter(Task& task) {
  if (!findings::is_checking()) return;
  task.order.clock.join(expanding_task != nullptr ? expanding_task->order.clock : checkers::host_clock());
  task.order.site = expanding_task != nullptr ? expanding_task->order.site : current_host_site();
}

class Scheduler {
 public:
  static TaskPtr submit_held(const Tasks& after, Job job) {
    auto task = std::make_shared<Task>();
    task->job = std::move(job);
    task->unfinished_inputs = 1;
    follow(task, after);
    follow_submitter(*task);
    has_submitted_work |= needs_thread(*task);
    return task;
  }

  void release_held(const TaskPtr& task, const Tasks& after) {
    follow(task, after);
    if (expanding_task != nullptr) follow_submitter(*task);
    if (--task->unfinished_inputs == 0) start(task);
    staff();
  }

  void wait(const TaskPtr& task) {
    task->awaited = true;
    if (is_shuffling_) ask_for(task);
    if (task->job.run_by_waiter) {
      this_thread().own_task = task;
      progress_.wait([&] { return task->unfinished_inputs == 0; });
      if (task->job.run_by_waiter) perform(task);
      this_thread().own_task = nullptr;
      staff();
    }
    progress_.wait([&] { return task->done; });
  }

  void wait_for_short_ready_queue() {
    if (ready_.size() > most_ready) progress_.wait([this] { return ready_.size() <= most_ready / 2; });
  }

  // False if it gave up.
  bool wait_while_busy() {
    ++eager_waiters_;
    staff();
    for (const Clock::time_point end = Clock::now() + 30s;
         (!ready_.empty() || running_ != 0) && Clock::now() < end;) {
      if (checkers::RunningTask::is_any_stalled() ||
          (blocking_ != 0 && Clock::now() > blocking_since_ + 20ms))
        break;
      const Unlocked unlocked;
      std::this_thread::sleep_for(20us);
    }
    --eager_waiters_;
    return ready_.empty() && running_ == 0;
  }

  // A job that has begun counts as done. Any other goes to a background thread.
  void disown(const TaskPtr& task) {
    task->job.run_by_waiter = false;
    if (task->unfinished_inputs == 0) start(task);
    staff();
  }

 private:
  // Whether the task now has anything to wait for.
  static bool follow(const TaskPtr& task, const Tasks& inputs) {
    for (const TaskPtr& input : inputs) {
      if (input != nullptr && input->done) task->order.follow(input->order);
      if (is_done(input)) continue;
      input->followers.push_back(task);
      ++task->unfinished_inputs;
    }
    return task->unfinished_inputs != 0;
  }

  static bool needs_thread(const Task& task) { return task.job.run || task.job.expand; }

  void start(const TaskPtr& task) { needs_thread(*task) ? hand_over(task) : finish(task); }

  void hand_over(const TaskPtr& task) {
    task->job.run_by_waiter ? progress_.notify_all() : ready_.push_back(task);
  }

  static Tasks expand(Task& task) {
    const ScopedValue expanding{expanding_task, &task};
    return task.job.expand ? task.job.expand() : Tasks{};
  }

  void perform(const TaskPtr& task) {
    if (const auto run = std::exchange(task->job.run, nullptr)) {
      // A waiter is the program's own thread, on which a signal handler may call exit.
      const bool delays_exit = task->job.delays_exit && !task->job.run_by_waiter;
      const bool may_block = task->job.may_block;
      if (delays_exit) ++jobs_delaying_exit;
      if (may_block && blocking_++ == 0) blocking_since_ = Clock::now();
      {
        const ScopedValue running{running_task, task.get()};
        const Unlocked unlocked;
        run();
        if (delays_exit) --jobs_delaying_exit;
      }
      if (may_block) --blocking_;
      if (task->done) return;  // It was disowned meanwhile.
    }
    const Tasks more = expand(*task);
    if (more.empty()) {
      finish(task);
    } else if (!follow(task, more)) {
      ready_.push_back(task);
      const Unlocked unlocked;  // A loop with an empty body must not keep the lock for ever.
      std::this_thread::yield();
    }
  }

  // A loop rather than recursion: a chain of markers may be as long as the program likes.
  void finish(const TaskPtr& first) {
    Tasks finished{first};
    while (!finished.empty()) {
      const TaskPtr task = std::move(finished.back());
      finished.pop_back();
      if (const ScopedValue running{running_task, task.get()}; task->job.settle) task->job.settle();
      task->job = {};
      task->done = true;
      task->finish_time = std::chrono::steady_clock::now();
      if (task->awaited) progress_.notify_all();
      for (const TaskPtr& follower : std::exchange(task->followers, {})) {
        follower->order.follow(task->order);
        if (--follower->unfinished_inputs != 0) continue;
        needs_thread(*follower) ? hand_over(follower) : finished.push_back(follower);
      }
    }
  }

  // Finds a thread for the next ready task. That thread does the same for the one after.
  void staff() {
    if (ready_.empty()) return;
    if (has_lingering_thread_.exchange(false)) return;
    if (idle_threads_ > 0) {
      work_arrived_.notify_one();
    } else if (threads_ < most_threads) {
      add_thread();
    }
  }

  void add_thread() {
    if (!start_background_thread("cuda-stream", [this] { serve(); }))
      return require(threads_ > 0, CUDA_ERROR_OPERATING_SYSTEM, "no thread can be started");
    ++threads_;
    ++idle_threads_;
  }

  void ask_for(const TaskPtr& task) {
    std::erase_if(asked_for_, is_done);
    asked_for_.push_back(task);
    work_arrived_.notify_all();
  }

  // A shuffled order can be repeated only if it does not depend on how fast the program submits. So tasks run
  // one at a time, and only while the program waits. If nothing moves, the program or a task may be polling,
  // and one more runs.
  bool await_turn(std::unique_lock<StateLock>& lock) {
    const auto is_wanted = [](const TaskPtr& it) {
      return !it->done && (!it->job.run_by_waiter || it->unfinished_inputs != 0);
    };
    const auto is_due = [&] {
      return running_ == 0 && (eager_waiters_ != 0 || std::ranges::any_of(asked_for_, is_wanted));
    };
    const Clock::time_point start = Clock::now();
    while (!ready_.empty() && !is_due() && Clock::now() < std::max(start, last_progress_) + 250ms)
      work_arrived_.wait_for(lock, 10ms);
    if (ready_.empty()) return false;
    last_progress_ = Clock::now();
    std::swap(ready_.front(), ready_[random_() % ready_.size()]);
    return true;
  }

  // A program that has waited for one launch often makes the next at once.
  void linger() {
    has_lingering_thread_ = true;
    {
      const Unlocked unlocked;
      spin_until(20us, [this] { return !has_lingering_thread_; });
    }
    has_lingering_thread_ = false;
  }

  void serve() {
    std::unique_lock lock{state_lock()};
    while (work_arrived_.wait_for(lock, longest_idle_time, [this] { return !ready_.empty(); })) {
      if (is_shuffling_ && !await_turn(lock)) continue;
      const TaskPtr task = std::move(ready_.front());
      ready_.pop_front();
      if (ready_.size() == most_ready / 2) progress_.notify_all();
      --idle_threads_;
      staff();
      ++running_;
      perform(task);
      --running_;
      if (is_shuffling_) last_progress_ = Clock::now();
      ++idle_threads_;
      if (ready_.empty() && !has_lingering_thread_) linger();
    }
    --idle_threads_;
    --threads_;
  }

  std::condition_variable_any work_arrived_;
  StateCondition progress_;
  std::deque<TaskPtr> ready_;
  std::size_t threads_ = 0;
  std::size_t idle_threads_ = 0;
  std::atomic<bool> has_lingering_thread_ = false;  // It is idle, and needs no waking.
  std::size_t running_ = 0;                         // On those threads.
  std::size_t blocking_ = 0;                        // Jobs that may block.
  Clock::time_point blocking_since_;
  std::size_t eager_waiters_ = 0;

  const bool is_shuffling_ = checkers::seed() != 0;
  std::mt19937 random_{checkers::seed()};
  Tasks asked_for_;
  Clock::time_point last_progress_;
};

}  // namespace

TaskPtr submit(const Tasks& after, Job job) {
  TaskPtr task = submit_held(after, std::move(job));
  release_held(task, {});
  return task;
}

TaskPtr submit_held(const Tasks& after, Job job) { return Scheduler::submit_held(after, std::move(job)); }

void release_held(const TaskPtr& task, const Tasks& after) {
  immortal<Scheduler>().release_held(task, after);
}

// By value: the caller's pointer may be replaced while the lock is given up.
void wait_unawares(TaskPtr task) {  // NOLINT(performance-unnecessary-value-param)
  if (!is_done(task)) immortal<Scheduler>().wait(task);
}

void wait(TaskPtr task) {  // NOLINT(performance-unnecessary-value-param)
  wait_unawares(task);
  note_seen(task);
}

void note_seen(const TaskPtr& task) {
  if (task != nullptr && findings::is_checking()) checkers::note_host_wait(task->order.clock);
}

checkers::TaskOrder& order_of_running_task() { return running_task->order; }

void let_own_work_run() {
  if (std::exchange(has_submitted_work, false) && findings::is_checking() && checkers::watches_host() &&
      !is_background_thread())
    immortal<Scheduler>().wait_while_busy();
}

void let_unchecked_work_run() {
  if (findings::is_checking() && !is_background_thread() && !immortal<Scheduler>().wait_while_busy())
    findings::note_unchecked("The program ended without waiting for work, and some of that did not finish.");
}

void TaskGroup::add(TaskPtr task) {
  if (tasks_.size() == tasks_.capacity()) {
    // What a finished task came after still matters to a checker.
    findings::is_checking() ? static_cast<void>(join()) : static_cast<void>(std::erase_if(tasks_, is_done));
    tasks_.reserve(2 * tasks_.size());
  }
  tasks_.push_back(std::move(task));
}

TaskPtr TaskGroup::join() {
  if (tasks_.size() > 1) tasks_ = {submit(tasks_)};
  return tasks_.empty() ? nullptr : tasks_.front();
}

void wait_for_short_ready_queue() { immortal<Scheduler>().wait_for_short_ready_queue(); }

void disown_interrupted_job() {
  if (const TaskPtr task = std::exchange(this_thread().own_task, nullptr)) immortal<Scheduler>().disown(task);
}

bool has_jobs_that_delay_exit() { return jobs_delaying_exit != 0; }

}  // namespace opencudart::cpu
