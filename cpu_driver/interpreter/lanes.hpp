// The 32 lanes of a warp: masks of them, and rows that hold a value for each.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>
#include "base/arch/processor.hpp"

namespace opencudart::cpu {

inline constexpr unsigned warp_size = 32;

using Mask = uint32_t;  // Bit i stands for lane i. A predicate register is one of these.
inline constexpr Mask all_lanes = ~Mask{0};

// What rows are made of. A value of 8 or 16 bits is the low part of a Word, whose other bits mean nothing.
using Word = uint32_t;
using Wide = uint64_t;

template <typename T>
using Lanes = std::array<T, warp_size>;

// Loops that test a mask against this table vectorise on any CPU, unlike those that shift it.
template <typename T = Word>
alignas(arch::cache_line_size) inline constexpr Lanes<T> lane_bits = [] {
  Lanes<T> bits{};
  for (unsigned lane = 0; lane < warp_size; ++lane) bits[lane] = T{1} << lane;
  return bits;
}();

constexpr bool has_lane(Mask mask, unsigned lane) { return ((mask >> lane) & 1) != 0; }
constexpr unsigned first_lane(Mask mask) { return std::countr_zero(mask); }

// for (const unsigned lane : LanesOf{mask})
struct LanesOf {
  Mask mask;

  [[nodiscard]] LanesOf begin() const { return *this; }
  [[nodiscard]] static LanesOf end() { return {0}; }
  unsigned operator*() const { return first_lane(mask); }
  void operator++() { mask &= mask - 1; }
  bool operator==(const LanesOf&) const = default;
};

template <typename Test>
Mask lanes_where(Mask among, const Test& test) {
  Mask mask = 0;
  for (const unsigned lane : LanesOf{among}) mask |= test(lane) ? Mask{1} << lane : 0;
  return mask;
}

// Zeroed bytes in whole cache lines. The pages of a large buffer cost nothing until they are touched.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(size_t size) : owner_(std::calloc(size + 2 * line, 1)) {
    if (!owner_) throw std::bad_alloc{};
    data_ = static_cast<std::byte*>(owner_.get()) + (line - reinterpret_cast<uintptr_t>(owner_.get()) % line);
  }

  [[nodiscard]] std::byte* data() const { return data_; }

 private:
  static constexpr size_t line = 64;
  struct Free {
    void operator()(void* bytes) const { std::free(bytes); }
  };

  std::unique_ptr<void, Free> owner_;
  std::byte* data_ = nullptr;
};

// Copies the lanes in `mask`.
void blend(Word* to, const Word* from, Mask mask);
void blend(Wide* to, const Wide* from, Mask mask);

}  // namespace opencudart::cpu
