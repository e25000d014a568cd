// The manual's Stream Ordered Memory Allocator.
#include <algorithm>

#include "cpu_driver/api/gate.hpp"
#include "cpu_driver/memory/interprocess.hpp"
#include "cpu_driver/streams/capture.hpp"

using namespace opencudart::cpu;

namespace {

// `pool` is null for the current pool of the stream's device.
void allocate_in_stream(CUdeviceptr* address, size_t size, PoolPtr pool, CUstream handle) {
  const StreamPtr stream = stream_for_work(handle);
  required(address);
  if (!stream->capture) require_unsafe_call_allowed();
  if (size == 0) return;
  if (!pool) pool = current_pool(device_location(stream->context->device));
  if (!stream->capture) {
    *address = pool->allocate(*stream, size);
    return;
  }
  std::vector<CUmemAccessDesc> access;
  for (CUdevice device = 0; device < device_count(); ++device) {
    const CUmemAccess_flags flags = pool->access().flags_for(device);
    if (flags != CU_MEM_ACCESS_FLAGS_PROT_NONE && device != pool->properties.location.id)
      access.push_back({device_location(device), flags});
  }
  const CUmemPoolProps properties{.allocType = pool->properties.allocType,
                                  .location = pool->properties.location};
  const auto memory = GraphMemory::create({properties, access.data(), access.size(), size});
  issue(*stream, MemoryAllocation{memory});
  *address = memory->address();
}

void set_current_pool(const CUmemLocation* location, CUmemAllocationType type, CUmemoryPool handle) {
  require_unsafe_call_allowed();
  check_pool_kind(required(location), type);
  const PoolPtr pool = lookup<Pool>(handle);
  require(is_pool_of(*pool, *location, type), "the pool is for another place or kind of memory");
  make_current(pool);
}

bool is_reuse_policy(CUmemPool_attribute attribute) {
  return attribute >= CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES &&
         attribute <= CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES;
}

int& reuse_policy(Pool& pool, CUmemPool_attribute attribute) {
  return pool.reuse_policies[attribute - CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES];
}

std::uint64_t figure_of(const Pool& pool, CUmemPool_attribute attribute) {
  switch (attribute) {
    case CU_MEMPOOL_ATTR_RELEASE_THRESHOLD: return pool.release_threshold();
    case CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT: return pool.reserved.current;
    case CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH: return pool.reserved.high;
    case CU_MEMPOOL_ATTR_USED_MEM_CURRENT: return pool.used.current;
    case CU_MEMPOOL_ATTR_USED_MEM_HIGH: return pool.used.high;
    default: refuse(CUDA_ERROR_INVALID_VALUE, "no such pool attribute");
  }
}

}  // namespace

CUresult cuMemAllocAsync(CUdeviceptr* address, size_t size, CUstream stream) {
  return enter([&] {
    store_if_wanted(address, 0);
    allocate_in_stream(address, size, nullptr, stream);
  });
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr* address, size_t size, CUmemoryPool pool, CUstream stream) {
  return enter([&] {
    store_if_wanted(address, 0);
    if (const auto context = try_context(current_handle())) require_usable(*context);
    allocate_in_stream(address, size, lookup<Pool>(pool), stream);
  });
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream handle) {
  return enter([&] {
    const StreamPtr stream = stream_for_work(handle);
    if (address == 0) return stream->capture ? void() : require_unsafe_call_allowed();
    if (stream->capture) return issue(*stream, MemoryFree{GraphMemory::at(address)});
    const Allocation allocation = memory_starting_at(address);
    require_unsafe_call_allowed();
    switch (allocation.kind) {
      case MemoryKind::pool: return pool_of(allocation)->free(allocation, stream.get());
      case MemoryKind::graph:
        require(GraphMemory::at(address)->is_allocated(), "no launch has allocated {:#x}", address);
        return issue(*stream, MemoryFree{GraphMemory::at(address)});
      case MemoryKind::device: return release_when_idle(allocation);
      case MemoryKind::imported: return free_imported_memory(allocation);
      default:
        refuse(allocation.is_managed() ? CUDA_ERROR_NOT_SUPPORTED : CUDA_ERROR_INVALID_VALUE,
               "this call does not free {} memory", name_of(allocation.kind));
    }
  });
}

CUresult cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps* properties) {
  return enter([&] {
    require_unsafe_call_allowed();
    CUmemoryPool& result = required(pool);
    const CUmemPoolProps& given = required(properties);
    check_pool_kind(given.location, given.allocType);
    require(std::ranges::count(given.reserved, 0) == std::ssize(given.reserved),
            "reserved fields are not zero");
    require(given.win32SecurityAttributes == nullptr, "security attributes are for Windows");
    const auto made = std::make_shared<Pool>(given);
    require(given.handleTypes == CU_MEM_HANDLE_TYPE_NONE ||
                (given.handleTypes == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR && made->is_on_device()),
            CUDA_ERROR_NOT_SUPPORTED, "only a device's pool can be shared, as a file descriptor");
    result = publish(made);
  });
}

