// The stream-ordered memory allocator, and its pools.
#include "runtime/api/gate.hpp"
#include "runtime/memory/allocations.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

cudaError_t cudaMallocAsync(void** devPtr, size_t size, cudaStream_t hStream) {
  return enter<Needs::context_if_asked>(
      OPENCUDART_CALL(Out{devPtr}, size, hStream, allocates(Resource::pool_memory, devPtr, size)),
      [&](const Driver& cu) {
        return making_room(cu, [&] { return cu.MemAllocAsync(as_driver(devPtr), size, hStream); });
      });
}
OPENCUDART_PER_THREAD(cudaMallocAsync, _ptsz, 3)

cudaError_t cudaMallocFromPoolAsync(void** ptr, size_t size, cudaMemPool_t memPool, cudaStream_t stream) {
  return enter<Needs::context_if_asked>(
      OPENCUDART_CALL(Out{ptr}, size, memPool, stream, allocates(Resource::pool_memory, ptr, size)),
      [&](const Driver& cu) {
        return making_room(cu,
                           [&] { return cu.MemAllocFromPoolAsync(as_driver(ptr), size, memPool, stream); });
      });
}
OPENCUDART_PER_THREAD(cudaMallocFromPoolAsync, _ptsz, 4)

cudaError_t cudaFreeAsync(void* devPtr, cudaStream_t hStream) {
  return enter<Needs::context_if_asked>(
      OPENCUDART_CALL(devPtr, hStream, Releases{Resource::pool_memory, devPtr}),
      [&](const Driver& cu) { return cu.MemFreeAsync(as_driver(devPtr), hStream); });
}
OPENCUDART_PER_THREAD(cudaFreeAsync, _ptsz, 2)

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* memPool, int device) {
  return enter<Needs::context_if_asked>(OPENCUDART_CALL(Out{memPool}, device), [&](const Driver& cu) {
    return cu.DeviceGetDefaultMemPool(memPool, device);
  });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* memPool, int device) {
  return enter<Needs::context_if_asked>(OPENCUDART_CALL(Out{memPool}, device), [&](const Driver& cu) {
    return cu.DeviceGetMemPool(memPool, device);
  });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t memPool) {
  return enter<Needs::context_if_asked>(OPENCUDART_CALL(device, memPool), [&](const Driver& cu) {
    return cu.DeviceSetMemPool(device, memPool);
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* memPool, const cudaMemPoolProps* poolProps) {
  return enter<Needs::context_if_asked>(
      OPENCUDART_CALL(Out{memPool}, poolProps, Acquires{Resource::memory_pool, memPool}),
      [&](const Driver& cu) { return cu.MemPoolCreate(memPool, as_driver(poolProps)); });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t memPool) {
  return enter<Needs::context_if_asked>(OPENCUDART_CALL(memPool, Releases{Resource::memory_pool, memPool}),
                                        [&](const Driver& cu) { return cu.MemPoolDestroy(memPool); });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t memPool, size_t minBytesToKeep) {
  return enter<Needs::context_if_asked>(OPENCUDART_CALL(memPool, minBytesToKeep), [&](const Driver& cu) {
    return cu.MemPoolTrimTo(memPool, minBytesToKeep);
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t memPool, cudaMemPoolAttr attr, void* value) {
  return enter<Needs::context_if_asked>(OPENCUDART_CALL(memPool, attr, value), [&](const Driver& cu) {
    return cu.MemPoolGetAttribute(memPool, as_driver(attr), value);
  });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t memPool, cudaMemPoolAttr attr, void* value) {
  return enter<Needs::context_if_asked>(
      OPENCUDART_CALL(memPool, attr, value), [&](const Driver& cu) -> Status {
        if (value == nullptr)
          return null_argument("value", cu.MemPoolGetAttribute(memPool, as_driver(attr), nullptr));
        return cu.MemPoolSetAttribute(memPool, as_driver(attr), value);
      });
}

cudaError_t cudaMemPoolGetAccess(cudaMemAccessFlags* flags, cudaMemPool_t memPool,
                                 cudaMemLocation* location) {
  return enter<Needs::context_if_asked>(
      OPENCUDART_CALL(Out{flags}, memPool, In{location}), [&](const Driver& cu) -> Status {
        if (CUmemAccess_flags unused{}; flags == nullptr)
          return null_argument("flags", cu.MemPoolGetAccess(&unused, memPool, as_driver(location)));
        return cu.MemPoolGetAccess(as_driver(flags), memPool, as_driver(location));
      });
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t memPool, const cudaMemAccessDesc* descList, size_t count) {
  return enter<Needs::context_if_asked>(OPENCUDART_CALL(memPool, descList, count),
                                        [&](const Driver& cu) -> Status {
                                          if (descList == nullptr && count != 0)
                                            return null_argument("descList");
                                          return cu.MemPoolSetAccess(memPool, as_driver(descList), count);
                                        });
}

cudaError_t cudaMemPoolExportToShareableHandle(void* shareableHandle, cudaMemPool_t memPool,
                                               cudaMemAllocationHandleType handleType, unsigned flags) {
  return enter<Needs::context_if_asked>(
      OPENCUDART_CALL(shareableHandle, memPool, handleType, Flags{flags}), [&](const Driver& cu) {
        return cu.MemPoolExportToShareableHandle(shareableHandle, memPool, as_driver(handleType), flags);
      });
}

cudaError_t cudaMemPoolImportFromShareableHandle(cudaMemPool_t* memPool, void* shareableHandle,
                                                 cudaMemAllocationHandleType handleType, unsigned flags) {
  return enter<Needs::context_if_asked>(
      OPENCUDART_CALL(Out{memPool}, shareableHandle, handleType, Flags{flags},
                      Acquires{Resource::memory_pool, memPool}, FailsWith{cudaErrorInvalidValue}),
      [&](const Driver& cu) {
        return cu.MemPoolImportFromShareableHandle(memPool, shareableHandle, as_driver(handleType), flags);
      });
}

cudaError_t cudaMemPoolExportPointer(cudaMemPoolPtrExportData* exportData, void* ptr) {
  return enter<Needs::context_if_asked>(OPENCUDART_CALL(Out{exportData}, ptr), [&](const Driver& cu) {
    return cu.MemPoolExportPointer(as_driver(exportData), as_driver(ptr));
  });
}

cudaError_t cudaMemPoolImportPointer(void** ptr, cudaMemPool_t memPool,
                                     cudaMemPoolPtrExportData* exportData) {
  return enter<Needs::context_if_asked>(
      OPENCUDART_CALL(Out{ptr}, memPool, In{exportData},
                      Acquires{.kind = Resource::imported_memory, .output = ptr, .outlives_context = true}),
      [&](const Driver& cu) {
        return cu.MemPoolImportPointer(as_driver(ptr), memPool, as_driver(exportData));
      });
}
