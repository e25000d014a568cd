// Device, pinned, registered and managed allocations, and what can be asked about a pointer.
#include <array>

#include "compat_tests/cases/driver/fixture.hpp"

using namespace fixture;

namespace {

// Every attribute that does not depend on the machine, singly and through the batch call.
void describe_pointer(const char* what, CUdeviceptr base) {
  constexpr uint64_t untouched = 0x5555555555555555;
  const CUdeviceptr pointer = base + 8;
  const auto show = [&](int which, uint64_t value) -> std::string {
    if (value == untouched) return "untouched";
    if (value == pointer) return "the pointer";
    if (value == base) return "the base";
    if (value == address(current())) return "the context";
    const bool opaque =
        which == CU_POINTER_ATTRIBUTE_BUFFER_ID || which == CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE;
    return opaque && value != 0 ? "not zero" : hex(&value, sizeof value);
  };
  for (const int which : {1, 2, 3, 4, 6, 7, 8, 9, 11, 12, 13, 16, 17, 31}) {
    auto attribute = static_cast<CUpointer_attribute>(which);
    uint64_t single = untouched;
    uint64_t batched = untouched;
    void* slot = &batched;
    const CUresult single_result = cuPointerGetAttribute(&single, attribute, pointer);
    const CUresult batched_result = cuPointerGetAttributes(1, &attribute, &slot, pointer);
    compat::observe(compat::words(what, "attribute", which),
                    compat::words(single_result, show(which, single), batched_result, show(which, batched)));
  }
}

int range_attribute(CUmem_range_attribute which, CUdeviceptr start, size_t size) {
  int value = 99;
  PREPARE(cuMemRangeGetAttribute(&value, sizeof value, which, start, size));
  return value;
}

alignas(4096) char pages[4 * 4096];

}  // namespace

COMPAT_CASE("memory/device allocations") {
  start();
  CUdeviceptr block = 1;
  CUdeviceptr base = 0;
  size_t size = 0;
  size_t total = 0;
  OBSERVE(cuMemAlloc(nullptr, 4));
  OBSERVE(cuMemAlloc(&block, 0));
  OBSERVE(block);
  block = 1;
  OBSERVE(cuMemAlloc(&block, size_t{1} << 50));
  OBSERVE(block);
  OBSERVE(cuMemAlloc(&block, ~size_t{0}));
  OBSERVE(cuMemAlloc(&block, 1000));
  OBSERVE(block % 512);
  OBSERVE(cuMemGetAddressRange(&base, &size, block + 999));
  OBSERVE(base == block);
  OBSERVE(size);
  OBSERVE(cuMemGetAddressRange(&base, &size, block + 1000));
  OBSERVE(cuMemGetAddressRange(nullptr, nullptr, block));
  OBSERVE(cuMemGetAddressRange(&base, &size, address(&size)));
  OBSERVE(cuMemFree(block + 8));
  OBSERVE(cuMemFree(address(&size)));
  OBSERVE(cuMemFreeHost(reinterpret_cast<void*>(block)));
  OBSERVE(cuMemFree(block));
  OBSERVE(cuMemFree(block));
  OBSERVE(cuMemFree(0));
  OBSERVE(cuMemGetInfo(&size, &total));
  OBSERVE(size <= total);
  OBSERVE(cuMemGetInfo(nullptr, nullptr));
  for (const size_t width : {0, 1, 512, 513}) {
    for (const unsigned element : {1, 4, 16, 32}) {
      size = 1;
      const CUresult result = cuMemAllocPitch(&block, &size, width, 3, element);
      compat::observe(compat::words("width", width, "element", element), compat::words(result, size));
    }
  }
  OBSERVE(cuMemAllocPitch(&block, &size, 100, 3, 4));
  OBSERVE(cuMemGetAddressRange(&base, &size, block));
  OBSERVE(size);
  OBSERVE(cuMemAllocPitch(&block, &size, 4, 0, 4));
  OBSERVE(cuMemAllocPitch(&block, nullptr, 4, 4, 4));
  OBSERVE(cuMemAllocPitch(&block, &size, size_t{1} << 40, size_t{1} << 40, 4));
}

