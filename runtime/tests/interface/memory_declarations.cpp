// The released declarations for memory of every kind, and for sharing it.
#include "runtime/tests/interface/pins.hpp"

// memory.hpp
IN_A_CONTEXT(AnySlice);
METHOD(AnySlice, raw, CUdeviceptr() const);
METHOD(AnySlice, size_bytes, std::size_t() const);
METHOD(AnySlice, empty, bool() const);
IN_A_CONTEXT(DeviceSlice<int>);
FUNCTION(DeviceSlice<int>::borrow, Result<DeviceSlice<int>>(const Context&, int*, std::size_t));
METHOD(DeviceSlice<int>, data, int*() const);
METHOD(DeviceSlice<int>, size, std::size_t() const);
METHOD(DeviceSlice<int>, slice, Result<DeviceSlice<int>>(std::size_t, std::size_t) const);
METHOD(DeviceSlice<int>, as<char>, Result<DeviceSlice<char>>() const);
METHOD(DeviceSlice<int>, copy_from, Result<>(std::span<const int>, StreamRef) const);
METHOD(DeviceSlice<int>, copy_from, Result<>(const DeviceSlice<int>&, StreamRef) const);
METHOD(DeviceSlice<int>, copy_to, Result<>(std::span<int>, StreamRef) const);
METHOD(DeviceSlice<int>, copy_to, Result<>(const DeviceSlice<int>&, StreamRef) const);
METHOD(DeviceSlice<int>, fill, Result<>(const int&, StreamRef) const);
METHOD(DeviceSlice<int>, to_vector, Result<std::vector<int>>() const);
IN_A_CONTEXT(DeviceBuffer<int>);
FUNCTION(DeviceBuffer<int>::allocate, Result<DeviceBuffer<int>>(const Context&, std::size_t));
FUNCTION(DeviceBuffer<int>::allocate, Result<DeviceBuffer<int>>(const Stream&, std::size_t));
FUNCTION(DeviceBuffer<int>::allocate,
         Result<DeviceBuffer<int>>(const Stream&, std::size_t, const MemoryPool&));
FUNCTION(DeviceBuffer<int>::from, Result<DeviceBuffer<int>>(const Context&, std::span<const int>));
FUNCTION(DeviceBuffer<int>::adopt, Result<DeviceBuffer<int>>(const Context&, int*, std::size_t));
METHOD(DeviceBuffer<int>, release, int*());
ENUMERATOR(PointerInfo::Kind::unknown, 0);
ENUMERATOR(PointerInfo::Kind::device, 1);
ENUMERATOR(PointerInfo::Kind::pinned, 2);
ENUMERATOR(PointerInfo::Kind::managed, 3);
FIELD(PointerInfo, kind, PointerInfo::Kind);
FIELD(PointerInfo, device, std::optional<Device>);
FIELD(PointerInfo, context, CUcontext);
FIELD(PointerInfo, pool, CUmemoryPool);
FIELD(PointerInfo, on_device, void*);
FIELD(PointerInfo, on_host, void*);
FIELD(PointerInfo, allocation, void*);
FIELD(PointerInfo, allocation_bytes, std::size_t);
FUNCTION(pointer_info, Result<PointerInfo>(const void*));

// memory_pool.hpp
ALIAS(PoolAttribute<int>, Attribute<CUmemPool_attribute, int>);
ALIAS(PoolSetting<int>, Setting<CUmemPool_attribute, int>);
FIELD(PoolOptions, max_bytes, std::size_t);
FIELD(PoolOptions, shareable, bool);
HANDLE(MemoryPool, CUmemoryPool);
FUNCTION(MemoryPool::create, Result<MemoryPool>(const Context&, const PoolOptions&));
FUNCTION(MemoryPool::current, Result<MemoryPool>(const Context&));
FUNCTION(MemoryPool::import_file, Result<MemoryPool>(const Context&, int));
METHOD(MemoryPool, export_file, Result<int>() const);
METHOD(MemoryPool, get, Result<bool>(PoolAttribute<bool>) const);
METHOD(MemoryPool, set, Result<>(PoolSetting<bool>, bool) const);
METHOD(MemoryPool, set_access, Result<>(Device, CUmemAccess_flags) const);
METHOD(MemoryPool, trim_to, Result<>(std::size_t) const);
ATTRIBUTE(attribute::used_bytes, PoolAttribute<std::size_t>, CU_MEMPOOL_ATTR_USED_MEM_CURRENT);
ATTRIBUTE(attribute::reserved_bytes, PoolAttribute<std::size_t>, CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT);
ATTRIBUTE(attribute::peak_used_bytes, PoolSetting<std::size_t>, CU_MEMPOOL_ATTR_USED_MEM_HIGH);
ATTRIBUTE(attribute::peak_reserved_bytes, PoolSetting<std::size_t>, CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH);
ATTRIBUTE(attribute::release_threshold, PoolSetting<std::size_t>, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD);
ATTRIBUTE(attribute::opportunistic_reuse, PoolSetting<bool>, CU_MEMPOOL_ATTR_REUSE_ALLOW_OPPORTUNISTIC);

