// How tensor copies and warpgroups' products spread rows over the banks of shared memory.
#pragma once

#include "cpu_driver/storage/address_space.hpp"

namespace opencudart::cpu {

inline constexpr unsigned chunk_size = 16;

// Chunks change places within each row of `row_size` bytes, as the number of their 128-byte line says.
// Shorter rows than 32 bytes stay as they are.
constexpr Address swizzled(Address address, unsigned row_size, unsigned first_line = 0) {
  return row_size <= chunk_size
             ? address
             : address ^ (address / 128 - first_line) % (row_size / chunk_size) * chunk_size;
}

}  // namespace opencudart::cpu