CUresult cuMemPoolDestroy(CUmemoryPool handle) {
  return enter([&] {
    require_unsafe_call_allowed();
    const PoolPtr pool = lookup<Pool>(handle);
    require(!pool->is_default, "a default pool cannot be destroyed");
    withdraw(*pool);
  });
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t bytes_to_keep) {
  return enter([&] {
    require_unsafe_call_allowed();
    lookup<Pool>(pool)->trim(bytes_to_keep);
  });
}

CUresult cuMemPoolGetAttribute(CUmemoryPool handle, CUmemPool_attribute attribute, void* value) {
  return enter([&] {
    require_unsafe_call_allowed();
    Pool& pool = *lookup<Pool>(handle);
    if (is_reuse_policy(attribute)) {
      required(static_cast<int*>(value)) = reuse_policy(pool, attribute);
    } else {
      required(static_cast<cuuint64_t*>(value)) = figure_of(pool, attribute);
    }
  });
}

CUresult cuMemPoolSetAttribute(CUmemoryPool handle, CUmemPool_attribute attribute, void* value) {
  return enter([&] {
    require_unsafe_call_allowed();
    Pool& pool = *lookup<Pool>(handle);
    if (is_reuse_policy(attribute)) {
      reuse_policy(pool, attribute) = required(static_cast<int*>(value)) != 0 ? 1 : 0;
      return;
    }
    const cuuint64_t figure = required(static_cast<cuuint64_t*>(value));
    switch (attribute) {
      case CU_MEMPOOL_ATTR_RELEASE_THRESHOLD: return pool.set_release_threshold(figure);
      case CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH: return pool.reserved.reset_high(figure);
      case CU_MEMPOOL_ATTR_USED_MEM_HIGH: return pool.used.reset_high(figure);
      default: refuse(CUDA_ERROR_INVALID_VALUE, "this pool attribute cannot be set");
    }
  });
}

CUresult cuMemPoolSetAccess(CUmemoryPool handle, const CUmemAccessDesc* changes, size_t count) {
  return enter([&] {
    require_unsafe_call_allowed();
    Pool& pool = *lookup<Pool>(handle);
    AccessList access = pool.access();
    for (const CUmemAccessDesc& change : required(changes, count)) access.apply(change);
    require(!pool.is_on_device() ||
                access.flags_for(pool.properties.location.id) == CU_MEM_ACCESS_FLAGS_PROT_READWRITE,
            CUDA_ERROR_INVALID_DEVICE, "a pool's own device always has access");
    pool.set_access(access);
  });
}

CUresult cuMemPoolGetAccess(CUmemAccess_flags* flags, CUmemoryPool handle, CUmemLocation* location) {
  return enter([&] {
    require_unsafe_call_allowed();
    const Pool& pool = *lookup<Pool>(handle);
    check_pool_kind(required(location), CU_MEM_ALLOCATION_TYPE_PINNED);
    const auto for_host =
        pool.is_on_device() ? CU_MEM_ACCESS_FLAGS_PROT_NONE : CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
    required(flags) =
        location->type == CU_MEM_LOCATION_TYPE_DEVICE ? pool.access().flags_for(location->id) : for_host;
  });
}

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool* pool, CUdevice device) {
  return enter([&] { required(pool) = default_pool(device_location(device_at(device).ordinal))->handle; });
}

CUresult cuDeviceGetMemPool(CUmemoryPool* pool, CUdevice device) {
  return enter([&] { required(pool) = current_pool(device_location(device))->handle; });
}

CUresult cuDeviceSetMemPool(CUdevice device, CUmemoryPool pool) {
  return enter([&] {
    const CUmemLocation location = device_location(device);
    set_current_pool(&location, CU_MEM_ALLOCATION_TYPE_PINNED, pool);
  });
}

CUresult cuMemGetDefaultMemPool(CUmemoryPool* pool, CUmemLocation* location, CUmemAllocationType type) {
  return enter([&] { required(pool) = default_pool(required(location), type)->handle; });
}

CUresult cuMemGetMemPool(CUmemoryPool* pool, CUmemLocation* location, CUmemAllocationType type) {
  return enter([&] { required(pool) = current_pool(required(location), type)->handle; });
}

CUresult cuMemSetMemPool(CUmemLocation* location, CUmemAllocationType type, CUmemoryPool pool) {
  return enter([&] { set_current_pool(location, type, pool); });
}
