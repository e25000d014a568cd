// The barrier objects that a kernel keeps in shared memory.
#pragma once

#include "cpu_driver/interpreter/access.hpp"
#include "cpu_driver/interpreter/pending_copies.hpp"

namespace opencudart::cpu {

// The layout is ours, since the manual calls it opaque. A copy serves as the state that an arrival returns.
struct MemoryBarrier {
  uint64_t phase : 1;
  uint64_t expected : 20;
  uint64_t pending : 20;
  // Announced and not yet transferred. It wraps when a copy ends before its announcement.
  uint64_t bytes : 22;
  uint64_t layout : 1;  // The one that the program asked for, which changes nothing.

  // Starts a copy of `size` bytes, which `ending` makes. Throws Fault if `address`, which is generic, is not
  // that of an object in shared memory.
  static void start_transfer(Warp& warp, unsigned lane, Address address, uint32_t size,
                             PendingCopies::Ending ending);

  void arrive(uint32_t count) {
    pending -= count;
    advance_if_complete();
  }
  void complete_transfer(uint32_t size) {
    bytes -= size;
    advance_if_complete();
  }

 private:
  void advance_if_complete() {
    if (pending != 0 || bytes != 0) return;
    phase ^= 1;
    pending = expected;
  }
};
static_assert(sizeof(MemoryBarrier) == 8);

}  // namespace opencudart::cpu
