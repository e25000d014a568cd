// Every lock of the diagnostics. None may be held across a call to the driver or the dynamic loader.
#pragma once

#include "base/threads/fork_safe_locks.hpp"

namespace opencudart::diagnostics {

enum class Lock { tool_set, tools, symbols, names, output, count };

[[nodiscard]] inline std::unique_lock<std::mutex> locked(Lock lock) {
  return std::unique_lock{ForkSafeLocks<Lock>::mutex_of(lock)};
}

}  // namespace opencudart::diagnostics
