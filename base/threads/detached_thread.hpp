// Starts a thread inside the user's program.
#pragma once

#include <pthread.h>

#include <exception>
#include <thread>
#include <utility>

#include "base/threads/signals.hpp"

namespace opencudart {

// It takes the signals that the calling thread takes. `name` is what debuggers show, and has at most 15
// characters. False if the system has no thread to give.
template <typename Body>
[[nodiscard]] bool start_detached_thread(const char* name, Body body) {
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

// The same, for one that takes none of the program's signals.
template <typename Body>
[[nodiscard]] bool start_worker_thread(const char* name, Body body) {
  const DeferredSignals inherited;
  return start_detached_thread(name, std::move(body));
}

}  // namespace opencudart
