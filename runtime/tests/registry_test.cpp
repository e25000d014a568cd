#include "runtime/registry/registry.hpp"

#include <doctest/doctest.h>

#include <array>
#include <thread>

using namespace opencudart;
using namespace opencudart::runtime;

TEST_CASE("a reader finds every key while the map grows under it") {
  std::vector<int> values(100'000);
  AddressMap<int> map;
  std::atomic<size_t> inserted = 0;
  std::atomic<size_t> misses = 0;
  std::thread reader{[&] {
    for (size_t seen = 0; seen < values.size(); seen = inserted) {
      if (seen != 0 && map.find(&values[seen / 2]) != &values[seen / 2]) ++misses;
      if (map.find(&map) != nullptr) ++misses;
    }
  }};
  for (int& value : values) {
    map.set(&value, &value);
    ++inserted;
  }
  reader.join();
  CHECK(misses == 0);

  map.set(&values[7], nullptr);
  CHECK(map.find(&values[7]) == nullptr);
  CHECK(map.find(&values[8]) == &values[8]);
  CHECK(map.find(nullptr) == nullptr);
}

TEST_CASE("an address registered by several binaries belongs to the oldest that remains") {
  Registry registry;
  const char host = 0;
  std::array<FatBinary*, 3> binaries{};
  for (FatBinary*& binary : binaries) {
    binary = &registry.add_binary(&binary);
    registry.add_symbol(*binary, Symbol::Kind::kernel, &host, "kernel");
  }
  CHECK(registry.find(&host)->binary == binaries[0]);
  CHECK(registry.remove_binary(*binaries[1]).empty());
  CHECK(registry.remove_binary(*binaries[0]).empty());
  CHECK(registry.find(&host)->binary == binaries[2]);
  CHECK(registry.remove_binary(*binaries[2]).empty());
  CHECK(registry.find(&host) == nullptr);
}

TEST_CASE("a plugin loaded again reuses its records, and inherits nothing from them") {
  Registry registry;
  void* pointer = nullptr;
  int managed = 0;
  FatBinary& first = registry.add_binary(&pointer);
  registry.add_symbol(first, Symbol::Kind::managed_variable, &pointer, "variable");
  Symbol* record = registry.find(&pointer);
  registry.place_managed_variable(*record, &managed);
  CHECK(pointer == &managed);
  CHECK(registry.find(&managed) == record);

  CHECK(registry.remove_binary(first).empty());
  CHECK(registry.find(&managed) == nullptr);
  registry.add_symbol(registry.add_binary(&pointer), Symbol::Kind::kernel, &pointer, "kernel");
  CHECK(registry.find(&pointer) == record);
  CHECK(record->managed_address == nullptr);
}
