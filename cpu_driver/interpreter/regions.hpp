// The generic address space as a kernel sees it, and each worker's cache of what is allocated there.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "base/arch/processor.hpp"
#include "cpu_driver/storage/address_space.hpp"

namespace opencudart::cpu {

class Grid;

// State spaces that are not global memory appear at these addresses, which no host pointer can have. Constant
// variables are ordinary allocations, and their addresses are the same in both spaces.
namespace window {
inline constexpr Address size = Address{1} << 32;
inline constexpr Address shared = arch::end_of_user_addresses;
inline constexpr Address local = shared + size;
inline constexpr Address parameters = local + size;
inline constexpr Address workspace = parameters + size;
inline constexpr Address functions = workspace + size;

constexpr bool holds(Address window, Address address) { return address - window < size; }
constexpr bool any_holds(Address address) { return address - shared < functions + size - shared; }

// A shared address may name a block of the cluster, by its rank plus one in the bits above the offset.
inline constexpr Address block_span = Address{1} << 24;

constexpr std::optional<unsigned> rank_in(Address shared_address) {
  const unsigned tag = static_cast<uint32_t>(shared_address) / block_span;
  return tag != 0 ? std::optional{tag - 1} : std::nullopt;
}
constexpr Address in_block(Address shared_address, unsigned rank) {
  return shared_address - shared_address % size + std::min(rank + Address{1}, Address{127}) * block_span +
         shared_address % block_span;
}
}  // namespace window

constexpr Address function_address(uint32_t function) {
  return window::functions + Address{16} * (function + 1);
}

// Nonsense for an address that function_address() did not give.
constexpr uint32_t function_at(Address address) { return (address - window::functions) / 16 - 1; }

// Addresses that a kernel may use, and the bytes behind them.
struct Region {
  Address begin = 0;
  uint64_t size = 0;
  std::byte* bytes = nullptr;
  uint32_t lane_stride = 0;  // In local memory, each lane has bytes of its own behind the same address.
  bool writable = true;

  [[nodiscard]] bool holds(Address address) const { return address - begin < size; }
  [[nodiscard]] bool holds(Address address, uint64_t length) const {
    return holds(address) && length <= size - (address - begin);
  }
};

class RegionCache {
 public:
  explicit RegionCache(const Grid& grid) : grid_(grid) {}

  // The allocation that holds `address`, or an empty region. `site` stands for the instruction that asks,
  // which most likely wants the same one as last time.
  const Region& find(Address address, unsigned site) {
    Region& hint = hints_[site % hints_.size()];
    if (!hint.holds(address)) [[unlikely]]
      hint = look_up(address);
    return hint;
  }

  // Forgets everything if anything has been freed since the last call.
  void forget_stale();
  // It changes when they are forgotten.
  [[nodiscard]] uint64_t generation() const { return generation_; }

 private:
  Region look_up(Address address);

  const Grid& grid_;
  uint64_t generation_ = 0;
  std::array<Region, 64> hints_{};
  std::array<Region, 8> recent_{};
  size_t oldest_ = 0;
};

}  // namespace opencudart::cpu