COMPAT_CASE("memory/pinned and registered host memory") {
  start();
  void* block = &block;
  unsigned flags = 0;
  CUdeviceptr mapped = 0;
  OBSERVE(cuMemAllocHost(&block, 0));
  OBSERVE(block == nullptr);
  OBSERVE(cuMemHostAlloc(&block, 0, 0));
  OBSERVE(cuMemHostAlloc(nullptr, 4, 0));
  OBSERVE(cuMemHostAlloc(&block, 4, 8));
  OBSERVE(cuMemHostAlloc(&block, size_t{1} << 50, 0));
  for (const unsigned tried : {0, 1, 2, 4, 7}) {
    PREPARE(cuMemHostAlloc(&block, 100, tried));
    PREPARE(cuMemHostGetFlags(&flags, block));
    compat::observe(compat::words("flags", tried), flags);
  }
  uint32_t* words = pinned(100);
  OBSERVE(cuMemHostGetDevicePointer(&mapped, words + 1, 0));
  OBSERVE(mapped == address(words + 1));
  OBSERVE(cuMemHostGetDevicePointer(&mapped, words, 1));
  OBSERVE(cuMemHostGetDevicePointer(&mapped, pages, 0));
  OBSERVE(cuMemHostGetDevicePointer(&mapped, reinterpret_cast<void*>(zeroed()), 0));
  OBSERVE(cuMemHostGetFlags(&flags, pages));
  OBSERVE(cuMemHostGetFlags(&flags, reinterpret_cast<void*>(zeroed())));
  OBSERVE(cuMemHostRegister(words, 100, 0));
  OBSERVE(cuMemHostUnregister(words));
  OBSERVE(cuMemFree(address(words)));
  OBSERVE(cuMemFreeHost(words + 1));
  OBSERVE(cuMemFreeHost(words));
  OBSERVE(cuMemFreeHost(words));
  OBSERVE(cuMemFreeHost(pages));

  OBSERVE(cuMemHostRegister(nullptr, 4, 0));
  OBSERVE(cuMemHostRegister(pages, 0, 0));
  OBSERVE(cuMemHostRegister(pages, 4, 0x10));
  OBSERVE(cuMemHostRegister(reinterpret_cast<void*>(zeroed()), 4, 0));
  OBSERVE(cuMemHostUnregister(pages));
  OBSERVE(cuMemHostUnregister(nullptr));
  OBSERVE(cuMemHostRegister(pages + 100, 5000, 0));
  OBSERVE(cuMemHostRegister(pages + 100, 5000, 0));
  OBSERVE(cuMemHostRegister(pages + 5000, 5000, 0));
  OBSERVE(cuMemHostRegister(pages + 6000, 100, 0));
  OBSERVE(cuMemHostGetFlags(&flags, pages + 100));
  OBSERVE(flags);
  OBSERVE(cuMemHostGetDevicePointer(&mapped, pages + 100, 0));
  OBSERVE(launch(function("add"), mapped, 9));
  OBSERVE(cuCtxSynchronize());
  OBSERVE(int{pages[100]});
  OBSERVE(cuMemcpyHtoD(zeroed(8192), pages + 100, 5001));
  OBSERVE(cuMemcpyHtoD(zeroed(8192), pages, 200));
  OBSERVE(cuMemFreeHost(pages + 100));
  OBSERVE(cuMemHostUnregister(pages + 200));
  OBSERVE(cuMemHostUnregister(pages + 100));
}

COMPAT_CASE("memory/pointer attributes of every kind of memory") {
  start();
  CUdeviceptr block = 0;
  describe_pointer("device", zeroed(100));
  describe_pointer("pinned", address(pinned(100)));
  describe_pointer("plain", address(pages));
  PREPARE(cuMemHostRegister(pages, 4096, 0));
  describe_pointer("registered", address(pages));
  PREPARE(cuMemAllocManaged(&block, 100, CU_MEM_ATTACH_GLOBAL));
  describe_pointer("managed", block);
  PREPARE(cuMemAllocAsync(&block, 100, nullptr));
  describe_pointer("pool", block);

  unsigned value = 1;
  block = zeroed();
  OBSERVE(cuPointerGetAttribute(nullptr, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, block));
  OBSERVE(cuPointerGetAttributes(0, nullptr, nullptr, block));
  OBSERVE(cuPointerSetAttribute(&value, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, block));
  OBSERVE(cuPointerSetAttribute(&value, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, address(&value)));
  OBSERVE(cuPointerSetAttribute(&value, CU_POINTER_ATTRIBUTE_IS_MANAGED, block));
  value = 0;
  OBSERVE(cuPointerGetAttribute(&value, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, block));
  OBSERVE(value);
}

