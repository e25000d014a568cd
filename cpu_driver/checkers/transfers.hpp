// The checks of the work in a stream that is no kernel.
#pragma once

#include <set>

#include "cpu_driver/checkers/running_task.hpp"

namespace opencudart::cpu::checkers {

// Each is called before the bytes move. An address is 0 for pageable memory and for an array, which go
// unchecked.
class Transfer {
 public:
  Transfer(const char* what, TaskOrder& order, bool is_host_waiting = false)
      : task_{{what}, order, is_host_waiting} {}

  // `changes_nothing` is asked only of a write that races.
  void copy(Address to, Address from, size_t size, const std::function<bool()>& changes_nothing);
  void set(Address to, size_t size, const std::function<bool()>& changes_nothing) {
    copy(to, 0, size, changes_nothing);
  }

  // In the order of a stream. Each counts as a write of all the memory.
  void allocate(Address address, size_t size);
  void free(Address address, size_t size);

  // A stream writes a word for others to wait on.
  void signal(Address address, size_t size);
  // It has waited on one, which anybody may have written.
  void note_wait() { task_.learn(clock_of_everything()); }

 private:
  class Judge;

  void access(Page& page, Address begin, Address end, bool writes,
              const std::function<bool()>& changes_nothing);

  RunningTask task_;
  ActivityPtr last_met_;
  std::set<std::pair<uint16_t, Actor>> reported_;
};

}  // namespace opencudart::cpu::checkers
