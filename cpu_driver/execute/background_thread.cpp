// A new thread inherits its starter's signal mask, which is how each kind gets its own.
#include "cpu_driver/execute/background_thread.hpp"

#include <pthread.h>

#include <atomic>
#include <thread>

#include "base/signals.hpp"

namespace opencudart::cpu {
namespace {

constinit thread_local bool runs_in_background = false;
constinit std::atomic<int> background_threads = 0;
constinit std::atomic<bool> has_signal_taker = false;

template <typename Body>
bool start_detached(const char* name, Body body) {
  try {
    std::thread{[name, body = std::move(body)] {
      pthread_setname_np(pthread_self(), name);
      body();
    }}.detach();
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace

bool start_background_thread(const char* name, std::function<void()> body) {
  const DeferredSignals deferred;
  ++background_threads;
  const bool started = start_detached(name, [body = std::move(body)] {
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
  const bool started = start_detached("cuda-signals", [has_job] {
    do {
      while (has_job()) std::this_thread::sleep_for(longest_idle_time / 4);
      has_signal_taker = false;
    } while (has_job() && !has_signal_taker.exchange(true));  // A thread may have counted on it just now.
  });
  if (!started) has_signal_taker = false;
}

}  // namespace opencudart::cpu
