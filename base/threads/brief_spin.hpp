// A wait for another thread that is likely to be over sooner than a sleep and a waking would be.
#pragma once

#include <atomic>
#include <chrono>

#include "base/arch/processor.hpp"
#include "base/threads/container_limits.hpp"

namespace opencudart {

// No guard is held while the cores are counted, since a fork or a signal handler may come meanwhile.
inline bool has_other_cores() {
  static constinit std::atomic<int> cores = 0;
  if (cores == 0) cores = usable_cores();
  return cores > 1;
}

// Whether it came to hold within the time. With one core the other thread cannot run meanwhile, so it is
// asked once.
template <typename Condition>
bool spin_until(std::chrono::microseconds limit, const Condition& holds) {
  if (holds()) return true;
  if (!has_other_cores()) return false;
  for (const auto end = std::chrono::steady_clock::now() + limit; std::chrono::steady_clock::now() < end;
       arch::pause()) {
    if (holds()) return true;
  }
  return false;
}

}  // namespace opencudart
