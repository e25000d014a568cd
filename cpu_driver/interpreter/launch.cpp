// The pool of threads that help each launch's own thread with its blocks.
#include "cpu_driver/interpreter/launch.hpp"

#include <algorithm>
#include <condition_variable>

#include "base/settings/settings.hpp"
#include "base/threads/brief_spin.hpp"
#include "base/threads/container_limits.hpp"
#include "cpu_driver/interpreter/background_thread.hpp"
#include "cpu_driver/interpreter/grid.hpp"
#include "cpu_driver/interpreter/program/program_contents.hpp"

namespace opencudart::cpu {
namespace {

class HelperThreads {
 public:
  void run(Grid& grid) {
    const auto workers = static_cast<unsigned>(std::min<uint64_t>(most_workers_, grid.cluster_count));
    if (workers <= 1 || grid.launch.has_one_worker) return grid.work(1);

    Job job{grid, workers, workers - 1};
    std::unique_lock lock{mutex_};
    open_jobs_.push_back(&job);
    while (threads_ < workers - 1 && start_thread()) ++threads_;
    ++jobs_offered_;
    const bool needs_all = job.vacancies >= threads_;
    lock.unlock();
    if (needs_all) work_offered_.notify_all();
    for (unsigned i = 1; i < workers && !needs_all; ++i) work_offered_.notify_one();
    grid.work(workers);
    lock.lock();
    std::erase(open_jobs_, &job);
    lock.unlock();
    const auto is_left = [&] { return job.helpers == 0; };
    if (spin_until(longest_spin, is_left)) return;
    lock.lock();
    helper_left_.wait(lock, is_left);
  }

 private:
  // About what it takes to wake a core of a virtual machine.
  static constexpr std::chrono::microseconds longest_spin{50};

  struct Job {
    Grid& grid;
    unsigned workers;
    unsigned vacancies;
    std::atomic<unsigned> helpers = 0;
  };

  // If it fails, the launch's own thread can do it all.
  bool start_thread() {
    return start_background_thread("opencudart-work", [this] { serve(); });
  }

  void serve() {
    std::unique_lock lock{mutex_};
    while (work_offered_.wait_for(lock, longest_idle_time, [&] { return !open_jobs_.empty(); })) {
      Job& job = *open_jobs_.front();
      ++job.helpers;
      if (--job.vacancies == 0) std::erase(open_jobs_, &job);
      lock.unlock();
      job.grid.work(job.workers);
      lock.lock();
      std::erase(open_jobs_, &job);  // It has no blocks left to start.
      if (--job.helpers == 0) helper_left_.notify_all();
      if (!open_jobs_.empty()) continue;
      // One launch often follows another at once.
      const uint64_t seen = jobs_offered_;
      lock.unlock();
      spin_until(longest_spin, [&] { return jobs_offered_ != seen; });
      lock.lock();
    }
    --threads_;
  }

  const unsigned most_workers_ =
      settings::read(settings::cpu_threads).value_or(usable_cores(container_limits()));
  std::mutex mutex_;
  std::condition_variable work_offered_;
  std::condition_variable helper_left_;
  std::vector<Job*> open_jobs_;
  std::atomic<uint64_t> jobs_offered_ = 0;
  unsigned threads_ = 0;
};

}  // namespace

std::string LaunchResult::report() const {
  std::string text = assertions;
  for (const findings::Finding& finding : findings) text += finding.text();
  return text;
}

LaunchResult run(const Launch& launch) noexcept {
  try {
    static HelperThreads& helpers =
        *new HelperThreads;  // Never destroyed: its threads outlive the program's destructors.
    const Program& program = launch.instance->program();
    if (launch.parameters.size() < program.kernels()[launch.kernel].parameter_bytes) {
      return {.status = CUDA_ERROR_INVALID_VALUE};
    }
    Grid grid{launch, program.contents().code_of(launch.kernel)};
    helpers.run(grid);
    return grid.take_result();
  } catch (const LoadError& error) {
    return {.status = error.code()};
  } catch (const std::bad_alloc&) {
    return {.status = CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES};
  }
}

}  // namespace opencudart::cpu
