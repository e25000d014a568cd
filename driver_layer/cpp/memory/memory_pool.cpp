#include "opencudart/driver/memory_pool.hpp"

#include "driver_layer/cpp/memory/memory.hpp"

namespace opencudart::driver {

using namespace detail;

namespace {

// The reuse policies are ints, and the sizes have 64 bits.
bool is_policy(CUmemPool_attribute key) { return key <= CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES; }

}  // namespace

Result<MemoryPool> MemoryPool::create(const Context& context, const PoolOptions& options) {
  return inside(context, [&](const Resource& it) {
    const CUmemPoolProps properties{.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                    .handleTypes = handle_type(options.shareable),
                                    .location = on_device(it.place.device),
                                    .maxSize = options.max_bytes};
    return MemoryPool{own(context, Kind::memory_pool, output(CU(MemPoolCreate), &properties))};
  });
}

Result<MemoryPool> MemoryPool::current(const Context& context) {
  return inside(context, [&](const Resource& it) {
    return MemoryPool{own(context, Kind::borrowed, output(CU(DeviceGetMemPool), it.place.device))};
  });
}

Result<MemoryPool> MemoryPool::import_file(const Context& context, int file) {
  return inside(context, [&](const Resource&) {
    CUmemoryPool pool = output(CU(MemPoolImportFromShareableHandle), shareable_handle(file), as_file, 0);
    return MemoryPool{own(context, Kind::memory_pool, pool)};
  });
}

Result<int> MemoryPool::export_file() const {
  return inside(*this, [&](const Resource&) {
    int file = -1;
    CU(MemPoolExportToShareableHandle)(&file, raw(), as_file, 0);
    return file;
  });
}

Result<std::uint64_t> MemoryPool::number(CUmemPool_attribute key) const {
  return inside(*this, [&](const Resource&) {
    int policy = 0;
    std::uint64_t size = 0;
    CU(MemPoolGetAttribute)(raw(), key, is_policy(key) ? static_cast<void*>(&policy) : &size);
    return is_policy(key) ? static_cast<std::uint64_t>(policy) : size;
  });
}

Result<> MemoryPool::set_number(CUmemPool_attribute key, std::uint64_t value) const {
  return inside(*this, [&](const Resource&) {
    int policy = value != 0 ? 1 : 0;
    CU(MemPoolSetAttribute)(raw(), key, is_policy(key) ? static_cast<void*>(&policy) : &value);
  });
}

Result<> MemoryPool::set_access(Device device, CUmemAccess_flags access) const {
  return inside(*this, [&](const Resource&) {
    const CUmemAccessDesc description{on_device(device.raw()), access};
    CU(MemPoolSetAccess)(raw(), &description, 1);
  });
}

Result<> MemoryPool::trim_to(std::size_t bytes) const {
  return inside(*this, [&](const Resource&) { CU(MemPoolTrimTo)(raw(), bytes); });
}

}  // namespace opencudart::driver
