// Turns the addresses that a warp's lanes use into host pointers, and faults on any that is not allowed.
#pragma once

#include "cpu_driver/interpreter/regions.hpp"
#include "cpu_driver/interpreter/warp.hpp"

namespace opencudart::cpu {

using Pointers = Lanes<std::byte*>;

// How the addresses of a warp lie. Rows of a 2D block make the regular patterns hold for each group of lanes,
// though not for the whole warp.
enum class Pattern : uint8_t {
  scattered,
  consecutive,  // In each group, every lane uses the element after that of the lane before.
  repeated,     // In each group, all lanes use one element.
};
inline constexpr unsigned group_size = 8;

// What is known of an access before it runs. It is the detail of most memory ops.
struct Access {
  using Locator = Pattern (*)(Warp&, Row, const Access&, Pointers&);

  Locator locator = nullptr;
  int32_t offset = 0;
  ptx::Space space = ptx::Space::generic;
  bool wide = true;  // Whether the row of addresses is.
  bool writes = false;
  uint8_t size = 0;  // A power of two, and the alignment too.
  uint8_t site = 0;
  uint8_t needed = size;  // The rest of a widened access may lie past the end of its allocation.

  // With a regular pattern all 32 lanes are active, and only the first of each group gets a pointer.
  // Otherwise every lane does, and one that is not active gets something that it is safe to read.
  Pattern locate(Warp& warp, Row addresses, Pointers& pointers) const {
    return locator(warp, addresses, *this, pointers);
  }
  [[nodiscard]] Pointers locate_each(Warp& warp, Row addresses, Pattern& pattern) const;
  [[nodiscard]] Pointers locate_each(Warp& warp, Row addresses) const {
    Pattern unused{};
    return locate_each(warp, addresses, unused);
  }

  [[nodiscard]] Address generic_address(const Warp& warp, Row addresses, unsigned lane) const;
  [[nodiscard]] Lanes<Address> generic_addresses(const Warp& warp, Row addresses) const;
};

[[nodiscard]] Access::Locator locator_for(Width addresses);

// The region that such an access at `address` must lie in.
[[nodiscard]] Region region_reached(const Warp& warp, Address address, const Access& access);

// For a lane in Warp::overhanging.
[[nodiscard]] uint64_t bytes_within_bounds(const Warp& warp, Address address, const Access& access);

// For one lane, at a generic address, with a size that may be known only now.
[[nodiscard]] std::byte* locate_bytes(Warp& warp, unsigned lane, Address address, uint64_t size,
                                      uint64_t alignment, bool writes);
void store_bytes(Warp& warp, unsigned lane, Address address, std::span<const std::byte> bytes,
                 uint64_t alignment);

}  // namespace opencudart::cpu
