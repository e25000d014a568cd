// What an address points to, as far as that decides whether a set or a copy waits.
#pragma once

#include <array>

#include "driver_layer/loader/driver.hpp"

namespace opencudart::queue {

struct MemoryKind {
  unsigned type = 0;
  unsigned is_managed = 0;
  unsigned is_synchronous = 0;  // As GPUDirect has its buffers marked.

  [[nodiscard]] bool is_pageable() const { return type == 0; }
  [[nodiscard]] bool is_on_device() const { return type == CU_MEMORYTYPE_DEVICE && is_managed == 0; }
};

inline MemoryKind memory_kind_of(const driver::Driver& cu, CUdeviceptr address) {
  MemoryKind kind;
  std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                        CU_POINTER_ATTRIBUTE_SYNC_MEMOPS};
  std::array<void*, attributes.size()> values{&kind.type, &kind.is_managed, &kind.is_synchronous};
  cu.PointerGetAttributes(attributes.size(), attributes.data(), values.data(), address);
  return kind;
}

}  // namespace opencudart::queue
