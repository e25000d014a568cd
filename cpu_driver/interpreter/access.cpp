// One check serves a warp whose lanes stay in one region. Any other warp is checked lane by lane.
#include "cpu_driver/interpreter/access.hpp"

#include "base/arch/processor.hpp"
#include "base/arch/vectorised.hpp"
#include "cpu_driver/interpreter/block.hpp"
#include "cpu_driver/interpreter/report.hpp"

namespace opencudart::cpu {
namespace {

using ptx::Space;

Address to_generic(Space space, Address address) {
  if (space == Space::shared) return window::shared + static_cast<uint32_t>(address);
  if (space == Space::local) return window::local + static_cast<uint32_t>(address);
  return address;
}

// A block's shared memory goes when it exits.
Region region_in_cluster(const Warp& warp, Address address) {
  const Block& owner = warp.block().owner_of(address);
  Region region = owner.shared_memory();
  region.begin = window::in_block(region.begin, owner.rank());
  return owner.is_finished() || warp.grid().blocks_per_cluster == 1 ? Region{} : region;
}

Region window_region(const Warp& warp, Address address) {
  if (window::holds(window::shared, address)) return region_in_cluster(warp, address);
  if (window::holds(window::local, address)) {
    return {window::local, warp.frame().top, warp.local_memory(0), warp.local_stride()};
  }
  const Grid& grid = warp.grid();
  if (window::holds(window::parameters, address)) {
    const std::span parameters = grid.launch.parameters;
    return {window::parameters, parameters.size(), const_cast<std::byte*>(parameters.data()), 0, false};
  }
  return {window::workspace, sizeof grid.workspace, reinterpret_cast<std::byte*>(grid.workspace.data())};
}

// The region that `address` would have to lie in. `spare` is room for one that is kept nowhere else.
const Region& region_at(const Warp& warp, Address address, const Access& access, Region& spare) {
  if (!window::any_holds(address) || (access.space == Space::global && address < window::parameters)) {
    return warp.regions().find(address, access.site);
  }
  if (window::holds(window::shared, address) && !window::rank_in(address))
    return warp.block().shared_memory();
  return spare = window_region(warp, address);
}

// Throws, unless an observer would rather go on. Then the lane reads zeros, and writes to nothing.
std::byte* stray(Warp& warp, unsigned lane, Address address, uint64_t size, uint64_t alignment, bool writes) {
  alignas(arch::cache_line_size) static thread_local std::array<std::byte, 256> nowhere;
  if (!has_lane(warp.straying, lane) || size > nowhere.size()) {
    Fault fault = bad_access(warp, lane, address, size, alignment, writes);
    if (size > nowhere.size() || !warp.block().forgives(warp, fault)) throw std::move(fault);
  }
  warp.straying |= lane_bits<>[lane];
  nowhere = {};
  return nowhere.data();
}

std::byte* locate_lane(Warp& warp, unsigned lane, Address address, uint64_t size, uint64_t alignment,
                       const Access& access) {
  Region spare;
  const Region* region = &region_at(warp, address, access, spare);
  if (!region->holds(address, size)) {
    // Another worker may have freed the block that is cached, and a longer one may have taken its place.
    warp.regions().forget_stale();
    region = &region_at(warp, address, access, spare);
  }
  const uint64_t needed = access.size == 0 ? size : access.needed;
  if (address % alignment != 0 || !region->holds(address, needed) || (access.writes && !region->writable)) {
    return stray(warp, lane, address, size, alignment, access.writes);
  }
  if (!region->holds(address, size)) warp.overhanging |= lane_bits<>[lane];
  return region->bytes + (address - region->begin) + size_t{lane} * region->lane_stride;
}

[[gnu::noinline]] Pattern locate_singly(Warp& warp, Row addresses, const Access& access, Pointers& pointers) {
  alignas(arch::cache_line_size) static std::array<std::byte, 64> unused;
  pointers.fill(unused.data());
  for (const unsigned lane : LanesOf{warp.active}) {
    const Address address = access.generic_address(warp, addresses, lane);
    pointers[lane] = locate_lane(warp, lane, address, access.size, access.size, access);
  }
  return Pattern::scattered;
}

// steps<T>[n] holds the multiples of the nth of 0, 1, 2, 4, 8 and 16.
template <typename T>
alignas(arch::cache_line_size) constexpr auto steps = [] {
  std::array<std::array<T, group_size>, 6> table{};
  for (unsigned n = 0; n < table.size(); ++n) {
    for (unsigned lane = 0; lane < group_size; ++lane) table[n][lane] = lane * ((1U << n) / 2);
  }
  return table;
}();

// Whether each group's addresses are `step` apart.
template <typename T>
bool is_regular(const T* addresses, T step) {
  using Vector [[gnu::vector_size(32)]] = T;
  constexpr unsigned width = sizeof(Vector) / sizeof(T);
  const T* expected = steps<T>[std::bit_width(step)].data();
  Vector differences{};
  for (unsigned lane = 0; lane < warp_size; lane += width) {
    differences |=
        (*reinterpret_cast<const Vector*>(addresses + lane) - addresses[lane - lane % group_size]) ^
        *reinterpret_cast<const Vector*>(expected + lane % group_size);
  }
  T any = 0;
  for (unsigned i = 0; i < width; ++i) any |= differences[i];
  return any == 0;
}

// Checks offsets into a region without a branch for each: one lies in [0, last] if neither it nor its
// distance from `last` has the top bit set.
template <typename T>
class Bounds {
 public:
  Bounds(const Region& region, T length) : bytes_(as_address(region.bytes)), last_(region.size - length) {}

