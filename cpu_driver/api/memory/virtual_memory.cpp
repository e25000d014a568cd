// The manual's Virtual Memory Management.
#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>

#include "cpu_driver/api/gate.hpp"
#include "cpu_driver/memory/interprocess.hpp"
#include "cpu_driver/memory/physical_memory.hpp"
#include "cpu_driver/streams/capture.hpp"
#include "cpu_driver/textures/sparse_array.hpp"

using namespace opencudart::cpu;

namespace {

constexpr size_t granularity = size_t{2} << 20;

struct Reservations : std::map<Address, size_t> {};
struct Mappings : std::map<Address, std::shared_ptr<PhysicalMemory>> {};

constexpr CUmemAllocationHandleType as_file = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;

void check_properties(const CUmemAllocationProp& properties) {
  require(properties.type == CU_MEM_ALLOCATION_TYPE_PINNED, "physical memory is pinned");
  switch (properties.location.type) {
    case CU_MEM_LOCATION_TYPE_DEVICE: device_at(properties.location.id); return;
    case CU_MEM_LOCATION_TYPE_HOST_NUMA:
      return require(properties.location.id == 0, "the host has one NUMA node");
    case CU_MEM_LOCATION_TYPE_HOST:
      return require(properties.requestedHandleTypes == CU_MEM_HANDLE_TYPE_NONE,
                     "only a NUMA node's memory can be exported");
    default: refuse(CUDA_ERROR_INVALID_VALUE, "physical memory needs a place");
  }
}

bool is_host(const CUmemLocation& place) {
  return place.type == CU_MEM_LOCATION_TYPE_HOST || place.type == CU_MEM_LOCATION_TYPE_HOST_NUMA;
}

void require_granular(size_t value) {
  require(value % granularity == 0, "{:#x} is not a multiple of {:#x}", value, granularity);
}

void require_reserved(Address address, size_t size) {
  const auto& reservations = immortal<Reservations>();
  auto entry = reservations.upper_bound(address);
  require(entry != reservations.begin() &&
              checked_sum(address, size) <= std::prev(entry)->first + std::prev(entry)->second,
          "the range is not reserved");
}

Allocation mapping_at(Address address) {
  const Allocation mapping = memory_at(address);
  require(mapping.kind == MemoryKind::mapped, "{:#x} is not mapped memory", address);
  return mapping;
}

// Refuses unless whole mappings fill the range.
std::vector<Allocation> mappings_in(Address address, size_t size) {
  require(size != 0, "the range is empty");
  std::vector<Allocation> mappings;
  for (const Address end = checked_sum(address, size); address < end; address += mappings.back().size) {
    mappings.push_back(mapping_at(address));
    require(mappings.back().address == address && mappings.back().size <= end - address,
            "the range splits a mapping");
  }
  return mappings;
}

}  // namespace

CUresult cuMemGetAllocationGranularity(size_t* result, const CUmemAllocationProp* properties,
                                       CUmemAllocationGranularity_flags option) {
  return enter([&] {
    require(properties != nullptr, "the properties are null");
    require_flags(option, CU_MEM_ALLOC_GRANULARITY_RECOMMENDED);
    required(result) = granularity;
  });
}

// The wished-for address is only a hint, and is not taken up.
CUresult cuMemAddressReserve(CUdeviceptr* address, size_t size, size_t alignment, CUdeviceptr /*hint*/,
                             unsigned long long flags) {
  return enter([&] {
    CUdeviceptr& result = required(address);
    require_flags(flags, 0);
    require_granular(size);
    require(size != 0 && std::popcount(alignment) <= 1, "the size is 0, or the alignment is no power of two");
    const auto reserved = reservation_arena().reserve(size, std::max(alignment, granularity));
    if (!reserved) refuse(CUDA_ERROR_OUT_OF_MEMORY, "there are no addresses left for {} bytes", size);
    immortal<Reservations>().emplace(*reserved, size);
    result = *reserved;
  });
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t size) {
  return enter([&] {
    auto& reservations = immortal<Reservations>();
    require(reservations.contains(address) && reservations.at(address) == size,
            "the range is not one reservation");
    require(!allocations().overlaps(address, size), "part of the range is still mapped");
    reservations.erase(address);
    reservation_arena().release(address, size);
  });
}

CUresult cuMemCreate(CUmemGenericAllocationHandle* handle, size_t size, const CUmemAllocationProp* properties,
                     unsigned long long flags) {
  return enter([&] {
    CUmemGenericAllocationHandle& result = required(handle);
    check_properties(required(properties));
    require_flags(flags, 0);
    require_granular(size);
    require(size != 0, "the size is 0");
    const CUmemLocation& place = properties->location;
    require(size <= (is_host(place) ? host_memory() : free_memory(place.id)), CUDA_ERROR_OUT_OF_MEMORY,
            "there is no room for {} bytes", size);
    const bool is_shared = (properties->requestedHandleTypes & as_file) != 0;
    const auto physical = std::make_shared<PhysicalMemory>(
        *properties, size,
        is_shared ? SharedFile::create(purpose_at("physical memory", place), size) : nullptr);
    require(physical->pages != MAP_FAILED, CUDA_ERROR_OUT_OF_MEMORY, "there is no room for {} bytes", size);
    result = publish(physical);
  });
}

