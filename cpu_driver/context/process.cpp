// Starts the driver, and stops it at exit and in a forked child.
#include "cpu_driver/context/process.hpp"

#include <pthread.h>

#include <atomic>
#include <cstdlib>
#include <thread>

#include "base/findings/finding.hpp"
#include "cpu_driver/checkers/checkers.hpp"
#include "cpu_driver/context/context.hpp"

namespace opencudart::cpu {
namespace {

std::atomic<Phase> current_phase{Phase::unstarted};

// A signal handler may have called exit while its thread held a lock of the C library, for which the lock's
// holder or a job then waits for ever.
constexpr std::chrono::seconds patience_at_exit{2};

void halt_contexts() {
  for (const auto& context : working_contexts()) context->halted = true;
}

// Queued work is dropped and kernels are stopped, since the memory that they use is about to be torn down.
void stop_driver() {
  if (phase() == Phase::running && findings::is_checking() && !StateLock::is_held_by_this_thread()) {
    if (const std::unique_lock lock{state_lock(), patience_at_exit}) let_unchecked_work_run();
  }
  if (Phase running = Phase::running; !current_phase.compare_exchange_strong(running, Phase::exited)) return;
  const auto deadline = std::chrono::steady_clock::now() + patience_at_exit;
  if (StateLock::is_held_by_this_thread()) {
    halt_contexts();
  } else if (const std::unique_lock lock{state_lock(), patience_at_exit}) {
    halt_contexts();
    disown_interrupted_job();
  }
  while (has_jobs_that_delay_exit() && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(std::chrono::microseconds{100});
  checkers::finish();
}

// Until the driver runs, only cuInit takes the lock. One that has it now will never end in the child.
void enter_child() {
  if (phase() != Phase::unstarted || !std::unique_lock{state_lock(), std::try_to_lock})
    current_phase = Phase::forked;
}

[[maybe_unused]] const int fork_handler = pthread_atfork(nullptr, nullptr, enter_child);

}  // namespace

Phase phase() { return current_phase.load(std::memory_order_acquire); }

void start_driver() {
  if (phase() == Phase::running) return;
  discover_devices();
  checkers::start();
  std::atexit(stop_driver);
  current_phase = Phase::running;
}

}  // namespace opencudart::cpu