  std::byte* pointer(T offset) {
    offsets_ |= offset;
    margins_ |= last_ - offset;
    return as_pointer(bytes_ + offset);
  }
  [[nodiscard]] bool all_fit(T alignment) const {
    return static_cast<std::make_signed_t<T>>(offsets_ | margins_) >= 0 && (offsets_ & (alignment - 1)) == 0;
  }

 private:
  Address bytes_;
  T last_;
  T offsets_ = 0;
  T margins_ = 0;
};

template <typename T>
Pattern locate_warp(Warp& warp, Row row, const Access& access, Pointers& pointers) {
  const T* __restrict addresses = warp.row<T>(row);
  std::byte** __restrict out = pointers.data();
  const Mask active = warp.active;
  const T origin = addresses[first_lane(active)];
  const Address start = to_generic(access.space, origin + static_cast<T>(access.offset));
  Region spare;
  const Region& region = region_at(warp, start, access, spare);
  const T size = access.size;
  if (!region.holds(start) || (region.begin & (size - 1)) != 0 || (access.writes && !region.writable)) {
    return locate_singly(warp, row, access, pointers);
  }
  const T to_offset = start - region.begin - origin;

  const T step = addresses[1] - origin;
  if (active == all_lanes && (step == 0 || step == size) && region.lane_stride == 0 &&
      is_regular(addresses, step)) {
    Bounds<T> bounds{region, size + (group_size - 1) * step};
    for (unsigned lane = 0; lane < warp_size; lane += group_size)
      out[lane] = bounds.pointer(addresses[lane] + to_offset);
    if (!bounds.all_fit(size)) return locate_singly(warp, row, access, pointers);
    return step == 0 ? Pattern::repeated : Pattern::consecutive;
  }

  Bounds<T> bounds{region, size};
  if (active == all_lanes) {
    for (unsigned lane = 0; lane < warp_size; ++lane) out[lane] = bounds.pointer(addresses[lane] + to_offset);
  } else {
    // The idle lanes follow the first active one. Any other element may be one that another thread is
    // writing.
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      const T if_active = (active & lane_bits<T>[lane]) != 0 ? ~T{0} : 0;
      out[lane] = bounds.pointer(((addresses[lane] - origin) & if_active) + origin + to_offset);
    }
  }
  if (!bounds.all_fit(size)) return locate_singly(warp, row, access, pointers);
  if (const uint32_t stride = region.lane_stride; stride != 0) {
    for (unsigned lane = 0; lane < warp_size; ++lane) out[lane] += size_t{lane} * stride;
  }
  return Pattern::scattered;
}

}  // namespace

Access::Locator locator_for(Width addresses) {
  return addresses == Width::wide ? arch::vectorised<locate_warp<Wide>>()
                                  : arch::vectorised<locate_warp<Word>>();
}

Pointers Access::locate_each(Warp& warp, Row addresses, Pattern& pattern) const {
  Pointers pointers;
  pattern = locate(warp, addresses, pointers);
  if (pattern == Pattern::scattered) return pointers;
  const size_t step = pattern == Pattern::consecutive ? size : 0;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    pointers[lane] = pointers[lane - lane % group_size] + lane % group_size * step;
  }
  return pointers;
}

Address Access::generic_address(const Warp& warp, Row addresses, unsigned lane) const {
  const Address base = wide ? warp.row<Wide>(addresses)[lane] : warp.row<Word>(addresses)[lane];
  return to_generic(space, base + offset);
}

Lanes<Address> Access::generic_addresses(const Warp& warp, Row addresses) const {
  Lanes<Address> all;
  const auto fill = [&](const auto* row) {
    const bool is_small = space == Space::shared || space == Space::local;
    const Address start = to_generic(space, 0);
    const Address kept = is_small ? UINT32_MAX : UINT64_MAX;
    for (unsigned lane = 0; lane < warp_size; ++lane)
      all[lane] = start + ((Address{row[lane]} + offset) & kept);
  };
  wide ? fill(warp.row<Wide>(addresses)) : fill(warp.row<Word>(addresses));
  return all;
}

Region region_reached(const Warp& warp, Address address, const Access& access) {
  Region spare;
  return region_at(warp, address, access, spare);
}

uint64_t bytes_within_bounds(const Warp& warp, Address address, const Access& access) {
  const Region region = region_reached(warp, address, access);
  return region.begin + region.size - address;
}

std::byte* locate_bytes(Warp& warp, unsigned lane, Address address, uint64_t size, uint64_t alignment,
                        bool writes) {
  std::byte* bytes = locate_lane(warp, lane, address, size, alignment, {.writes = writes});
  if (!has_lane(warp.straying, lane))
    warp.block().tell(&Observer::touching, warp, lane, address, size, writes);
  return bytes;
}

void store_bytes(Warp& warp, unsigned lane, Address address, std::span<const std::byte> bytes,
                 uint64_t alignment) {
  std::byte* place = locate_lane(warp, lane, address, bytes.size(), alignment, {.writes = true});
  if (has_lane(warp.straying, lane)) return;
  if (std::memcmp(place, bytes.data(), bytes.size()) == 0) {
    warp.block().tell(&Observer::rewriting, warp, lane, address, bytes.size());
  } else {
    warp.block().tell(&Observer::touching, warp, lane, address, bytes.size(), true);
    std::memcpy(place, bytes.data(), bytes.size());
  }
}

}  // namespace opencudart::cpu