// host_memory.hpp
CONSTRUCTOR(Location, Device);
FUNCTION(Location::host, Location());
METHOD(Location, raw, CUmemLocation() const);
METHOD(Location, operator==, bool(const Location&) const);
FIELD(Advice, read_mostly, bool);
FIELD(Advice, preferred, std::optional<Location>);
FIELD(Advice, last_prefetched_to, std::optional<Location>);
FIELD(Advice, accessed_by, std::vector<Location>);
IN_A_CONTEXT(HostBuffer<int>);
METHOD(HostBuffer<int>, data, int*() const);
METHOD(HostBuffer<int>, begin, int*() const);
METHOD(HostBuffer<int>, end, int*() const);
METHOD(HostBuffer<int>, operator[], int&(std::size_t) const);
METHOD(HostBuffer<int>, release, int*());
IN_A_CONTEXT(PinnedBuffer<int>);
FUNCTION(PinnedBuffer<int>::allocate, Result<PinnedBuffer<int>>(const Context&, std::size_t, unsigned));
FUNCTION(PinnedBuffer<int>::adopt, Result<PinnedBuffer<int>>(const Context&, int*, std::size_t));
IN_A_CONTEXT(RegisteredBuffer<int>);
FUNCTION(RegisteredBuffer<int>::pin, Result<RegisteredBuffer<int>>(const Context&, std::span<int>, unsigned));
FUNCTION(RegisteredBuffer<int>::adopt, Result<RegisteredBuffer<int>>(const Context&, int*, std::size_t));
IN_A_CONTEXT(ManagedBuffer<int>);
FUNCTION(ManagedBuffer<int>::allocate,
         Result<ManagedBuffer<int>>(const Context&, std::size_t, CUmemAttach_flags));
FUNCTION(ManagedBuffer<int>::adopt, Result<ManagedBuffer<int>>(const Context&, int*, std::size_t));
FUNCTION(advise, Result<>(const AnySlice&, CUmem_advise, Location));
FUNCTION(prefetch, Result<>(const AnySlice&, Location, StreamRef));
FUNCTION(advice_of, Result<Advice>(const AnySlice&));

// virtual_memory.hpp
IN_A_CONTEXT(PhysicalMemory);
FUNCTION(PhysicalMemory::granularity, Result<std::size_t>(const Context&));
FUNCTION(PhysicalMemory::allocate, Result<PhysicalMemory>(const Context&, std::size_t, bool));
FUNCTION(PhysicalMemory::adopt,
         Result<PhysicalMemory>(const Context&, CUmemGenericAllocationHandle, std::size_t));
FUNCTION(PhysicalMemory::import_file, Result<PhysicalMemory>(const Context&, int, std::size_t));
METHOD(PhysicalMemory, export_file, Result<int>() const);
METHOD(PhysicalMemory, size_bytes, std::size_t() const);
METHOD(PhysicalMemory, raw, CUmemGenericAllocationHandle() const);
METHOD(PhysicalMemory, release, CUmemGenericAllocationHandle());
IN_A_CONTEXT(Multicast);
FUNCTION(Multicast::granularity, Result<std::size_t>(unsigned));
FUNCTION(Multicast::create, Result<Multicast>(const Context&, unsigned, std::size_t, bool));
FUNCTION(Multicast::import_file, Result<Multicast>(const Context&, int, std::size_t));
METHOD(Multicast, add, Result<>(Device) const);
METHOD(Multicast, bind, Result<>(std::size_t, const PhysicalMemory&) const);
METHOD(Multicast, unbind, Result<>(std::size_t, const PhysicalMemory&) const);
FIELD(MapOptions, access, CUmemAccess_flags);
FIELD(MapOptions, peers, std::vector<Device>);
IN_A_CONTEXT(AddressRange);
FUNCTION(AddressRange::reserve, Result<AddressRange>(const Context&, std::size_t, std::size_t));
FUNCTION(AddressRange::adopt, Result<AddressRange>(const Context&, CUdeviceptr, std::size_t));
METHOD(AddressRange, map<int>,
       Result<DeviceSlice<int>>(std::size_t, const PhysicalMemory&, const MapOptions&) const);
