// Atomic operations on 16 aligned bytes. The compiler's own would call libatomic.
#pragma once

#include <cstdint>

namespace opencudart::arch {

using Bytes16 = uint64_t __attribute__((vector_size(16)));

// On x86-64 every load acquires and every store releases.
inline Bytes16 load_acquire(const volatile Bytes16* from) { return *from; }
inline void store_release(volatile Bytes16* to, Bytes16 value) { *to = value; }

// Returns what the target held. Inlined, it would lose its target under Clang.
[[gnu::target("cx16"), gnu::noinline]] inline __uint128_t compare_and_swap(__uint128_t* target,
                                                                           __uint128_t expected,
                                                                           __uint128_t desired) {
  return __sync_val_compare_and_swap(target, expected, desired);
}

}  // namespace opencudart::arch
