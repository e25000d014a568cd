// Hands out the addresses of device, pinned and managed memory from one reservation that is never unmapped.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <unordered_map>

namespace opencudart::cpu {

using Address = std::uint64_t;

inline std::byte* as_pointer(Address address) { return reinterpret_cast<std::byte*>(address); }
inline Address as_address(const void* pointer) { return reinterpret_cast<Address>(pointer); }

constexpr std::size_t round_up(std::size_t value, std::size_t step) {
  return (value + step - 1) / step * step;
}

// One range of addresses, whose bytes lie at a fixed offset from them. Pages are committed when first
// touched. Released bytes stay mapped, so a kernel that races with a free touches zero pages instead of
// crashing.
class Arena {
 public:
  static constexpr std::size_t least_alignment = 512;
  // What follows a range, if it is no longer itself. Enough for an overrun by some rows of any image.
  static constexpr std::size_t wide_gap = std::size_t{4} << 20;

  // With `mapped_by_caller`, the arena only hands out addresses.
  enum class Pages : std::uint8_t { own, mapped_by_caller };

  Arena(Address base, std::size_t size, std::byte* bytes, Pages pages = Pages::own);

  // Each range has a gap after it, so that an overrun lands in no allocation. `alignment` is a power of two.
  [[nodiscard]] std::optional<Address> reserve(std::size_t size, std::size_t alignment = least_alignment);
  // Takes what reserve() gave, with the same size. Reuse is put off, so that a stale pointer faults.
  void release(Address address, std::size_t size);
  // Returns the range's whole pages to the system, and keeps the range reserved.
  void discard(Address address, std::size_t size) const;

  [[nodiscard]] bool contains(Address address) const { return address - base_ < size_; }
  [[nodiscard]] std::byte* bytes(Address address) const { return bytes_ + (address - base_); }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  struct Range {
    Address address;
    std::size_t size;
  };

  [[nodiscard]] std::size_t gap_after(std::size_t size) const;
  std::optional<Address> take(std::size_t size, std::size_t alignment);
  void end_oldest_quarantine();
  void add_free(Range range);
  void remove_free(Range range);

  const Address base_;
  const std::size_t size_;
  std::byte* const bytes_;
  std::mutex mutex_;
  std::map<Address, std::size_t> free_;
  std::set<std::pair<std::size_t, Address>> free_by_size_;
  std::unordered_map<Address, std::size_t> gaps_;  // After each range that is in use.
  std::size_t gap_bytes_ = 0;
  std::deque<Range> quarantine_;
  std::size_t quarantined_bytes_ = 0;
  std::size_t writable_bytes_ = 0;  // Grows with use: a strict overcommit policy charges for writable pages.
};

// Addresses that fault when the host touches them.
Arena& device_arena();
// The same, for cuMemAddressReserve: programs reserve far more addresses than there is memory.
Arena& reservation_arena();
// Addresses that are their own bytes.
Arena& host_arena();

inline bool is_device_address(Address address) {
  return device_arena().contains(address) || reservation_arena().contains(address);
}
inline bool is_in_any_arena(Address address) {
  return is_device_address(address) || host_arena().contains(address);
}

}  // namespace opencudart::cpu
