// Atomic operations on 16 aligned bytes. The compiler's own would call libatomic.
#pragma once

#include <sys/auxv.h>

#include <bit>
#include <cstdint>

namespace opencudart::arch {

using Bytes16 = uint64_t __attribute__((vector_size(16)));

#ifdef __x86_64__

// On x86-64 every load acquires and every store releases.
inline Bytes16 load_acquire(const volatile Bytes16* from) { return *from; }
inline void store_release(volatile Bytes16* to, Bytes16 value) { *to = value; }

// Returns what the target held. Inlined, it would lose its target under Clang.
[[gnu::target("cx16"), gnu::noinline]] inline __uint128_t compare_and_swap(__uint128_t* target,
                                                                           __uint128_t expected,
                                                                           __uint128_t desired) {
  return __sync_val_compare_and_swap(target, expected, desired);
}

#else

// Two exclusive loads are one access only if the store succeeds, so a mismatch stores back what it found.
inline __uint128_t compare_and_swap(__uint128_t* target, __uint128_t expected, __uint128_t desired) {
  const auto wanted = std::bit_cast<Bytes16>(expected);
  const auto fresh = std::bit_cast<Bytes16>(desired);
  uint64_t low = 0;
  uint64_t high = 0;
  asm volatile(
      "1: ldaxp %0, %1, %2\ncmp %0, %3\nccmp %1, %4, 0, eq\n"
      "csel x9, %5, %0, eq\ncsel x10, %6, %1, eq\nstlxp w11, x9, x10, %2\ncbnz w11, 1b"
      : "=&r"(low), "=&r"(high), "+Q"(*target)
      : "r"(wanted[0]), "r"(wanted[1]), "r"(fresh[0]), "r"(fresh[1])
      : "x9", "x10", "x11", "cc", "memory");
  return std::bit_cast<__uint128_t>(Bytes16{low, high});
}

// From Armv8.4, a pair of registers moves in one access. Before it, even a load must be able to write.
inline Bytes16 load_acquire(const volatile Bytes16* from) {
  static const bool has_atomic_pairs = (getauxval(AT_HWCAP) & HWCAP_USCAT) != 0;
  auto* whole = reinterpret_cast<__uint128_t*>(const_cast<Bytes16*>(from));
  if (!has_atomic_pairs) return std::bit_cast<Bytes16>(compare_and_swap(whole, 0, 0));
  uint64_t low = 0;
  uint64_t high = 0;
  asm volatile("ldp %0, %1, %2\ndmb ishld" : "=&r"(low), "=&r"(high) : "Q"(*whole) : "memory");
  return Bytes16{low, high};
}

inline void store_release(volatile Bytes16* to, Bytes16 value) {
  asm volatile("1: ldxp x9, x10, %0\nstlxp w11, %1, %2, %0\ncbnz w11, 1b"
               : "+Q"(*reinterpret_cast<__uint128_t*>(const_cast<Bytes16*>(to)))
               : "r"(value[0]), "r"(value[1])
               : "x9", "x10", "x11", "memory");
}

#endif

}  // namespace opencudart::arch
