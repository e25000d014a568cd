// What is remembered of the accesses to four bytes of memory.
#pragma once

#include <array>
#include <cstdint>

namespace opencudart::cpu::checkers {

struct Record {
  static constexpr unsigned thread_bits = 10;
  static constexpr uint32_t pending =
      (1U << (32 - thread_bits)) - 1;  // The time of a copy that has not ended.
  static constexpr uint8_t all_bytes = 0xf;
  static constexpr uint8_t writing = 0x10;

  uint32_t actor = 0;  // 0 for no access.
  uint32_t stamp = 0;
  uint16_t site = 0;
  uint8_t flags = 0;  // A bit for each byte, and whether it writes.

  static constexpr uint32_t stamp_of(uint32_t time, unsigned thread) { return time << thread_bits | thread; }
  [[nodiscard]] uint32_t time() const { return stamp >> thread_bits; }
  [[nodiscard]] unsigned thread() const { return stamp % (1U << thread_bits); }
  [[nodiscard]] bool writes() const { return (flags & writing) != 0; }

  // 0 within a warp, 1 within a block, and otherwise 2.
  [[nodiscard]] int distance_to(const Record& other) const {
    return actor != other.actor ? 2 : thread() / 32 != other.thread() / 32 ? 1 : 0;
  }
};

// The bytes of the cell at `word` that an access has.
constexpr uint8_t bytes_in(uint64_t word, uint64_t begin, uint64_t end) {
  const unsigned from_start = begin > word ? Record::all_bytes << (begin - word) : Record::all_bytes;
  return from_start & (end < word + 4 ? (1U << (end - word)) - 1 : Record::all_bytes);
}

// Three accesses. Of any number that nothing orders, it keeps those that lie furthest apart. A barrier that
// orders both of those before a later access has ordered the rest too.
class alignas(32) Cell {
 public:
  static constexpr int size = 3;

  [[nodiscard]] Record operator[](int slot) const {
    return {actors_[slot], stamps_[slot], sites_[slot], static_cast<uint8_t>((flags_ >> 5 * slot) & 0x1f)};
  }

  void set(int slot, const Record& record) {
    actors_[slot] = record.actor;
    stamps_[slot] = record.stamp;
    sites_[slot] = record.site;
    flags_ = (flags_ & ~(0x1f << 5 * slot)) | record.flags << 5 * slot;
  }

  void clear(int slot) { actors_[slot] = 0; }

  // `judge` says which records are there at all and which come before the access, and hears of conflicts.
  // The result is the slot that the access got.
  template <typename Judge>
  [[gnu::always_inline]] int add(const Record& access, bool is_weak, Judge& judge) {
    int free = -1;
    unsigned ordered = 0;
#pragma GCC unroll 3
    for (int slot = 0; slot < size; ++slot) {
      if (!judge.is_present(actors_[slot])) {
        free = slot;
        continue;
      }
      const Record old = (*this)[slot];
      if (judge.is_ordered(old)) {
        ordered |= 1U << slot;
        // Whatever would race with the old one races with this one.
        if ((old.flags & ~access.flags) != 0 || (!is_weak && old.site != access.site)) continue;
        clear(free = slot);
      } else if ((old.flags & access.flags & Record::all_bytes) != 0 && (old.writes() || access.writes())) {
        judge.conflict(*this, old);
      }
    }
    const int slot = free >= 0 ? free : victim(access, ordered);
    set(slot, access);
    return slot;
  }

 private:
  [[nodiscard]] int victim(const Record& access, unsigned ordered) const {
    int peers = 0;
    int nearest = size - 1;
    int least_distance = 3;
    for (int slot = 0; slot < size; ++slot) {
      const Record old = (*this)[slot];
      if ((ordered >> slot) % 2 != 0 || old.writes() != access.writes()) continue;
      ++peers;
      if (const int distance = old.distance_to(access); distance <= least_distance) {
        least_distance = distance;
        nearest = slot;
      }
    }
    return peers >= 2 || ordered == 0 ? nearest : __builtin_ctz(ordered);
  }

  std::array<uint32_t, size> actors_{};
  std::array<uint32_t, size> stamps_{};
  std::array<uint16_t, size> sites_{};
  uint16_t flags_ = 0;
};
static_assert(sizeof(Cell) == 32);

}  // namespace opencudart::cpu::checkers
