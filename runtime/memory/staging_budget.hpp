// Decides, from how staged copies have fared, whether the next large copy is worth staging.
//
// Time is counted in the bytes that one core would have copied in it. Staging may spend what it has saved.
// Past that, the driver makes the copies until they outweigh the loss twenty times over, so on a machine
// where staging does not pay, trying it again costs a twentieth at most.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>

namespace opencudart::runtime {

// Threads may lose one another's updates, which only moves the next trial a little.
class StagingBudget {
 public:
  // Pinning the ring takes as long as the driver's copy of about half this much.
  static constexpr double cost_of_starting = 128 << 20;

  // If not, the copy goes to the driver, and counts towards the next trial.
  [[nodiscard]] bool admits(size_t bytes) {
    const double before = balance_;
    if (before >= 0) return true;
    const double after = std::min(before + static_cast<double>(bytes), 0.0);
    balance_ = after;
    return after == 0;
  }

  // `speed_up` is over what one core would have taken.
  void record(size_t bytes, double speed_up) {
    const double after = balance_ + static_cast<double>(bytes) * (1 - break_even / speed_up);
    balance_ = std::clamp(after < 0 ? after * repayment : after, -most_owed, most_saved);
  }

 private:
  static constexpr double break_even = 1.25;  // A smaller gain is not worth the other cores.
  static constexpr double repayment = 20;
  static constexpr double most_saved = 128 << 20;        // Good times must not pay for a long bad one.
  static constexpr double most_owed = size_t{16} << 30;  // Nor must a pause in a debugger end staging.

  std::atomic<double> balance_ = -cost_of_starting;
};

}  // namespace opencudart::runtime