METHOD(AddressRange, size_bytes, std::size_t() const);
METHOD(AddressRange, raw, CUdeviceptr() const);
METHOD(AddressRange, release, CUdeviceptr());
FUNCTION(join, Result<DeviceSlice<int>>(const DeviceSlice<int>&, const DeviceSlice<int>&));

// extent.hpp, region.hpp
CONSTRUCTOR(Extent, std::size_t);
CONSTRUCTOR(Extent, std::size_t, int);
CONSTRUCTOR(Extent, std::size_t, int, unsigned);
METHOD(Extent, operator==, bool(const Extent&) const);
FIELD(Extent, width, std::size_t);
FIELD(Extent, height, std::size_t);
FIELD(Extent, depth, std::size_t);
FIELD(Extent, dimensions, int);
CONSTRUCTOR(Offset, std::size_t, int, unsigned);
FIELD(Offset, x, std::size_t);
FIELD(Offset, y, std::size_t);
FIELD(Offset, z, std::size_t);
FIELD(HostRegion<int>, elements, std::span<int>);
FIELD(HostRegion<int>, extent, Extent);
FIELD(HostRegion<int>, offset, Offset);
IN_A_CONTEXT(Region<int>);
FUNCTION(Region<int>::over, Result<Region<int>>(const DeviceSlice<int>&, Extent));
METHOD(Region<int>, extent, Extent() const);
METHOD(Region<int>, region, Result<Region<int>>(Offset, Extent) const);
METHOD(Region<int>, copy_from, Result<>(const Region<int>&, StreamRef) const);
METHOD(Region<int>, copy_from, Result<>(std::span<const int>, StreamRef) const);
METHOD(Region<int>, copy_from, Result<>(const HostRegion<const int>&, StreamRef) const);
METHOD(Region<int>, copy_to, Result<>(const Region<int>&, StreamRef) const);
METHOD(Region<int>, copy_to, Result<>(std::span<int>, StreamRef) const);
METHOD(Region<int>, copy_to, Result<>(const HostRegion<int>&, StreamRef) const);
METHOD(Region<int>, to_vector, Result<std::vector<int>>() const);
IN_A_CONTEXT(PitchedBuffer<int>);
FUNCTION(PitchedBuffer<int>::allocate, Result<PitchedBuffer<int>>(const Context&, Extent));
METHOD(PitchedBuffer<int>, raw, CUdeviceptr() const);
METHOD(PitchedBuffer<int>, data, int*() const);
METHOD(PitchedBuffer<int>, pitch_bytes, std::size_t() const);
METHOD(PitchedBuffer<int>, release, int*());

// array.hpp
FIELD(Format, channel_format, CUarray_format);
FIELD(Format, channels, unsigned);
METHOD(Format, operator==, bool(const Format&) const);
CONSTANT(format_of<float>, Format{CU_AD_FORMAT_FLOAT, 1});
CONSTANT(format_of<std::uint8_t>, Format{CU_AD_FORMAT_UNSIGNED_INT8, 1});
CONSTANT(format_of<std::int16_t>, Format{CU_AD_FORMAT_SIGNED_INT16, 1});
IN_A_CONTEXT(Array<int>);
FUNCTION(Array<int>::allocate, Result<Array<int>>(const Context&, Extent, unsigned));
FUNCTION(Array<int>::adopt, Result<Array<int>>(const Context&, CUarray));
FUNCTION(Array<int>::borrow, Result<Array<int>>(const Context&, CUarray));
METHOD(Array<int>, raw, CUarray() const);
METHOD(Array<int>, release, CUarray());
HANDLE(Mipmap<int>, CUmipmappedArray);
FUNCTION(Mipmap<int>::allocate, Result<Mipmap<int>>(const Context&, Extent, unsigned, unsigned));
METHOD(Mipmap<int>, level, Result<Array<int>>(unsigned) const);

// texture.hpp
FIELD(Sampling, filter, CUfilter_mode);
FIELD(Sampling, addressing, std::array<CUaddress_mode, 3>);
FIELD(Sampling, border, std::array<float, 4>);
FIELD(Sampling, normalized_coordinates, bool);
FIELD(Sampling, normalized_values, bool);
FIELD(Sampling, srgb, bool);
FIELD(Sampling, seamless_cubemap, bool);
FIELD(Sampling, max_anisotropy, unsigned);
FIELD(Sampling, level_filter, CUfilter_mode);
FIELD(Sampling, level_bias, float);
FIELD(Sampling, min_level, float);
FIELD(Sampling, max_level, float);
HANDLE(Texture, CUtexObject);
FUNCTION(Texture::create, Result<Texture>(const Array<int>&, const Sampling&));
FUNCTION(Texture::create, Result<Texture>(const Mipmap<int>&, const Sampling&));
FUNCTION(Texture::create, Result<Texture>(const PitchedBuffer<int>&, const Sampling&));
FUNCTION(Texture::create, Result<Texture>(const DeviceSlice<int>&, const Sampling&));
HANDLE(Surface, CUsurfObject);
FUNCTION(Surface::create, Result<Surface>(const Array<int>&));

