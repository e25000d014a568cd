// The ready queue and its threads.
#include "cpu_driver/streams/scheduler.hpp"

#include <condition_variable>
#include <deque>
#include <thread>
#include <utility>

#include "cpu_driver/context/thread_state.hpp"
#include "cpu_driver/core/handles.hpp"
#include "cpu_driver/interpreter/background_thread.hpp"

namespace opencudart::cpu {
namespace {

// A ready task gets a thread of its own, since a running one may be spinning until it has run. A GPU, too,
// runs at most 128 kernels side by side.
constexpr std::size_t most_threads = 128;
constexpr std::size_t most_ready = std::size_t{1} << 16;

constinit std::atomic<std::size_t> jobs_delaying_exit = 0;

class Scheduler {
 public:
  static TaskPtr submit_held(const Tasks& after, Job job) {
    auto task = std::make_shared<Task>();
    task->job = std::move(job);
    task->unfinished_inputs = 1;
    follow(task, after);
    return task;
  }

  void release_held(const TaskPtr& task, const Tasks& after) {
    follow(task, after);
    if (--task->unfinished_inputs == 0) start(task);
    staff();
  }

  void wait(const TaskPtr& task) {
    task->awaited = true;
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

  void perform(const TaskPtr& task) {
    if (const auto run = std::exchange(task->job.run, nullptr)) {
      // A waiter is the program's own thread, on which a signal handler may call exit.
      const bool delays_exit = task->job.delays_exit && !task->job.run_by_waiter;
      if (delays_exit) ++jobs_delaying_exit;
      {
        const Unlocked unlocked;
        run();
        if (delays_exit) --jobs_delaying_exit;
      }
      if (task->done) return;  // It was disowned meanwhile.
    }
    const Tasks more = task->job.expand ? task->job.expand() : Tasks{};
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
      if (task->job.settle) task->job.settle();
      task->job = {};
      task->done = true;
      task->finish_time = std::chrono::steady_clock::now();
      if (task->awaited) progress_.notify_all();
      for (const TaskPtr& follower : std::exchange(task->followers, {})) {
        if (--follower->unfinished_inputs != 0) continue;
        needs_thread(*follower) ? hand_over(follower) : finished.push_back(follower);
      }
    }
  }

  // Finds a thread for the next ready task. That thread does the same for the one after.
  void staff() {
    if (ready_.empty()) return;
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

  void serve() {
    std::unique_lock lock{state_lock()};
    while (work_arrived_.wait_for(lock, longest_idle_time, [this] { return !ready_.empty(); })) {
      const TaskPtr task = std::move(ready_.front());
      ready_.pop_front();
      if (ready_.size() == most_ready / 2) progress_.notify_all();
      --idle_threads_;
      staff();
      perform(task);
      ++idle_threads_;
    }
    --idle_threads_;
    --threads_;
  }

  std::condition_variable_any work_arrived_;
  StateCondition progress_;
  std::deque<TaskPtr> ready_;
  std::size_t threads_ = 0;
  std::size_t idle_threads_ = 0;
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
void wait(TaskPtr task) {  // NOLINT(performance-unnecessary-value-param)
  if (!is_done(task)) immortal<Scheduler>().wait(task);
}

void TaskGroup::add(TaskPtr task) {
  if (tasks_.size() == tasks_.capacity()) {
    std::erase_if(tasks_, is_done);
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
