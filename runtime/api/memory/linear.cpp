// Memory management: allocating linear memory on the device and the host, and asking about it.
#include "runtime/api/gate.hpp"
#include "runtime/convert/attributes.hpp"
#include "runtime/memory/allocations.hpp"
#include "runtime/registry/resolve.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

namespace {

// The driver refuses an empty allocation, which the runtime allows.
Status allocate_nothing(void** pointer) {
  *pointer = nullptr;
  return ok;
}

Status allocate_pinned(const Driver& cu, void** pointer, const char* name, size_t size, unsigned flags) {
  if (pointer == nullptr) return null_argument(name, size == 0 ? ok : cu.MemHostAlloc(nullptr, size, flags));
  return size == 0 ? allocate_nothing(pointer) : allocate(cu, Memory::pinned, pointer, size, flags);
}

Status allocate_rows(const Driver& cu, void** pointer, size_t* pitch, size_t width, size_t rows) {
  if (width == 0 || rows == 0) {
    *pitch = 0;
    return allocate_nothing(pointer);
  }
  constexpr unsigned access_bytes = 4;
  return making_room(cu,
                     [&] { return cu.MemAllocPitch(as_driver(pointer), pitch, width, rows, access_bytes); });
}

}  // namespace

cudaError_t cudaMalloc(void** devPtr, size_t size) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{devPtr}, size, allocates(Resource::device_memory, devPtr, size)),
      OPENCUDART_NOT_NULL(devPtr), [&](const Driver& cu) {
        return size == 0 ? allocate_nothing(devPtr) : allocate(cu, Memory::device, devPtr, size);
      });
}

cudaError_t cudaMallocManaged(void** devPtr, size_t size, unsigned flags) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{devPtr}, size, Flags{flags, attach_flags},
                                               allocates(Resource::managed_memory, devPtr, size)),
                               OPENCUDART_NOT_NULL(devPtr), [&](const Driver& cu) {
                                 return size == 0 ? allocate_nothing(devPtr)
                                                  : cu.MemAllocManaged(as_driver(devPtr), size, flags);
                               });
}

cudaError_t cudaMallocPitch(void** devPtr, size_t* pitch, size_t width, size_t height) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{devPtr}, Out{pitch}, width, height, allocates_rows(devPtr, pitch, width, height)),
      OPENCUDART_NOT_NULL(devPtr, pitch),
      [&](const Driver& cu) { return allocate_rows(cu, devPtr, pitch, width, height); });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pitchedDevPtr, cudaExtent extent) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{pitchedDevPtr}, extent, allocates_volume(pitchedDevPtr, extent)),
      OPENCUDART_NOT_NULL(pitchedDevPtr), [&](const Driver& cu) -> Status {
        size_t rows = 0;
        if (__builtin_mul_overflow(extent.height, extent.depth, &rows)) {
          return refuse(cudaErrorInvalidValue, "{} slices of {} rows overflow", extent.depth, extent.height);
        }
        const Status allocated =
            allocate_rows(cu, &pitchedDevPtr->ptr, &pitchedDevPtr->pitch, extent.width, rows);
        if (allocated) {
          pitchedDevPtr->xsize = extent.width;
          pitchedDevPtr->ysize = extent.height;
        }
        return allocated;
      });
}

cudaError_t cudaFree(void* devPtr) {
  return enter<Needs::context>(OPENCUDART_CALL(devPtr, Releases{Resource::device_memory, devPtr}),
                               [&](const Driver& cu) { return release(cu, Memory::device, devPtr); });
}

cudaError_t cudaMallocHost(void** ptr, size_t size) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{ptr}, size, allocates(Resource::pinned_memory, ptr, size)),
      [&](const Driver& cu) { return allocate_pinned(cu, ptr, "ptr", size, cudaHostAllocDefault); });
}

cudaError_t cudaHostAlloc(void** pHost, size_t size, unsigned flags) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{pHost}, size, Flags{flags, host_alloc_flags},
                      allocates(Resource::pinned_memory, pHost, size)),
      [&](const Driver& cu) { return allocate_pinned(cu, pHost, "pHost", size, flags); });
}

cudaError_t cudaFreeHost(void* ptr) {
  return enter<Needs::context>(OPENCUDART_CALL(ptr, Releases{Resource::pinned_memory, ptr}),
                               [&](const Driver& cu) { return release(cu, Memory::pinned, ptr); });
}

cudaError_t cudaHostRegister(void* ptr, size_t size, unsigned flags) {
  return enter<Needs::context>(
      OPENCUDART_CALL(ptr, size, Flags{flags, host_register_flags},
                      Acquires{.kind = Resource::registered_memory, .bytes = size, .given = ptr}),
      [&](const Driver& cu) { return cu.MemHostRegister(ptr, size, flags); });
}

cudaError_t cudaHostUnregister(void* ptr) {
  return enter<Needs::context>(OPENCUDART_CALL(ptr, Releases{Resource::registered_memory, ptr}),
                               [&](const Driver& cu) { return cu.MemHostUnregister(ptr); });
}

cudaError_t cudaHostGetDevicePointer(void** pDevice, void* pHost, unsigned flags) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{pDevice}, pHost, Flags{flags}), OPENCUDART_NOT_NULL(pHost),
                               [&](const Driver& cu) -> Status {
                                 if (pDevice == nullptr) return null_argument("pDevice");
                                 return cu.MemHostGetDevicePointer(as_driver(pDevice), pHost, flags);
                               });
}

cudaError_t cudaHostGetFlags(unsigned* pFlags, void* pHost) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{pFlags, host_alloc_flags}, pHost),
                               OPENCUDART_NOT_NULL(pFlags),
                               [&](const Driver& cu) { return cu.MemHostGetFlags(pFlags, pHost); });
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{free}, Out{total}, ReportsMemory{free, total}),
                               [&](const Driver& cu) {
                                 const Status known = cu.MemGetInfo(free, total);
                                 if (known && free != nullptr) *free += kept_device_bytes();
                                 return known;
                               });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* ptr) {
  return enter<Needs::driver>(OPENCUDART_CALL(Out{attributes}, ptr), [&](const Driver& cu) -> Status {
    if (attributes == nullptr) return null_argument("attributes");
    if (process().fast && is_kept(cu, ptr)) {
      *attributes = attributes_of_unregistered(ptr);
      return ok;
    }
    return query_pointer_attributes(cu, ptr, *attributes);
  });
}

cudaError_t cudaGetSymbolAddress(void** devPtr, const void* symbol) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{devPtr}, symbol), [&](const Driver& cu) -> Status {
    if (devPtr == nullptr) return null_argument("devPtr");
    return part_of_variable(cu, symbol, 0, 0).store(devPtr);
  });
}

cudaError_t cudaGetSymbolSize(size_t* size, const void* symbol) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{size}, symbol), [&](const Driver& cu) -> Status {
    if (size == nullptr) return null_argument("size");
    const auto variable = variable_of(cu, symbol);
    if (variable) *size = variable->size;
    return variable.status();
  });
}
