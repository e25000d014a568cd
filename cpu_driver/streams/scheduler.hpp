// All asynchronous work is one graph of tasks, run by threads that are started as they are needed.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <vector>

#include "cpu_driver/checkers/order/stream_order.hpp"
#include "cpu_driver/core/handles.hpp"
#include "cpu_driver/core/state_lock.hpp"

namespace opencudart::cpu {

struct Task;
using TaskPtr = std::shared_ptr<Task>;  // Null stands for work that is already done.
using Tasks = std::vector<TaskPtr>;

// What a task does, in this order. A task with none of these only marks a point in the graph.
struct Job {
  std::function<void()> run;      // Without the lock. It may block, even on other tasks' effects.
  std::function<Tasks()> expand;  // With the lock: more tasks to wait for. Asked again until it gives none.
  std::function<void()> settle;   // With the lock, and brief.
  bool run_by_waiter = false;     // The submitter calls wait() at once, and runs the job on its own thread.
  bool delays_exit = false;  // `run` may touch the program's memory, and ends soon once its context halts.
  bool may_block = false;    // `run` may be waiting for the program.
};

struct Task {
  Job job;
  const std::uint64_t number = next_id();  // Greater than that of any earlier task.
  std::size_t unfinished_inputs = 0;
  Tasks followers;
  bool awaited = false;
  bool done = false;
  std::chrono::steady_clock::time_point finish_time;
  checkers::TaskOrder order;  // Kept only while the program is being checked.
};

TaskPtr submit(const Tasks& after, Job job = {});

// The same, but the task does not start before release_held() has given it the rest of its inputs.
TaskPtr submit_held(const Tasks& after, Job job);
void release_held(const TaskPtr& task, const Tasks& after);

inline bool is_done(const TaskPtr& task) { return task == nullptr || task->done; }

// Gives up the lock while it waits.
void wait(TaskPtr task);
// The same, for a wait that the program cannot count on.
void wait_unawares(TaskPtr task);
// The program has learnt that the task is done.
void note_seen(const TaskPtr& task);

// For a job, of its own task.
checkers::TaskOrder& order_of_running_task();

// The host's accesses are checked against work that has already run. So at the end of a call this waits,
// unawares, for what the call has submitted, unless that may be waiting for the program.
void let_own_work_run();

// Before work is dropped. A program that never waits for its last kernel wants it checked all the same.
void let_unchecked_work_run();

// Tasks that are waited for as a whole. Each is looked at only a few times, however often that happens.
class TaskGroup {
 public:
  void add(TaskPtr task);
  // A task that is done when all that have been added so far are.
  [[nodiscard]] TaskPtr join();

 private:
  Tasks tasks_;
};

// Waits while very many tasks are ready and have no thread. Gives up the lock meanwhile.
void wait_for_short_ready_queue();

// A signal handler that calls the driver may have interrupted its thread's wait for a run_by_waiter job. This
// frees the job from that thread, since later work would otherwise wait for it for ever.
void disown_interrupted_job();

// For the process's exit, once every context is halted. Needs no lock.
bool has_jobs_that_delay_exit();

}  // namespace opencudart::cpu
