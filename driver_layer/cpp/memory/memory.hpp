// What the several kinds of memory share.
#pragma once

#include "driver_layer/cpp/core/resource.hpp"
#include "opencudart/driver/memory.hpp"

namespace opencudart::driver::detail {

inline std::size_t bytes_in(Count count) { return times(count.elements, count.element_size); }

// A new allocation, all of it.
inline Memory own_memory(const Held& origin, Kind kind, CUdeviceptr address, std::size_t bytes) {
  return {own(origin, kind, address), address, bytes};
}

// The driver refuses to allocate nothing, which a container must allow.
inline Memory no_memory(const Held& origin) { return own_memory(origin, Kind::borrowed, 0, 0); }

// Throws unless one can be copied to the other.
void check_copy(Side to, Side from, std::size_t element_size);

inline CUmemLocation on_device(CUdevice device) { return {CU_MEM_LOCATION_TYPE_DEVICE, device}; }

inline constexpr CUmemAllocationHandleType as_file = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;

inline CUmemAllocationHandleType handle_type(bool shareable) {
  return shareable ? as_file : CU_MEM_HANDLE_TYPE_NONE;
}

inline void* shareable_handle(int file) { return reinterpret_cast<void*>(static_cast<std::intptr_t>(file)); }

}  // namespace opencudart::driver::detail
