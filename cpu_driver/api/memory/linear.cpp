// The allocations of the manual's Memory Management: device, managed, pinned and registered.
#include "cpu_driver/memory/memory.hpp"

#include <sys/mman.h>

#include "base/arch/processor.hpp"
#include "cpu_driver/api/gate.hpp"
#include "cpu_driver/memory/interprocess.hpp"
#include "cpu_driver/streams/capture.hpp"

using namespace opencudart::cpu;

namespace {

Address allocate_in_current_context(MemoryKind kind, size_t size, unsigned flags = 0) {
  const ContextPtr context = current_context();
  require_unsafe_call_allowed();
  // Advice for managed memory goes by page, and programs lock or protect the pages of what they pin.
  const size_t alignment =
      kind == MemoryKind::device ? Arena::least_alignment : opencudart::arch::page_size();
  return allocate_memory({kind, context->device, size, alignment, context->id, flags}).address;
}

Allocation host_memory_at(const void* pointer) {
  current_context();
  const Allocation allocation = memory_at(as_address(pointer));
  require(allocation.is_host_accessible(), "the pointer is to device memory");
  return allocation;
}

// A free is charged to the memory's own context, so it needs no current one.
Allocation allocation_to_free(Address address) {
  const auto found = find_memory(address);
  const ContextPtr owner = found ? owner_of(*found) : nullptr;
  if (owner) require_usable(*owner);
  if (!found || (!owner && current_handle() != nullptr)) current_context();
  require_unsafe_call_allowed();
  return memory_starting_at(address);
}

void free_nothing() {
  if (current_handle() != nullptr) current_context();
  require_unsafe_call_allowed();
}

bool is_mapped_in_process(Address address, size_t size) {
  const Address first = address / opencudart::arch::page_size() * opencudart::arch::page_size();
  return msync(as_pointer(first), checked_sum(address, size) - first, MS_ASYNC) == 0;
}

}  // namespace

CUresult cuMemGetInfo(size_t* free, size_t* total) {
  return enter([&] {
    store_if_wanted(free, 0);
    store_if_wanted(total, 0);
    store_if_wanted(free, free_memory(current_context()->device));
    store_if_wanted(total, total_memory());
  });
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t size) {
  return enter([&] {
    store_if_wanted(address, 0);
    current_context();
    required(address);
    require_unsafe_call_allowed();
    require(size != 0, "the size is 0");
    *address = allocate_in_current_context(MemoryKind::device, size);
  });
}

CUresult cuMemAllocPitch(CUdeviceptr* address, size_t* pitch, size_t width, size_t height,
                         unsigned element_size) {
  return enter([&] {
    store_if_wanted(address, 0);
    store_if_wanted(pitch, 0);
    current_context();
    require(address != nullptr && pitch != nullptr, "a required pointer is null");
    require(element_size == 4 || element_size == 8 || element_size == 16, "elements have 4, 8 or 16 bytes");
    require(width != 0 && height != 0, "the size is 0");
    require(width <= device_limit(CU_DEVICE_ATTRIBUTE_MAX_PITCH),
            "a row of {} bytes exceeds the largest pitch", width);
    const size_t row = round_up(width, Arena::least_alignment);
    require(height <= total_memory() / row, CUDA_ERROR_OUT_OF_MEMORY, "{} rows of {} bytes do not fit",
            height, row);
    *pitch = row;
    *address = allocate_in_current_context(MemoryKind::device, row * height);
  });
}

CUresult cuMemAllocManaged(CUdeviceptr* address, size_t size, unsigned flags) {
  return enter([&] {
    context_or_current(nullptr);
    required(address) = 0;
    require(flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST,
            "managed memory starts attached globally or to the host");
    require(size != 0, "the size is 0");
    *address = allocate_in_current_context(MemoryKind::managed, size, flags);
  });
}

CUresult cuMemFree(CUdeviceptr address) {
  return enter([&] {
    if (address == 0) return free_nothing();
    const Allocation allocation = allocation_to_free(address);
    switch (allocation.kind) {
      case MemoryKind::pool: return pool_of(allocation)->free(allocation, nullptr);
      case MemoryKind::imported: return free_imported_memory(allocation);
      case MemoryKind::graph: {
        const auto memory = GraphMemory::at(address);
        require(memory->is_allocated(), "no launch has allocated {:#x}", address);
        const Tasks users = pending_work(*current_context());  // It may refuse, so it comes first.
        submit(users, memory->free());
        return;
      }
      default:
        require(allocation.kind == MemoryKind::device ||
                    (allocation.kind == MemoryKind::managed && allocation.owner != 0),
                "this call does not free {} memory", name_of(allocation.kind));
        return release_when_idle(allocation);
    }
  });
}

