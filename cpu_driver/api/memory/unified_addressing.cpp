// The manual's Unified Addressing: pointer attributes, and advice for managed memory.
#include <algorithm>

#include "cpu_driver/api/gate.hpp"
#include "cpu_driver/streams/capture.hpp"

using namespace opencudart::cpu;

namespace {

template <typename T>
void store(void* data, T value) {
  const auto bytes = std::as_bytes(std::span{&value, 1});  // The program's buffer may be of any alignment.
  std::ranges::copy(bytes, &required(static_cast<std::byte*>(data)));
}

// With no allocation, every attribute has its empty value. False if it does not apply to this memory.
bool read_attribute(void* data, CUpointer_attribute attribute, Address address,
                    const std::optional<Allocation>& found) {
  const Allocation memory = found.value_or(Allocation{.device = CU_DEVICE_INVALID});
  const bool on_host = found && memory.is_host_accessible();
  const auto flag = [data](bool value) { store<unsigned>(data, value ? 1 : 0); };
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT: {
      const ContextPtr owner = owner_of(memory);
      store<CUcontext>(data, owner ? owner->handle : nullptr);
      return true;
    }
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      store<unsigned>(
          data, !found ? 0 : (on_host && !memory.is_managed() ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE));
      return true;
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: {
      const auto context = try_context(current_handle());
      const bool reachable = context && memory.readable_by(context->device);
      store<Address>(data, reachable ? address : 0);
      return reachable;
    }
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
      store<Address>(data, on_host || !found ? address : 0);
      return on_host;
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS:
      flag(synchronous_operations(memory).value_or(memory.is_managed()));
      return true;
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:
    case CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID: store(data, memory.id); return true;
    case CU_POINTER_ATTRIBUTE_IS_MANAGED: flag(memory.is_managed()); return true;
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: store(data, memory.device); return true;
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
    case CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR:
      if (found) store(data, memory.address);
      return true;
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
    case CU_POINTER_ATTRIBUTE_MAPPING_SIZE:
      if (found) store(data, memory.size);
      return true;
    case CU_POINTER_ATTRIBUTE_MAPPED: flag(found.has_value()); return true;
    case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS:
      store<unsigned>(data, found ? access_to(memory).flags_for(traits_of(nullptr).device) : 0);
      return true;
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
      store<CUmemoryPool>(data, memory.kind == MemoryKind::pool ? pool_of(memory)->handle : nullptr);
      return true;
    case CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES: store<std::uint64_t>(data, 0); return true;
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
    case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
    case CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE: flag(false); return true;
    default: refuse(CUDA_ERROR_INVALID_VALUE, "no such pointer attribute: {}", static_cast<int>(attribute));
  }
}

// A place that pages can be sent to, in the form that queries give back.
CUmemLocation checked_location(CUmemLocation location, CUresult no_device) {
  switch (location.type) {
    case CU_MEM_LOCATION_TYPE_DEVICE: return device_location(device_at(location.id, no_device).ordinal);
    case CU_MEM_LOCATION_TYPE_HOST: return {CU_MEM_LOCATION_TYPE_HOST, CU_DEVICE_CPU};
    case CU_MEM_LOCATION_TYPE_HOST_NUMA:
      require(location.id == 0, "the host has one NUMA node");
      [[fallthrough]];
    case CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT: return {CU_MEM_LOCATION_TYPE_HOST_NUMA, 0};
    default: refuse(CUDA_ERROR_INVALID_VALUE, "no such kind of location");
  }
}

void set_accessed_by(PageAdvice& page, const CUmemLocation& location, bool accessed) {
  if (location.type == CU_MEM_LOCATION_TYPE_HOST) {
    page.accessed_by_host = accessed;
    return;
  }
  require(location.type == CU_MEM_LOCATION_TYPE_DEVICE,
          "only a device or the host can be said to access memory");
  const DeviceSet device = device_bit(device_at(location.id, CUDA_ERROR_INVALID_VALUE).ordinal);
  page.accessed_by = accessed ? page.accessed_by | device : page.accessed_by & ~device;
}

