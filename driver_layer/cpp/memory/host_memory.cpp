#include "opencudart/driver/host_memory.hpp"

#include "driver_layer/cpp/memory/memory.hpp"

namespace opencudart::driver {

using namespace detail;

namespace {

// The record has the host's address, by which the memory is released. If the device's address cannot be had,
// new memory is released, and memory that was to be adopted stays its owner's.
HostMemory own_host_memory(const Context& context, Kind kind, void* host, std::size_t bytes,
                           bool is_adopted = false) {
  if (host == nullptr) return {no_memory(context), nullptr};
  Hold made = own(context, is_adopted ? Kind::borrowed : kind, host);
  const CUdeviceptr address =
      kind == Kind::device_memory ? made->raw : output(CU(MemHostGetDevicePointer), host, 0);
  made->kind = kind;
  return {{std::move(made), address, bytes}, host};
}

std::vector<int> range_attribute(const Memory& managed, CUmem_range_attribute key, std::size_t count = 1) {
  std::vector<int> values(count);
  CU(MemRangeGetAttribute)(values.data(), count * sizeof(int), key, managed.raw(), managed.size_bytes());
  return values;
}

std::optional<Location> location_numbered(int id) {
  if (id == CU_DEVICE_INVALID) return std::nullopt;
  return id == CU_DEVICE_CPU ? Location::host() : *Device::at(id);
}

}  // namespace

CUmemLocation Location::raw() const {
  return id_ == CU_DEVICE_CPU ? CUmemLocation{CU_MEM_LOCATION_TYPE_HOST, 0} : on_device(id_);
}

Result<HostMemory> detail::allocate_pinned(const Context& context, Count count, unsigned flags) {
  return inside(context, [&](const Resource&) {
    const std::size_t bytes = bytes_in(count);
    void* host = bytes != 0 ? output(CU(MemHostAlloc), bytes, flags | CU_MEMHOSTALLOC_DEVICEMAP) : nullptr;
    return own_host_memory(context, Kind::pinned_memory, host, bytes);
  });
}

Result<HostMemory> detail::allocate_managed(const Context& context, Count count, unsigned flags) {
  return inside(context, [&](const Resource&) {
    const std::size_t bytes = bytes_in(count);
    const CUdeviceptr address = bytes != 0 ? output(CU(MemAllocManaged), bytes, flags) : 0;
    return own_host_memory(context, Kind::device_memory, reinterpret_cast<void*>(address), bytes);
  });
}

Result<HostMemory> detail::register_memory(const Context& context, void* data, Count count, unsigned flags) {
  return inside(context, [&](const Resource&) {
    const std::size_t bytes = bytes_in(count);
    if (bytes != 0) CU(MemHostRegister)(data, bytes, flags | CU_MEMHOSTREGISTER_DEVICEMAP);
    return own_host_memory(context, Kind::registered_memory, bytes != 0 ? data : nullptr, bytes);
  });
}

Result<HostMemory> detail::wrap_host(const Context& context, Kind kind, void* data, Count count) {
  return inside(context, [&](const Resource&) {
    const auto expected =
        kind == Kind::device_memory ? PointerInfo::Kind::managed : PointerInfo::Kind::pinned;
    require((data == nullptr && count.elements == 0) || pointer_info(data)->kind == expected,
            "the memory is not ", kind == Kind::device_memory ? "managed" : "page-locked");
    return own_host_memory(context, kind, data, bytes_in(count), /*is_adopted=*/true);
  });
}

Result<> advise(const Memory& managed, CUmem_advise advice, Location location) {
  return inside(managed, [&](const Resource&) {
    if (!managed.empty()) CU(MemAdvise)(managed.raw(), managed.size_bytes(), advice, location.raw());
  });
}

Result<> prefetch(const Memory& managed, Location destination, StreamRef stream) {
  return attempt([&] {
    const Queue queue{stream, use(managed)};
    if (managed.empty()) return;
    CU(MemPrefetchAsync)(managed.raw(), managed.size_bytes(), destination.raw(), 0, queue.raw());
    queue.finish();
  });
}

Result<Advice> advice_of(const Memory& managed) {
  return inside(managed, [&](const Resource&) {
    const auto one = [&](CUmem_range_attribute key) { return range_attribute(managed, key).front(); };
    Advice advice{
        .read_mostly = one(CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY) != 0,
        .preferred = location_numbered(one(CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION)),
        .last_prefetched_to = location_numbered(one(CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION))};
    const std::size_t locations = Device::all()->size() + 1;
    for (const int id : range_attribute(managed, CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY, locations)) {
      if (const auto location = location_numbered(id)) advice.accessed_by.push_back(*location);
    }
    return advice;
  });
}

}  // namespace opencudart::driver
