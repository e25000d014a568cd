// Linear memory of every kind: buffers, slices, host memory, pools and virtual memory.
#include <algorithm>

#include "driver_layer/tests/fixture.hpp"
#include "driver_layer/tests/spy.hpp"

namespace {

// Fills all but the ends of a run that starts `misalignment` bytes into an allocation.
template <std::size_t size>
void check_fill(std::size_t misalignment, bool is_uniform) {
  using Element = std::array<unsigned char, size>;
  constexpr std::size_t count = 37;
  Element value{};
  for (unsigned char next = 1; unsigned char& byte : value) byte = is_uniform ? 7 : next++;
  const auto bytes = *DeviceBuffer<unsigned char>::allocate(primary(), misalignment + size * (count + 2));
  OK(bytes.fill(0));
  const auto elements = *bytes.slice(misalignment, size * (count + 2))->as<Element>();
  OK(elements.slice(1, count)->fill(value));

  std::vector<Element> expected(count + 2, value);
  expected.front() = expected.back() = {};
  CHECK(*elements.to_vector() == expected);
}

}  // namespace

TEST_SUITE_BEGIN("memory");

TEST_CASE("slices are copied to, from and between") {
  const auto buffer = counting_buffer(8);
  OK(buffer.slice(0, 2)->copy_from(std::array{70, 71}));
  OK(buffer.slice(2, 6)->slice(1, 2)->copy_to(*buffer.slice(6, 2)));
  std::array<int, 3> last{};
  OK(buffer.slice(5, 3)->copy_to(last));
  CHECK(last == std::array{5, 3, 4});
  CHECK(*buffer.to_vector() == Ints{70, 71, 2, 3, 4, 5, 3, 4});
  CHECK(buffer.as<std::uint64_t>()->to_vector()->front() == (71ULL << 32 | 70));
}

TEST_CASE("bad slices and copies are refused before the driver sees them") {
  const auto buffer = counting_buffer(8);
  const auto copies = SPY(table().MemcpyAsync);
  const auto allocations = SPY(table().MemAlloc);
  Ints seven(7);
  REFUSED(buffer.slice(6, 3), "a slice of 3 elements from 6 does not lie within 8");
  REFUSED(buffer.slice(9, 0), "does not lie within");
  REFUSED(buffer.slice(2, SIZE_MAX), "does not lie within");
  REFUSED(buffer.slice(SIZE_MAX, 2), "does not lie within");
  REFUSED(buffer.copy_from(seven), "cannot copy 7 elements to 8");
  REFUSED(buffer.copy_to(seven), "cannot copy 8 elements to 7");
  REFUSED(buffer.copy_from(*buffer.slice(0, 4)), "cannot copy 4 elements to 8");
  REFUSED(buffer.slice(0, 4)->copy_from(*buffer.slice(3, 4)), "overlap");
  REFUSED(buffer.slice(0, 3)->as<double>(), "12 bytes are not a whole number of elements of 8");
  REFUSED(buffer.slice(1, 2)->as<double>(), "not a multiple of 8");
  REFUSED(DeviceBuffer<int>::allocate(primary(), SIZE_MAX / 4 + 2), "overflows");
  CHECK(copies.calls + allocations.calls == 0);
}

TEST_CASE("empty buffers and slices work like any other") {
  const Stream stream = *Stream::create(primary());
  const auto buffer = counting_buffer(0);
  CHECK((buffer && buffer.empty() && buffer.to_vector()->empty()));
  OK(buffer.fill(1));
  OK(launch(kernel("add"), {}, buffer, 0, 1));
  OK(counting_buffer(4).slice(4, 0)->copy_from(buffer));
  CHECK(DeviceBuffer<int>::allocate(stream, 0)->empty());
  CHECK(PinnedBuffer<int>::allocate(primary(), 0)->empty());
  CHECK(RegisteredBuffer<int>::pin(primary(), {})->empty());
  OK(prefetch(*ManagedBuffer<int>::allocate(primary(), 0), Location::host()));
}

TEST_CASE("elements of any size and alignment are filled") {
  for (const std::size_t misalignment : {0, 1, 2}) {
    for (const bool is_uniform : {false, true}) {
      check_fill<1>(misalignment, is_uniform);
      check_fill<2>(misalignment, is_uniform);
      check_fill<3>(misalignment, is_uniform);
      check_fill<4>(misalignment, is_uniform);
      check_fill<24>(misalignment, is_uniform);
    }
  }
}