void advise(PageAdvice& page, CUmem_advise advice, const CUmemLocation& location) {
  switch (advice) {
    case CU_MEM_ADVISE_SET_READ_MOSTLY: page.read_mostly = true; return;
    case CU_MEM_ADVISE_UNSET_READ_MOSTLY: page.read_mostly = false; return;
    case CU_MEM_ADVISE_SET_PREFERRED_LOCATION:
      page.preferred = checked_location(location, CUDA_ERROR_INVALID_VALUE);
      return;
    case CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION: page.preferred = {}; return;
    case CU_MEM_ADVISE_SET_ACCESSED_BY: return set_accessed_by(page, location, true);
    case CU_MEM_ADVISE_UNSET_ACCESSED_BY: return set_accessed_by(page, location, false);
    default: refuse(CUDA_ERROR_INVALID_VALUE, "no such advice");
  }
}

void prefetch(Address address, size_t size, const CUmemLocation& location) {
  const CUmemLocation checked = checked_location(location, CUDA_ERROR_INVALID_DEVICE);
  for (PageAdvice& page : advice_for(address, size)) page.last_prefetch = checked;
}

// What every page of a range agrees on.
PageAdvice common_advice(std::span<const PageAdvice> pages) {
  const auto agree = [](CUmemLocation& common, const CUmemLocation& other) {
    if (common.type != other.type || common.id != other.id) common = {};
  };
  PageAdvice common = pages.front();
  for (const PageAdvice& page : pages) {
    common.read_mostly = common.read_mostly && page.read_mostly;
    common.accessed_by_host = common.accessed_by_host && page.accessed_by_host;
    common.accessed_by &= page.accessed_by;
    agree(common.preferred, page.preferred);
    agree(common.last_prefetch, page.last_prefetch);
  }
  return common;
}

int range_attribute(const PageAdvice& advice, CUmem_range_attribute attribute) {
  const auto id_of = [](const CUmemLocation& place) {
    return place.type == CU_MEM_LOCATION_TYPE_INVALID ? CU_DEVICE_INVALID : place.id;
  };
  const auto as_device = [&](const CUmemLocation& place) {
    return place.type == CU_MEM_LOCATION_TYPE_HOST_NUMA ? CU_DEVICE_CPU : id_of(place);
  };
  switch (attribute) {
    case CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY: return advice.read_mostly ? 1 : 0;
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION: return as_device(advice.preferred);
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_TYPE: return advice.preferred.type;
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_ID: return id_of(advice.preferred);
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION: return as_device(advice.last_prefetch);
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_TYPE: return advice.last_prefetch.type;
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_ID: return id_of(advice.last_prefetch);
    default: refuse(CUDA_ERROR_INVALID_VALUE, "no such range attribute");
  }
}

void read_range_attribute(void* data, size_t size, CUmem_range_attribute attribute,
                          const PageAdvice& advice) {
  require(size != 0 && size % sizeof(int) == 0, "the result is a whole number of ints");
  const auto slots = required(static_cast<int*>(data), size / sizeof(int));
  if (attribute != CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY) {
    require(slots.size() == 1, "the result is one int");
    slots[0] = range_attribute(advice, attribute);
    return;
  }
  std::vector<int> users;
  for (CUdevice device = 0; device < device_count(); ++device) {
    if ((advice.accessed_by & device_bit(device)) != 0) users.push_back(device);
  }
  if (advice.accessed_by_host) users.push_back(CU_DEVICE_CPU);
  users.resize(slots.size(), CU_DEVICE_INVALID);
  std::ranges::copy(users, slots.begin());
}

void check_managed_batch(const CUdeviceptr* addresses, const size_t* sizes, size_t count,
                         unsigned long long flags, CUstream stream) {
  require(!find_stream(stream)->is_legacy(), "a batch cannot go into the legacy stream");
  require_flags(flags, 0);
  stream_outside_capture(stream);
  require(addresses != nullptr && sizes != nullptr && count != 0, "the batch is empty");
  for (size_t i = 0; i < count; ++i) advice_for(addresses[i], sizes[i]);
}

}  // namespace

