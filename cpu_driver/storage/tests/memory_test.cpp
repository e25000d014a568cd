// The arena, the allocation table and the object tables.
#include <doctest/doctest.h>

#include <algorithm>
#include <random>

#include "cpu_driver/storage/allocations.hpp"
#include "cpu_driver/storage/textures.hpp"

using namespace opencudart::cpu;

namespace {

Allocation allocate(AllocationTable& table, MemoryKind kind, std::size_t size, int device = 0) {
  const Allocation allocation = table.allocate({kind, device, size}).value_or(Allocation{});
  REQUIRE(allocation.size == size);
  return allocation;
}

// An arena of its own, inside a range of the process's.
Arena small_arena(std::size_t size) {
  const Address base = host_arena().reserve(size, std::size_t{2} << 20).value_or(0);
  REQUIRE(base != 0);
  return {base, size, as_pointer(base)};
}

}  // namespace

TEST_CASE("ranges are aligned and never touch, and freed ones merge back into one") {
  constexpr std::size_t size = std::size_t{64} << 20;
  Arena arena = small_arena(size);
  std::mt19937 random{1};
  std::map<Address, std::size_t> live;
  for (int step = 0; step < 4000; ++step) {
    const std::size_t wanted = random() % 40000 + 1;
    const std::size_t alignment = std::size_t{1} << (random() % 15);
    const Address address = arena.reserve(wanted, alignment).value_or(0);
    REQUIRE(arena.contains(address));
    REQUIRE(address % std::max(alignment, Arena::least_alignment) == 0);
    const auto entry = live.emplace(address, wanted).first;
    if (entry != live.begin()) REQUIRE(std::prev(entry)->first + std::prev(entry)->second < address);
    if (std::next(entry) != live.end()) REQUIRE(address + wanted < std::next(entry)->first);
    if (live.size() < 300) continue;
    const auto victim = std::next(live.begin(), static_cast<long>(random() % live.size()));
    arena.release(victim->first, victim->second);
    live.erase(victim);
  }
  const std::size_t nearly_all = size - (std::size_t{3} << 20);
  CHECK_FALSE(arena.reserve(nearly_all));
  for (const auto& [address, length] : live) arena.release(address, length);
  CHECK(arena.reserve(nearly_all));
  CHECK_FALSE(arena.reserve(SIZE_MAX));
}

TEST_CASE("an allocation is found by its requested bytes and no others") {
  AllocationTable table;
  const Allocation block = allocate(table, MemoryKind::device, 100);
  CHECK(table.find(block.address + 99).value_or(Allocation{}).id == block.id);
  CHECK_FALSE(table.find(block.address + 100));
  CHECK_FALSE(table.find(block.address - 1));
  CHECK(block.holds(block.address + 96, 4));
  CHECK_FALSE(block.holds(block.address + 97, 4));
  CHECK_FALSE(block.holds(block.address + 1, SIZE_MAX));
  CHECK_FALSE(block.is_host_accessible());
  CHECK(allocate(table, MemoryKind::pinned, 100).is_host_accessible());
  CHECK(table.bytes_used(0) == 100);
  CHECK_FALSE(table.insert({.address = block.address - 8, .size = 9}));
}

TEST_CASE("a free changes the generation, keeps the bytes mapped, and is remembered for reports") {
  AllocationTable table;
  const Allocation kept = allocate(table, MemoryKind::device, 64);
  const Allocation freed = allocate(table, MemoryKind::device, 1 << 20);
  freed.bytes[8192] = std::byte{7};
  const auto generation = table.generation();
  CHECK_FALSE(table.free(freed.address + 1));
  CHECK(table.free(freed.address));
  CHECK(table.generation() != generation);
  CHECK(freed.bytes[8192] == std::byte{0});
  CHECK(allocate(table, MemoryKind::device, 1 << 20).address != freed.address);

  const Neighbour stale = table.nearest(freed.address + 8).value_or(Neighbour{});
  CHECK(stale.freed);
  CHECK(stale.allocation.id == freed.id);
  const Neighbour overrun = table.nearest(kept.address + 70).value_or(Neighbour{});
  CHECK_FALSE(overrun.freed);
  CHECK(overrun.allocation.id == kept.id);
}

TEST_CASE("peers reach a device's earlier and later allocations") {
  AllocationTable table;
  const Address earlier = allocate(table, MemoryKind::device, 4, 1).address;
  const auto writable = [&](Address address) {
    return table.find(address).value_or(Allocation{}).writable_by(0);
  };
  CHECK_FALSE(writable(earlier));
  table.set_peers(1, device_bit(0));
  const Address later = allocate(table, MemoryKind::device, 4, 1).address;
  CHECK(writable(earlier));
  CHECK(writable(later));
  table.set_peers(1, 0);
  CHECK_FALSE(writable(later));
}

TEST_CASE("a surface that a kernel holds outlives its handle") {
  ObjectTable<Surface> table;
  const auto handle = table.insert({ArrayStorage::create({10, 6, 0, CU_AD_FORMAT_BC1_UNORM, 4, 0})});
  const auto held = table.find(handle);
  CHECK(table.remove(handle));
  CHECK(table.find(handle) == nullptr);
  CHECK(table.insert({}) != handle);
  CHECK(held->array->grid().size() == 3 * 2 * 8);
}

TEST_CASE("an overrun by many rows, or by the allocation's own length, lands in no other") {
  AllocationTable table;
  for (const MemoryKind kind : {MemoryKind::device, MemoryKind::managed}) {
    for (const std::size_t size : {std::size_t{256}, std::size_t{70'000}, std::size_t{40} << 20}) {
      const Allocation first = allocate(table, kind, size);
      allocate(table, kind, size);
      CHECK_FALSE(table.overlaps(first.address + size, std::max(size, std::size_t{4} << 20)));
    }
  }
}

TEST_CASE("gaps leave room for three quarters of a small arena") {
  constexpr std::size_t size = std::size_t{64} << 20;
  Arena arena = small_arena(size);
  for (int block = 0; block < 48; ++block) REQUIRE(arena.reserve(size / 64));
}

TEST_CASE("a freed block is not blamed once a live one lies there") {
  AllocationTable table;
  constexpr Address place = 1 << 30;
  constexpr MemoryKind kind = MemoryKind::mapped;  // The table leaves its bytes alone.
  for (const Address live : {place, place - 1024}) {
    REQUIRE(table.insert({.address = place, .size = 4096, .kind = kind}));
    REQUIRE(table.remove(place));
    REQUIRE(table.insert({.address = live, .size = 100, .kind = kind}));
    const Neighbour blamed = table.nearest(place + 100).value_or(Neighbour{});
    CHECK_FALSE(blamed.freed);
    CHECK(blamed.allocation.address == live);
    REQUIRE(table.remove(live));
  }
}
