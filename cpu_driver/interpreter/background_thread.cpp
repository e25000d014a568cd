#include "cpu_driver/interpreter/background_thread.hpp"

#include <atomic>
#include <thread>

#include "base/threads/detached_thread.hpp"

namespace opencudart::cpu {
namespace {

constinit thread_local bool runs_in_background = false;
constinit std::atomic<int> background_threads = 0;
constinit std::atomic<bool> has_signal_taker = false;

}  // namespace

bool start_background_thread(const char* name, std::function<void()> body) {
  ++background_threads;
  const bool started = start_worker_thread(name, [body = std::move(body)] {
    runs_in_background = true;
    body();
    --background_threads;
  });
  if (!started) --background_threads;
  return started;
}

bool is_background_thread() { return runs_in_background; }

void keep_taking_signals(bool (*is_needed)()) {
  const auto has_job = [is_needed] { return background_threads > 0 && is_needed(); };
  if (!has_job() || has_signal_taker.exchange(true)) return;
  const bool started = start_detached_thread("cuda-signals", [has_job] {
    do {
      while (has_job()) std::this_thread::sleep_for(longest_idle_time / 4);
      has_signal_taker = false;
    } while (has_job() && !has_signal_taker.exchange(true));  // A thread may have counted on it just now.
  });
  if (!started) has_signal_taker = false;
}

}  // namespace opencudart::cpu