CUresult cuMemGetAddressRange(CUdeviceptr* base, size_t* size, CUdeviceptr address) {
  return enter([&] {
    current_context();
    const auto allocation = find_memory(address);
    if (!allocation) refuse(CUDA_ERROR_NOT_FOUND, "{:#x} is in no allocation", address);
    store_if_wanted(base, allocation->address);
    store_if_wanted(size, allocation->size);
  });
}

CUresult cuMemAllocHost(void** pointer, size_t size) { return cuMemHostAlloc(pointer, size, 0); }

CUresult cuMemHostAlloc(void** pointer, size_t size, unsigned flags) {
  return enter([&] {
    context_or_current(nullptr);
    store_if_wanted(pointer, nullptr);
    current_context();
    require_unsafe_call_allowed();
    required(pointer);
    require_flags(flags,
                  CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP | CU_MEMHOSTALLOC_WRITECOMBINED);
    if (size != 0) *pointer = as_pointer(allocate_in_current_context(MemoryKind::pinned, size, flags));
  });
}

CUresult cuMemFreeHost(void* pointer) {
  return enter([&] {
    if (pointer == nullptr) return free_nothing();
    const Allocation allocation = allocation_to_free(as_address(pointer));
    require(allocation.kind == MemoryKind::pinned, "this call does not free {} memory",
            name_of(allocation.kind));
    release_when_idle(allocation);
  });
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr* address, void* pointer, unsigned flags) {
  return enter([&] {
    store_if_wanted(address, 0);
    require(!host_memory_at(pointer).is_managed(), "the pointer is to managed memory");
    require_flags(flags, 0);
    required(address) = as_address(pointer);
  });
}

CUresult cuMemHostGetFlags(unsigned* flags, void* pointer) {
  return enter([&] {
    const Allocation allocation = host_memory_at(pointer);
    const unsigned given = allocation.is_managed() ? 0 : allocation.flags;
    // NVIDIA's driver packs small allocations into shared blocks, and they lose their own portable flag.
    const bool packed = allocation.kind == MemoryKind::pinned && allocation.size < (size_t{2} << 20);
    required(flags) = (packed ? given & ~CU_MEMHOSTALLOC_PORTABLE : given) | CU_MEMHOSTALLOC_DEVICEMAP;
  });
}

CUresult cuMemHostRegister(void* pointer, size_t size, unsigned flags) {
  return enter([&] {
    const ContextPtr context = current_context();
    const Address address = as_address(pointer);
    require_unsafe_call_allowed();
    require_flags(flags, CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP |
                             CU_MEMHOSTREGISTER_IOMEMORY | CU_MEMHOSTREGISTER_READ_ONLY);
    require(pointer != nullptr && size != 0, "the range is empty");
    require(!is_in_any_arena(address), "the memory is the driver's own");
    require(is_mapped_in_process(address, size), "the range is not all mapped");
    const bool inserted =
        allocations().insert({.address = address,
                              .size = size,
                              .bytes = as_pointer(address),
                              .kind = MemoryKind::registered,
                              .device = context->device,
                              .readers = all_devices,
                              .writers = (flags & CU_MEMHOSTREGISTER_READ_ONLY) != 0 ? 0 : all_devices,
                              .owner = context->id,
                              .flags = flags & CU_MEMHOSTREGISTER_PORTABLE});
    require(inserted, CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED, "part of the range is already registered");
  });
}

CUresult cuMemHostUnregister(void* pointer) {
  return enter([&] {
    current_context();
    require_unsafe_call_allowed();
    require(pointer != nullptr, "the pointer is null");
    require(find_memory(as_address(pointer)).has_value(), CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED,
            "the memory is not registered");
    const Allocation allocation = allocation_to_free(as_address(pointer));
    require(allocation.kind == MemoryKind::registered, "this is {} memory", name_of(allocation.kind));
    release_when_idle(allocation);
  });
}