CUresult cuPointerGetAttribute(void* data, CUpointer_attribute attribute, CUdeviceptr address) {
  return enter([&] {
    require(read_attribute(data, attribute, address, memory_at(address)),
            "the attribute does not apply to this memory");
  });
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** data,
                                CUdeviceptr address) {
  return enter([&] {
    require(count != 0 && attributes != nullptr && data != nullptr, "no attribute was asked for");
    const auto found = find_memory(address);
    for (unsigned i = 0; i < count; ++i) read_attribute(data[i], attributes[i], address, found);
  });
}

CUresult cuPointerSetAttribute(const void* value, CUpointer_attribute attribute, CUdeviceptr address) {
  return enter([&] {
    require(attribute == CU_POINTER_ATTRIBUTE_SYNC_MEMOPS, "this pointer attribute cannot be set");
    require_unsafe_call_allowed();
    notes_on(memory_at(address)).synchronous_operations = required(static_cast<const char*>(value)) != 0;
  });
}

CUresult cuMemAdvise(CUdeviceptr address, size_t size, CUmem_advise advice, CUmemLocation location) {
  return enter([&] {
    require(location.type != CU_MEM_LOCATION_TYPE_INVALID, "no such kind of location");
    PageAdvice trial;  // Bad advice is refused whatever the state of the context.
    advise(trial, advice, location);
    require_unsafe_call_allowed();
    current_context();
    for (PageAdvice& page : advice_for(address, size)) advise(page, advice, location);
  });
}

CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t size, CUmemLocation location, unsigned flags,
                            CUstream stream) {
  return enter([&] {
    require_flags(flags, 0);
    require(location.type != CU_MEM_LOCATION_TYPE_INVALID, "no such kind of location");
    stream_outside_capture(stream);
    require(address != 0 && size != 0, "the range is empty");
    prefetch(address, size, location);
  });
}

CUresult cuMemPrefetchBatchAsync(CUdeviceptr* addresses, size_t* sizes, size_t count,
                                 CUmemLocation* locations, size_t* first_items, size_t location_count,
                                 unsigned long long flags, CUstream stream) {
  return enter([&] {
    check_managed_batch(addresses, sizes, count, flags, stream);
    const auto places = required(locations, location_count);
    const auto runs = runs_of_batch(required(first_items, location_count), count);
    for (size_t i = 0; i < count; ++i) prefetch(addresses[i], sizes[i], places[runs[i]]);
  });
}

// Discarded contents are unspecified, so they may as well stay.
CUresult cuMemDiscardBatchAsync(CUdeviceptr* addresses, size_t* sizes, size_t count, unsigned long long flags,
                                CUstream stream) {
  return enter([&] { check_managed_batch(addresses, sizes, count, flags, stream); });
}

CUresult cuMemDiscardAndPrefetchBatchAsync(CUdeviceptr* addresses, size_t* sizes, size_t count,
                                           CUmemLocation* locations, size_t* first_items,
                                           size_t location_count, unsigned long long flags, CUstream stream) {
  return cuMemPrefetchBatchAsync(addresses, sizes, count, locations, first_items, location_count, flags,
                                 stream);
}

CUresult cuMemRangeGetAttribute(void* data, size_t data_size, CUmem_range_attribute attribute,
                                CUdeviceptr address, size_t size) {
  return cuMemRangeGetAttributes(&data, &data_size, &attribute, 1, address, size);
}

CUresult cuMemRangeGetAttributes(void** data, size_t* data_sizes, CUmem_range_attribute* attributes,
                                 size_t count, CUdeviceptr address, size_t size) {
  return enter([&] {
    current_context();
    require(count != 0 && data != nullptr && data_sizes != nullptr && attributes != nullptr,
            "no attribute was asked for");
    const PageAdvice advice = common_advice(advice_for(address, size));
    for (size_t i = 0; i < count; ++i) read_range_attribute(data[i], data_sizes[i], attributes[i], advice);
  });
}
