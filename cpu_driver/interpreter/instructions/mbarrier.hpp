// The barrier objects that a kernel keeps in shared memory.
#pragma once

#include "cpu_driver/interpreter/access.hpp"

namespace opencudart::cpu {

// The layout is ours, since the manual calls it opaque. A copy serves as the state that an arrival returns.
struct MemoryBarrier {
  uint64_t phase : 1;
  uint64_t expected : 20;
  uint64_t pending : 20;
  uint64_t
      bytes : 23;  // Announced and not yet transferred. It wraps when a copy ends before its announcement.

  // Throws Fault if `address`, which is generic, is not that of an object in shared memory.
  [[nodiscard]] static MemoryBarrier& to_update(Warp& warp, unsigned lane, Address address);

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