TEST_CASE("pinned and registered memory is a range to the host, and a slice to copies and kernels") {
  const Stream stream = *Stream::create(primary(), {.non_blocking = true});
  const auto pinned = *PinnedBuffer<int>::allocate(primary(), 100);
  std::ranges::copy(counting(100), pinned.begin());
  Ints own(100);
  const auto registered = *RegisteredBuffer<int>::pin(primary(), own);
  const auto buffer = *DeviceBuffer<int>::allocate(primary(), 100);

  OK(add_to(pinned, 1, stream));
  OK(buffer.copy_from(pinned, stream));
  OK(buffer.copy_to(registered, stream));
  OK(add_to(registered, 10, stream));
  OK(stream.synchronize());
  CHECK(pinned[99] == 100);
  CHECK(std::span<int>{registered}.data() == own.data());
  CHECK(own == counting(100, 11));
}

TEST_CASE("host memory stays its owner's if adopting it fails, and is given up whatever its count") {
  const auto freed = SPY(table().MemFreeHost);
  int* host = PinnedBuffer<int>::allocate(primary(), 4)->release();
  {
    auto address = SPY(table().MemHostGetDevicePointer);
    address.answer = CUDA_ERROR_INVALID_VALUE;
    CHECK(!PinnedBuffer<int>::adopt(primary(), host, 4));
  }
  REQUIRE(freed.calls == 0);
  CHECK(PinnedBuffer<int>::adopt(primary(), host, 0)->release() == host);
  OK(PinnedBuffer<int>::adopt(primary(), host, 4));
  CHECK(freed.successes == 1);
}

TEST_CASE("managed memory takes advice and prefetches") {
  const Device device = *primary().device();
  const auto managed = *ManagedBuffer<int>::allocate(primary(), 1 << 16);
  CHECK(!advice_of(managed)->preferred);
  CHECK(advice_of(managed)->accessed_by.empty());
  std::ranges::fill(managed, 5);

  OK(advise(managed, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, Location::host()));
  OK(advise(managed, CU_MEM_ADVISE_SET_ACCESSED_BY, device));
  OK(prefetch(managed, device));
  OK(add_to(managed, 2));
  OK(primary().synchronize());
  CHECK(std::ranges::count(managed, 7) == 1 << 16);

  const auto half = *managed.slice(0, 1 << 15);
  OK(advise(half, CU_MEM_ADVISE_SET_READ_MOSTLY));
  const Advice advice = *advice_of(managed);
  CHECK(!advice.read_mostly);
  CHECK(advice_of(half)->read_mostly);
  CHECK(advice.preferred == Location::host());
  CHECK(advice.last_prefetched_to == Location{device});
  CHECK(advice.accessed_by == std::vector<Location>{device});
}

TEST_CASE("a pointer tells its kind, its device and its allocation") {
  using Kind = PointerInfo::Kind;
  const auto buffer = counting_buffer(100);
  const PointerInfo info = *pointer_info(buffer.data() + 7);
  CHECK(info.kind == Kind::device);
  CHECK(info.device == *primary().device());
  CHECK(info.on_device == buffer.data() + 7);
  CHECK(info.on_host == nullptr);
  CHECK(info.allocation == buffer.data());
  CHECK(info.allocation_bytes == 400);

  const auto pinned = *PinnedBuffer<int>::allocate(primary(), 1);
  CHECK(pointer_info(pinned.data())->kind == Kind::pinned);
  CHECK(pointer_info(pinned.data())->on_host == pinned.data());
  CHECK(pointer_info(ManagedBuffer<int>::allocate(primary(), 1)->data())->kind == Kind::managed);
  CHECK(pointer_info(&info)->kind == Kind::unknown);
  CHECK(!pointer_info(nullptr)->device);
}

TEST_CASE("a pool lends memory in stream order, keeps it up to its threshold, and is trimmed") {
  const Stream stream = *Stream::create(primary());
  const MemoryPool pool = *MemoryPool::create(primary());
  OK(pool.set(attribute::release_threshold, SIZE_MAX));
  OK(pool.set(attribute::opportunistic_reuse, false));
  CHECK(*pool.get(attribute::release_threshold) == SIZE_MAX);
  CHECK(!*pool.get(attribute::opportunistic_reuse));

  const auto result = *PinnedBuffer<int>::allocate(primary(), 1024);
  {
    const auto scratch = *DeviceBuffer<int>::allocate(stream, 1024, pool);
    CHECK(*pool.get(attribute::used_bytes) == 4096);
    CHECK(pointer_info(scratch.data())->pool == pool.raw());
    OK(scratch.fill(3, stream));
    OK(add_to(scratch, 4, stream));
    OK(scratch.copy_to(result, stream));
  }
  OK(stream.synchronize());
  CHECK(std::ranges::count(result, 7) == 1024);
  CHECK(*pool.get(attribute::used_bytes) == 0);
  CHECK(*pool.get(attribute::peak_used_bytes) == 4096);
  CHECK(*pool.get(attribute::reserved_bytes) > 0);
  OK(pool.trim_to(0));
  CHECK(*pool.get(attribute::reserved_bytes) == 0);
  CHECK(pointer_info(DeviceBuffer<int>::allocate(stream, 1)->data())->pool ==
        MemoryPool::current(primary())->raw());
}

