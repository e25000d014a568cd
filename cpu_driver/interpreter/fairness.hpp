// When lanes in a loop must give way to the rest of their warp.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

namespace opencudart::cpu {

// What a loop's end depends on.
enum class Loop : uint8_t {
  counted,  // Nothing that another thread could change.
  reads,    // Plain loads, or calls.
  polls,    // Atomic or volatile reads.
};

// Lanes that have left a loop wait at its end for the rest, as on a GPU. Once let past, they may never be
// caught up with, so they are held for as long as the loop shows no sign of waiting for them.
class Fairness {
 public:
  // What happened during an iteration. A later one outweighs an earlier one.
  enum class Sign : uint8_t {
    none,
    progressed,  // An atomic changed memory.
    polled,      // It called a function that polls, as each atomic is in a debug build. A GPU gives way there
                 // too.
    stalled,     // It slept, or failed the test of an mbarrier.
  };

  void note(Sign sign) { sign_ = std::max(sign_, sign); }

  // Counts an iteration that keeps other lanes waiting. True if it is time to let them go.
  [[nodiscard]] bool must_give_way(Loop loop) {
    debt_ += limit / iterations_allowed(loop);
    if (debt_ < limit) return false;
    reset();
    return true;
  }

  // Counts iterations of such loops that an engine has run. The next one that is counted singly may give way.
  void count(uint32_t iterations, Loop loop) {
    debt_ = std::min<uint64_t>(limit, debt_ + uint64_t{iterations} * (limit / iterations_allowed(loop)));
  }

  void reset() { *this = {}; }

 private:
  static constexpr uint32_t limit = 1 << 26;

  uint32_t iterations_allowed(Loop loop) {
    if (loop == Loop::counted) return limit;
    switch (std::exchange(sign_, Sign::none)) {
      case Sign::stalled: return 2;
      case Sign::progressed: return 1 << 16;
      case Sign::polled: return 64;
      case Sign::none: break;
    }
    return loop == Loop::polls ? 64 : 1 << 20;
  }

  uint32_t debt_ = 0;
  Sign sign_ = Sign::none;
};

}  // namespace opencudart::cpu
