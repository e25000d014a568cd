// Thread state lives behind a pthread key. A thread_local's destructor would run before the exit handlers do.
#include "cpu_driver/context/thread_state.hpp"

#include <pthread.h>

#include <atomic>
#include <utility>

#include "cpu_driver/context/process.hpp"
#include "cpu_driver/interpreter/background_thread.hpp"
#include "cpu_driver/streams/stream.hpp"

namespace opencudart::cpu {
namespace {

thread_local ThreadState* state = nullptr;
constinit std::atomic<int> program_threads = 0;  // Those that have called the driver, and still run.

void end_thread(void* /*state*/) {
  const std::unique_ptr<ThreadState> ended{std::exchange(state, nullptr)};
  const bool was_last = !is_background_thread() && --program_threads == 0;
  if (phase() != Phase::running) return;
  if (was_last) keep_taking_signals([] { return program_threads == 0; });
  const std::scoped_lock lock{state_lock()};
  for (const auto& [context, weak] : ended->streams) {
    if (const auto stream = weak.lock()) destroy_stream(*stream);
  }
}

}  // namespace

ThreadState& this_thread() {
  if (state == nullptr) {
    static const pthread_key_t key = [] {
      pthread_key_t created{};
      pthread_key_create(&created, end_thread);
      return created;
    }();
    state = new ThreadState;
    pthread_setspecific(key, state);
    if (!is_background_thread()) ++program_threads;
  }
  return *state;
}

}  // namespace opencudart::cpu