// tensor_map.hpp
FIELD(Tensor, type, CUtensorMapDataType);
FIELD(Tensor, extent, std::vector<std::uint64_t>);
FIELD(Tensor, strides, std::vector<std::uint64_t>);
FIELD(Tensor, steps, std::vector<std::uint32_t>);
FIELD(Tensor, interleave, CUtensorMapInterleave);
FIELD(Tensor, swizzle, CUtensorMapSwizzle);
FIELD(Tensor, promotion, CUtensorMapL2promotion);
FIELD(Tensor, outside, CUtensorMapFloatOOBfill);
FIELD(Im2col, lower_corner, std::vector<int>);
FIELD(Im2col, upper_corner, std::vector<int>);
FIELD(Im2col, channels_per_pixel, std::uint32_t);
FIELD(Im2col, pixels_per_column, std::uint32_t);
IN_A_CONTEXT(TensorMap);
FUNCTION(TensorMap::tiled,
         Result<TensorMap>(const AnySlice&, const Tensor&, const std::vector<std::uint32_t>&));
FUNCTION(TensorMap::im2col, Result<TensorMap>(const AnySlice&, const Tensor&, const Im2col&));
METHOD(TensorMap, over, Result<TensorMap>(const AnySlice&) const);
METHOD(TensorMap, raw, const CUtensorMap&() const);

// ipc.hpp
FUNCTION(MemoryTicket<int>::of, Result<MemoryTicket<int>>(const DeviceSlice<int>&));
METHOD(MemoryTicket<int>, open, Result<DeviceSlice<int>>(const Context&) const);
FIELD(MemoryTicket<int>, contents, detail::Ticket<CUipcMemHandle>);
FUNCTION(PoolTicket<int>::of, Result<PoolTicket<int>>(const DeviceSlice<int>&));
METHOD(PoolTicket<int>, open, Result<DeviceSlice<int>>(const MemoryPool&) const);
FIELD(PoolTicket<int>, contents, detail::Ticket<CUmemPoolPtrExportData>);
FUNCTION(EventTicket::of, Result<EventTicket>(const Event&));
METHOD(EventTicket, open, Result<Event>(const Context&) const);
FIELD(EventTicket, contents, CUipcEventHandle);

// external.hpp
HANDLE(ExternalMemory, CUexternalMemory);
FUNCTION(ExternalMemory::import_file, Result<ExternalMemory>(const Context&, int, std::size_t, bool));
METHOD(ExternalMemory, buffer<int>, Result<DeviceSlice<int>>(std::size_t, std::size_t) const);
METHOD(ExternalMemory, mipmap<int>, Result<Mipmap<int>>(std::size_t, Extent, unsigned, unsigned) const);
HANDLE(ExternalSemaphore, CUexternalSemaphore);
ENUMERATOR(ExternalSemaphore::Type::binary, 0);
ENUMERATOR(ExternalSemaphore::Type::timeline, 1);
FUNCTION(ExternalSemaphore::import_file,
         Result<ExternalSemaphore>(const Context&, int, ExternalSemaphore::Type));
METHOD(ExternalSemaphore, signal, Result<>(const Stream&, std::uint64_t) const);
METHOD(ExternalSemaphore, wait, Result<>(const Stream&, std::uint64_t) const);

// graphics.hpp
IN_A_CONTEXT(GraphicsMapping);
METHOD(GraphicsMapping, buffer<int>, Result<DeviceSlice<int>>() const);
METHOD(GraphicsMapping, array<int>, Result<Array<int>>(unsigned, unsigned) const);
METHOD(GraphicsMapping, mipmap<int>, Result<Mipmap<int>>() const);
HANDLE(GraphicsResource, CUgraphicsResource);
FUNCTION(GraphicsResource::from_gl_buffer, Result<GraphicsResource>(const Context&, unsigned, unsigned));
FUNCTION(GraphicsResource::from_gl_image,
         Result<GraphicsResource>(const Context&, unsigned, unsigned, unsigned));
METHOD(GraphicsResource, map, Result<GraphicsMapping>(StreamRef) const);