TEST_CASE("a pool and a mapping on another device are opened to this one") {
  SKIP_UNLESS(device_count() >= 2 && Device::at(0)->link_to(*Device::at(1))->can_access, "two peer devices");
  const Context peer = *Context::primary(*Device::at(1));
  const MemoryPool pool = *MemoryPool::create(peer);
  OK(pool.set_access(*primary().device(), CU_MEM_ACCESS_FLAGS_PROT_READWRITE));
  const DeviceSlice<int> pooled = *DeviceBuffer<int>::allocate(*Stream::create(peer), 4, pool);
  const std::size_t granule = *PhysicalMemory::granularity(peer);
  const auto mapped =
      *AddressRange::reserve(peer, granule)
           ->map<int>(0, *PhysicalMemory::allocate(peer, granule), {.peers{*primary().device()}});
  for (const DeviceSlice<int>& there : {pooled, *mapped.slice(0, 4)}) {
    OK(there.fill(1));
    OK(add_to(there, 1));
    OK(primary().synchronize());
    CHECK(*there.to_vector() == Ints(4, 2));
  }
}

TEST_CASE("mapped memory grows without moving, and two mappings of one memory are the same bytes") {
  const std::size_t granule = *PhysicalMemory::granularity(primary());
  const std::size_t count = granule / sizeof(int);
  const auto range = *AddressRange::reserve(primary(), 3 * granule);
  const auto shared = *PhysicalMemory::allocate(primary(), granule);
  DeviceSlice<int> all = *range.map<int>(0, shared);
  all = *join(all, *range.map<int>(granule, *PhysicalMemory::allocate(primary(), granule)));
  CHECK(all.raw() == range.raw());
  REQUIRE(all.size() == 2 * count);

  const auto seam = *all.slice(count - 2, 4);
  OK(seam.copy_from(counting(4)));
  OK(add_to(seam, 10));
  CHECK(*seam.to_vector() == counting(4, 10));
  const auto alias = *range.map<int>(2 * granule, shared, {.access = CU_MEM_ACCESS_FLAGS_PROT_READ});
  CHECK(*alias.slice(count - 2, 2)->to_vector() == counting(2, 10));

  REFUSED(join(alias, all), "does not start where the first ends");
  REFUSED(range.map<int>(3 * granule, shared), "does not lie within");
  REFUSED(range.map<int>(4096, shared), "an offset of 4096 bytes is not a multiple of the granularity");
  REFUSED(PhysicalMemory::allocate(primary(), 100), "a size of 100 bytes is not a multiple");
}

TEST_CASE("a slice that was joined from very many is dropped without exhausting the stack") {
  constexpr std::size_t pieces = 200'000;
  auto buffer = *DeviceBuffer<char>::allocate(primary(), pieces);
  DeviceSlice<char> heap = *buffer.slice(0, 1);
  for (std::size_t piece = 1; piece < pieces; ++piece) heap = *join(heap, *buffer.slice(piece, 1));
  CHECK(heap.size() == pieces);

  const auto freed = SPY(table().MemFree);
  buffer = {};
  heap = {};
  CHECK(freed.successes == 1);
}

TEST_CASE("a store to a multicast address reaches each device's memory") {
  SKIP_UNLESS(device_count() >= 2 && *primary().device()->get(attribute::has_multicast),
              "two devices with multicast");
  const std::array contexts{primary(), *Context::primary(*Device::at(1))};
  const std::size_t bytes = *Multicast::granularity(2);
  const Multicast multicast = *Multicast::create(primary(), 2, bytes);
  for (const Context& context : contexts) OK(multicast.add(*context.device()));

  std::vector<DeviceSlice<int>> copies;
  for (const Context& context : contexts) {
    const auto memory = *PhysicalMemory::allocate(context, bytes);
    OK(multicast.bind(0, memory));
    copies.push_back(*AddressRange::reserve(context, bytes)->map<int>(0, memory)->slice(0, 1));
  }
  const auto everywhere = *AddressRange::reserve(primary(), bytes, bytes)->map<int>(0, multicast);
  OK(launch(kernel("store_everywhere"), {}, everywhere, 42));
  OK(primary().synchronize());
  for (const auto& copy : copies) CHECK(*copy.to_vector() == Ints{42});
}

TEST_SUITE_END;
