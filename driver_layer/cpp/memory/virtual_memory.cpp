#include "opencudart/driver/virtual_memory.hpp"

#include "driver_layer/cpp/memory/memory.hpp"

namespace opencudart::driver {

using namespace detail;

namespace {

CUmemAllocationProp properties_on(const Resource& context, bool shareable) {
  return {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
          .requestedHandleTypes = handle_type(shareable),
          .location = on_device(context.place.device)};
}

void require_whole_granules(std::size_t bytes, std::size_t granule, const char* what) {
  require(bytes % granule == 0, what, " of ", bytes, " bytes is not a multiple of the granularity, ",
          granule);
}

Hold import_allocation(const Context& context, int file, std::size_t bytes) {
  const auto raw = output(CU(MemImportFromShareableHandle), shareable_handle(file), as_file);
  return own(context, Kind::physical_memory, raw, bytes);
}

std::size_t bytes_held(const Held& held) { return held ? hold_of(held)->bytes : 0; }

template <typename Self>
Result<Self> adopt_sized(const Context& context, Kind kind, std::uint64_t raw, std::size_t bytes) {
  return attempt([&] {
    const Hold made = *wrap(context, kind, raw);
    made->bytes = bytes;
    return Self{made};
  });
}

}  // namespace

Result<std::size_t> PhysicalMemory::granularity(const Context& context) {
  return inside(context, [](const Resource& it) {
    const CUmemAllocationProp properties = properties_on(it, false);
    return output(CU(MemGetAllocationGranularity), &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM);
  });
}

Result<PhysicalMemory> PhysicalMemory::allocate(const Context& context, std::size_t bytes, bool shareable) {
  return inside(context, [&](const Resource& it) {
    require_whole_granules(bytes, *granularity(context), "a size");
    const CUmemAllocationProp properties = properties_on(it, shareable);
    return PhysicalMemory{
        own(context, Kind::physical_memory, output(CU(MemCreate), bytes, &properties, 0), bytes)};
  });
}

Result<PhysicalMemory> PhysicalMemory::adopt(const Context& context, CUmemGenericAllocationHandle raw,
                                             std::size_t bytes) {
  return adopt_sized<PhysicalMemory>(context, Kind::physical_memory, raw, bytes);
}

Result<PhysicalMemory> PhysicalMemory::import_file(const Context& context, int file, std::size_t bytes) {
  return inside(context,
                [&](const Resource&) { return PhysicalMemory{import_allocation(context, file, bytes)}; });
}

Result<int> PhysicalMemory::export_file() const {
  return inside(*this, [](const Resource& it) {
    int file = -1;
    CU(MemExportToShareableHandle)(&file, it.raw, as_file, 0);
    return file;
  });
}

std::size_t PhysicalMemory::size_bytes() const { return bytes_held(*this); }

Result<std::size_t> Multicast::granularity(unsigned devices) {
  return attempt([&] {
    const CUmulticastObjectProp properties{.numDevices = devices};
    return output(CU(MulticastGetGranularity), &properties, CU_MULTICAST_GRANULARITY_MINIMUM);
  });
}

Result<Multicast> Multicast::create(const Context& context, unsigned devices, std::size_t bytes,
                                    bool shareable) {
  return inside(context, [&](const Resource&) {
    require_whole_granules(bytes, *granularity(devices), "a size");
    const CUmulticastObjectProp properties{
        .numDevices = devices, .size = bytes, .handleTypes = handle_type(shareable)};
    return Multicast{own(context, Kind::physical_memory, output(CU(MulticastCreate), &properties), bytes)};
  });
}

Result<Multicast> Multicast::import_file(const Context& context, int file, std::size_t bytes) {
  return inside(context, [&](const Resource&) { return Multicast{import_allocation(context, file, bytes)}; });
}

Result<> Multicast::add(Device device) const {
  return inside(*this, [&](const Resource& it) { CU(MulticastAddDevice)(it.raw, device.raw()); });
}

Result<> Multicast::bind(std::size_t offset, const PhysicalMemory& memory) const {
  return inside(*this, [&](const Resource& it) {
    const Resource& bound = use(memory);
    require(lies_within(offset, bound.bytes, it.bytes), "memory of ", bound.bytes, " bytes at ", offset,
            " does not lie within ", it.bytes);
    CU(MulticastBindMem)(it.raw, offset, bound.raw, 0, bound.bytes, 0);
  });
}

Result<> Multicast::unbind(std::size_t offset, const PhysicalMemory& memory) const {
  return inside(*this, [&](const Resource& it) {
    const Resource& bound = use(memory);
    CU(MulticastUnbind)(it.raw, bound.place.device, offset, bound.bytes);
  });
}

Result<AddressRange> AddressRange::reserve(const Context& context, std::size_t bytes, std::size_t alignment) {
  return inside(context, [&](const Resource&) {
    require_whole_granules(bytes, *PhysicalMemory::granularity(context), "a size");
    const CUdeviceptr address = output(CU(MemAddressReserve), bytes, alignment, 0, 0);
    return AddressRange{own(context, Kind::address_range, address, bytes)};
  });
}

Result<AddressRange> AddressRange::adopt(const Context& context, CUdeviceptr raw, std::size_t bytes) {
  return adopt_sized<AddressRange>(context, Kind::address_range, raw, bytes);
}

std::size_t AddressRange::size_bytes() const { return bytes_held(*this); }

// The driver itself keeps physical memory for as long as it is mapped.
Result<Memory> AddressRange::map_bytes(std::size_t offset, const PhysicalMemory& memory,
                                       const MapOptions& options) const {
  return inside(*this, [&](const Resource& it) {
    const Resource& mapped = use(memory, &it);
    require_whole_granules(offset, *PhysicalMemory::granularity(context()), "an offset");
    require(lies_within(offset, mapped.bytes, it.bytes), "a mapping of ", mapped.bytes, " bytes at ", offset,
            " does not lie within ", it.bytes);
    const CUdeviceptr address = it.raw + offset;
    CU(MemMap)(address, mapped.bytes, 0, mapped.raw, 0);
    Memory mapping{own(*this, Kind::mapping, address, mapped.bytes), address, mapped.bytes};

    std::vector<CUmemAccessDesc> access{{on_device(it.place.device), options.access}};
    for (const Device peer : options.peers) access.push_back({on_device(peer.raw()), options.access});
    CU(MemSetAccess)(address, mapped.bytes, access.data(), access.size());
    return mapping;
  });
}

Result<Memory> detail::join(const Memory& first, const Memory& second, std::size_t element_size) {
  return attempt([&] {
    use(second, &use(first));
    require(second.raw() == first.raw() + first.size_bytes() && first.size_bytes() % element_size == 0,
            "the second slice does not start where the first ends");
    Memory both = own_memory(first, Kind::borrowed, first.raw(), first.size_bytes() + second.size_bytes());
    hold_of(both)->parents.push_back(hold_of(second));
    return both;
  });
}

}  // namespace opencudart::driver
