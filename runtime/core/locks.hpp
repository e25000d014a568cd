// Every lock in the runtime. They are kept together so that fork can take them all, in order, and so leave
// none of them held in the child.
#pragma once

#include <mutex>

namespace opencudart::runtime {

// None may be held across a call to the driver or the dynamic loader. Whoever holds one may take only later
// ones.
enum class Lock { allocations, registry, toolbox, diagnostics, names, output, count };

std::mutex& mutex_of(Lock lock);

[[nodiscard]] inline std::unique_lock<std::mutex> locked(Lock lock) {
  return std::unique_lock{mutex_of(lock)};
}

}  // namespace opencudart::runtime
