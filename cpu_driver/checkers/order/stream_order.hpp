// Which launches, copies and sets come before which, by what the program has said, whenever they really ran.
#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <vector>

#include "base/files/preload.hpp"
#include "cpu_driver/checkers/order/clock.hpp"
#include "cpu_driver/interpreter/program/program.hpp"
#include "cpu_driver/storage/address_space.hpp"

namespace opencudart::cpu::checkers {

// A block of a launch, or a whole copy. They are numbered in the order that their tasks start, from 1.
using Actor = uint32_t;

// What a task of the driver's comes after.
struct TaskOrder {
  Clock clock;
  uint32_t chain = 0;  // That of an earlier activity, which this one may continue. 0 for none.
  const HostSite* site = nullptr;

  void follow(const TaskOrder& earlier) {
    clock.join(earlier.clock);
    if (chain == 0) chain = earlier.chain;
  }
};

// A task that uses memory. Those that follow one another form a chain, so a clock needs a key only for each
// chain.
struct Activity {
  const char* what;  // "a copy"
  std::string kernel;
  Extent grid{1, 1, 1};
  Extent block{1, 1, 1};

  const HostSite* site = nullptr;
  Actor first = 0;  // 0 if the numbers have run out.
  Actor end = 0;
  uint32_t chain = 0;
  Clock before;

  [[nodiscard]] bool is_known_to(const Clock& clock) const;
  // All that comes before its end, and the activity itself.
  [[nodiscard]] Clock after() const;
};
using ActivityPtr = std::shared_ptr<const Activity>;

// Every actor below it is known to the clock.
[[nodiscard]] Actor floor_of(const Clock& clock);

[[nodiscard]] ActivityPtr start_activity(Activity described, const TaskOrder& order);
// Null for one that is too old to be remembered.
[[nodiscard]] ActivityPtr activity_of(Actor actor);
[[nodiscard]] bool knows(const Clock& clock, Actor actor);

// The program's threads count as one, since how they wait for one another cannot be seen.
[[nodiscard]] Clock host_clock();
void raise_host_clock(const Clock& clock);

// All activities that have started.
[[nodiscard]] Clock clock_of_everything();

}  // namespace opencudart::cpu::checkers