COMPAT_CASE("memory/managed memory's operations can be made asynchronous") {
  start();
  CUdeviceptr block = 0;
  PREPARE(cuMemAllocManaged(&block, 100, CU_MEM_ATTACH_GLOBAL));
  for (const unsigned wanted : {0U, 1U, 0U}) {
    unsigned value = 9;
    OBSERVE(cuPointerSetAttribute(&wanted, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, block));
    OBSERVE(cuPointerGetAttribute(&value, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, block));
    OBSERVE(value);
  }
}

COMPAT_CASE("memory/the order in which a range lists its users") {
  start();
  const CUmemLocation device{CU_MEM_LOCATION_TYPE_DEVICE, 0};
  const CUmemLocation host{CU_MEM_LOCATION_TYPE_HOST, 0};
  for (const auto& order : {std::array{device, host}, std::array{host, device}}) {
    CUdeviceptr block = 0;
    int users[3] = {};
    PREPARE(cuMemAllocManaged(&block, 100, CU_MEM_ATTACH_GLOBAL));
    for (const CUmemLocation& user : order)
      PREPARE(cuMemAdvise(block, 100, CU_MEM_ADVISE_SET_ACCESSED_BY, user));
    OBSERVE(cuMemRangeGetAttribute(users, sizeof users, CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY, block, 100));
    compat::observe("users", compat::words(users[0], users[1], users[2]));
    OBSERVE(range_attribute(CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY, block, 100));
  }
}

COMPAT_CASE("memory/managed memory remembers advice and prefetches by page") {
  start();
  constexpr size_t page = 4096;
  const CUmemLocation device{CU_MEM_LOCATION_TYPE_DEVICE, 0};
  const CUmemLocation host{CU_MEM_LOCATION_TYPE_HOST, 0};
  CUdeviceptr block = 1;
  OBSERVE(cuMemAllocManaged(&block, 0, CU_MEM_ATTACH_GLOBAL));
  OBSERVE(block);
  OBSERVE(cuMemAllocManaged(&block, 4, 0));
  OBSERVE(cuMemAllocManaged(&block, 4, CU_MEM_ATTACH_SINGLE));
  OBSERVE(cuMemAllocManaged(&block, 64 * page, CU_MEM_ATTACH_GLOBAL));
  const auto observe_ranges = [&] {
    for (const int which : {1, 2, 3, 4, 5, 6, 7, 8}) {
      const auto attribute = static_cast<CUmem_range_attribute>(which);
      compat::observe(compat::words("range attribute", which),
                      compat::words(range_attribute(attribute, block, page),
                                    range_attribute(attribute, block + page, page),
                                    range_attribute(attribute, block, 2 * page)));
    }
  };
  observe_ranges();
  OBSERVE(cuMemAdvise(block, 1, CU_MEM_ADVISE_SET_READ_MOSTLY, {}));
  OBSERVE(cuMemAdvise(block, 1, CU_MEM_ADVISE_SET_READ_MOSTLY, device));
  OBSERVE(cuMemAdvise(block, page, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, device));
  OBSERVE(cuMemAdvise(block + page, page, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, host));
  OBSERVE(cuMemAdvise(block, page, CU_MEM_ADVISE_SET_ACCESSED_BY, device));
  OBSERVE(cuMemAdvise(block + page, page, CU_MEM_ADVISE_SET_ACCESSED_BY, host));
  OBSERVE(cuMemPrefetchAsync(block, page, device, 0, nullptr));
  OBSERVE(cuMemPrefetchAsync(block + page, page, host, 0, nullptr));
  OBSERVE(cuCtxSynchronize());
  observe_ranges();
  OBSERVE(cuMemAdvise(block, 2 * page, CU_MEM_ADVISE_UNSET_READ_MOSTLY, device));
  OBSERVE(cuMemAdvise(block, 2 * page, CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION, device));
  OBSERVE(cuMemAdvise(block, 2 * page, CU_MEM_ADVISE_UNSET_ACCESSED_BY, device));
  observe_ranges();

  int values[4] = {};
  const CUdeviceptr plain = zeroed();
  OBSERVE(cuMemAdvise(block, 0, CU_MEM_ADVISE_SET_READ_MOSTLY, device));
  OBSERVE(cuMemAdvise(block, 65 * page, CU_MEM_ADVISE_SET_READ_MOSTLY, device));
  OBSERVE(cuMemAdvise(plain, 4, CU_MEM_ADVISE_SET_READ_MOSTLY, device));
  OBSERVE(cuMemAdvise(block, 4, CUmem_advise{}, device));
  OBSERVE(cuMemAdvise(block, 4, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, {CU_MEM_LOCATION_TYPE_DEVICE, 99}));
  OBSERVE(cuMemAdvise(block, 4, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, {}));
  OBSERVE(cuMemAdvise(block, 4, CU_MEM_ADVISE_SET_ACCESSED_BY, {CU_MEM_LOCATION_TYPE_HOST_NUMA, 0}));
  OBSERVE(cuMemPrefetchAsync(block, 0, device, 0, nullptr));
  OBSERVE(cuMemPrefetchAsync(block, 4, device, 1, nullptr));
  OBSERVE(cuMemPrefetchAsync(plain, 4, device, 0, nullptr));
  OBSERVE(cuMemPrefetchAsync(block, 4, {CU_MEM_LOCATION_TYPE_DEVICE, 99}, 0, nullptr));
  OBSERVE(cuMemRangeGetAttribute(values, 8, CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY, block, 4));
  OBSERVE(cuMemRangeGetAttribute(values, 6, CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY, block, 4));
  OBSERVE(cuMemRangeGetAttribute(values, 4, CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY, plain, 4));
  OBSERVE(cuMemRangeGetAttribute(values, 4, CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY, block, 0));
  CUstream stream = new_stream();
  OBSERVE(cuStreamAttachMemAsync(stream, block, 0, CU_MEM_ATTACH_SINGLE));
  OBSERVE(cuStreamAttachMemAsync(nullptr, block, 0, CU_MEM_ATTACH_SINGLE));
  OBSERVE(cuStreamAttachMemAsync(stream, block, 4, CU_MEM_ATTACH_GLOBAL));
  OBSERVE(cuStreamAttachMemAsync(stream, block + 4, 0, CU_MEM_ATTACH_GLOBAL));

  OBSERVE(cuStreamAttachMemAsync(stream, plain, 0, CU_MEM_ATTACH_GLOBAL));
  OBSERVE(cuMemFreeHost(reinterpret_cast<void*>(block)));
  OBSERVE(cuMemFree(block));
}

