// The cores that a thread may run on.
#pragma once

#include <sched.h>

#include <array>
#include <cstddef>

namespace opencudart {

class Affinity {
 public:
  // 0 stands for the calling thread. The set is empty if a sandbox refuses the question.
  explicit Affinity(pid_t thread = 0) { sched_getaffinity(thread, sizeof sets_, sets_.data()); }

  [[nodiscard]] bool has(std::size_t core) const { return CPU_ISSET_S(core, sizeof sets_, sets_.data()); }
  [[nodiscard]] std::size_t count() const { return CPU_COUNT_S(sizeof sets_, sets_.data()); }

 private:
  std::array<cpu_set_t, 8> sets_{};  // One set is too small for the largest machines, and is refused there.
};

}  // namespace opencudart
