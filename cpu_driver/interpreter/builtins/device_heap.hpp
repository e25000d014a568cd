// The heap behind malloc and free in a kernel. It knows each block's exact size, so accesses are checked
// against it.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "cpu_driver/interpreter/launch.hpp"
#include "cpu_driver/interpreter/regions.hpp"

namespace opencudart::cpu {

// Safe from any thread.
class DeviceHeap {
 public:
  DeviceHeap(size_t bytes, std::function<Storage(size_t)> allocate)
      : size_(bytes / granule * granule), allocate_(std::move(allocate)) {}

  // 0 if there is no room, or if `alignment` is not a power of two.
  [[nodiscard]] Address allocate(uint64_t size, uint64_t alignment = granule);
  // False if no block starts at `address`.
  [[nodiscard]] bool free(Address address);

  [[nodiscard]] bool is_in_use() const { return begin_.load(std::memory_order_acquire) != 0; }
  [[nodiscard]] bool contains(Address address) const {
    return is_in_use() && address - begin_ < size_ * spread_;
  }
  // The block that holds `address`, or an empty region.
  [[nodiscard]] Region find(Address address) const;
  // The last block that starts at or before `address`, or an empty region.
  [[nodiscard]] Region preceding(Address address) const;
  // Changes whenever an earlier look-up may have become wrong.
  [[nodiscard]] uint64_t generation() const { return generation_.load(std::memory_order_acquire); }

 private:
  static constexpr uint64_t granule = 16;

  // With a gap behind it, so that an overrun lands in no block.
  [[nodiscard]] uint64_t footprint(uint64_t size) const {
    return (round_up(size, granule) + granule) * spread_;
  }

  bool open();
  void add_gap(Address address, uint64_t size);
  void remove_gap(Address address);

  const uint64_t size_;
  const std::function<Storage(size_t)> allocate_;
  uint64_t spread_ = 2;  // Addresses for each byte of the limit, so that a gap is as long as its block.
  std::atomic<Address> begin_{0};
  std::atomic<uint64_t> generation_{0};
  mutable std::mutex mutex_;
  Storage storage_;
  std::map<Address, uint64_t> blocks_;
  std::map<Address, uint64_t> gaps_;
  std::set<std::pair<uint64_t, Address>> gaps_by_size_;
};

}  // namespace opencudart::cpu