COMPAT_CASE("memory/physical memory is mapped into reserved addresses") {
  start();
  const CUmemAllocationProp properties{.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                       .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  size_t unit = 0;
  CUdeviceptr range = 0;
  CUmemGenericAllocationHandle handle = 0;
  CUmemGenericAllocationHandle retained = 0;
  unsigned long long flags = 9;
  OBSERVE(cuMemGetAllocationGranularity(&unit, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  OBSERVE(unit);
  OBSERVE(cuMemCreate(&handle, unit + 1, &properties, 0));
  OBSERVE(cuMemCreate(&handle, 0, &properties, 0));
  OBSERVE(cuMemCreate(&handle, unit, &properties, 1));
  OBSERVE(cuMemCreate(&handle, unit, &properties, 0));
  OBSERVE(cuMemAddressReserve(&range, 100, 0, 0, 0));
  OBSERVE(cuMemAddressReserve(&range, unit, 3, 0, 0));
  OBSERVE(cuMemAddressReserve(&range, 3 * unit, 0, 0, 0));
  OBSERVE(range % unit);
  OBSERVE(cuMemMap(range + 4096, unit, 0, handle, 0));
  OBSERVE(cuMemMap(range, 2 * unit, 0, handle, 0));
  OBSERVE(cuMemMap(range, unit, 0, handle, 0));
  OBSERVE(cuMemMap(range, unit, 0, handle, 0));
  OBSERVE(cuMemMap(range + unit, unit, 0, handle, 0));
  OBSERVE(cuMemGetAccess(&flags, &access.location, range));
  OBSERVE(flags);
  OBSERVE(cuMemSetAccess(range, 3 * unit, &access, 1));
  OBSERVE(cuMemSetAccess(range, 2 * unit, &access, 1));
  OBSERVE(cuMemGetAccess(&flags, &access.location, range));
  OBSERVE(flags);
  OBSERVE(cuMemRetainAllocationHandle(&retained, reinterpret_cast<void*>(range + 8)));
  OBSERVE(retained == handle);
  OBSERVE(cuMemRelease(retained));
  OBSERVE(cuMemRelease(handle));
  OBSERVE(cuMemsetD32(range, 5, 2 * unit / 4));
  OBSERVE(launch(function("add"), range, 2));
  OBSERVE(word_at(range + unit));
  OBSERVE(cuMemAddressFree(range, 3 * unit));
  OBSERVE(cuMemUnmap(range, 2 * unit));
  OBSERVE(cuMemAddressFree(range, unit));
  OBSERVE(cuMemAddressFree(range, 3 * unit));
}