CUresult cuMemExportToShareableHandle(void* descriptor, CUmemGenericAllocationHandle handle,
                                      CUmemAllocationHandleType type, unsigned long long flags) {
  return enter([&] {
    int& result = required(static_cast<int*>(descriptor));
    const auto physical = lookup<PhysicalMemory>(handle);
    require_flags(flags, 0);
    require(type == as_file && physical->file, "the memory was not created for that type of handle");
    result = fcntl(physical->file->descriptor(), F_DUPFD_CLOEXEC, 0);
    require(result >= 0, CUDA_ERROR_OPERATING_SYSTEM, "the process has too many open files");
  });
}

CUresult cuMemImportFromShareableHandle(CUmemGenericAllocationHandle* handle, void* descriptor,
                                        CUmemAllocationHandleType type) {
  return enter([&] {
    CUmemGenericAllocationHandle& result = required(handle);
    require(type == as_file, CUDA_ERROR_NOT_SUPPORTED, "only a file descriptor can be imported");
    for (const CUmemLocation& place : places_to_share()) {
      if (const auto file = SharedFile::duplicate(purpose_at("physical memory", place),
                                                  static_cast<int>(as_address(descriptor)))) {
        const CUmemAllocationProp properties{CU_MEM_ALLOCATION_TYPE_PINNED, as_file, place};
        result = publish(std::make_shared<PhysicalMemory>(properties, file->size(), file));
        return;
      }
    }
    refuse(CUDA_ERROR_INVALID_VALUE, "the file is not the exported memory of a device that is visible here");
  });
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
  return enter([&] {
    const auto physical = lookup<PhysicalMemory>(handle);
    if (--physical->references == 0) withdraw(*physical);
  });
}

CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle* handle, void* address) {
  return enter([&] {
    CUmemGenericAllocationHandle& result = required(handle);
    const auto& physical = immortal<Mappings>().at(mapping_at(as_address(address)).address);
    ++physical->references;
    result = publish(physical);
  });
}

CUresult cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp* properties,
                                                CUmemGenericAllocationHandle handle) {
  return enter([&] { required(properties) = lookup<PhysicalMemory>(handle)->properties; });
}

CUresult cuMemMap(CUdeviceptr address, size_t size, size_t offset, CUmemGenericAllocationHandle handle,
                  unsigned long long flags) {
  return enter([&] {
    const auto physical = lookup<PhysicalMemory>(handle);
    require_flags(flags, 0);
    require_granular(address);
    require_reserved(address, size);
    require(offset == 0 && size == physical->size, CUDA_ERROR_NOT_SUPPORTED,
            "a mapping takes a whole physical allocation");
    require(!allocations().overlaps(address, size), "part of the range is already mapped");
    // With an old size of 0, mremap maps the same shared pages a second time.
    const CUmemLocation& place = physical->properties.location;
    std::byte* bytes = is_host(place) ? as_pointer(address) : reservation_arena().bytes(address);
    require(mremap(physical->pages, 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, bytes) != MAP_FAILED,
            CUDA_ERROR_OUT_OF_MEMORY, "the system refused the mapping");
    allocations().insert({address, size, bytes, MemoryKind::mapped, is_host(place) ? 0 : place.id});
    immortal<Mappings>().emplace(address, physical);
  });
}

CUresult cuMemMapArrayAsync(CUarrayMapInfo* mappings, unsigned count, CUstream handle) {
  return enter([&] {
    const StreamPtr stream = stream_outside_capture(handle);
    std::vector<Job> effects;
    for (const CUarrayMapInfo& mapping : required(mappings, count))
      effects.push_back(plan_array_mapping(mapping, stream->context->device));
    for (Job& effect : effects) enqueue(*stream, std::move(effect));
  });
}

CUresult cuMemUnmap(CUdeviceptr address, size_t size) {
  return enter([&] {
    for (const Allocation& mapping : mappings_in(address, size)) {
      // Fresh pages take the place of the shared ones, since a kernel may still be touching them.
      require(mmap(mapping.bytes, mapping.size, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0) != MAP_FAILED,
              CUDA_ERROR_OUT_OF_MEMORY, "the system refused the change");
      allocations().remove(mapping.address);
      forget_notes_on(mapping);
      immortal<Mappings>().erase(mapping.address);
    }
  });
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t size, const CUmemAccessDesc* changes, size_t count) {
  return enter([&] {
    require(count != 0, "no change was given");
    for (const Allocation& mapping : mappings_in(address, size)) {
      AccessList access = access_to(mapping);
      for (const CUmemAccessDesc& change : required(changes, count)) {
        if (is_host(change.location) && mapping.is_host_accessible()) {
          notes_on(mapping).host_access = change.flags;
        } else {
          access.apply(change);
        }
      }
      allocations().set_access(mapping.address, access.readers, access.writers);
    }
  });
}

CUresult cuMemGetAccess(unsigned long long* flags, const CUmemLocation* location, CUdeviceptr address) {
  return enter([&] {
    const Allocation mapping = mapping_at(address);
    required(flags) = is_host(required(location))
                          ? notes_on(mapping).host_access
                          : access_to(mapping).flags_for(device_at(location->id).ordinal);
  });
}
