// Large copies between pageable host memory and the device.
//
// The device can reach only pinned memory, so such a copy goes through a pinned buffer, and in the driver one
// core fills that buffer. Here workers help the calling thread, which sends each filled stretch on.
// That thread alone talks to the driver, and only in the caller's stream, so every rule of ordering stays the
// driver's.
#pragma once

#include <optional>

#include "runtime/core/process.hpp"

namespace opencudart::runtime {

// A smaller copy is over before the workers have woken.
inline constexpr size_t smallest_staged_copy = size_t{1} << 20;

// Rows of bytes. A linear copy is one row.
struct RowCopy {
  void* to;
  size_t to_pitch;
  const void* from;
  size_t from_pitch;
  size_t width;
  size_t height;
  cudaMemcpyKind kind;
};

// Nothing means that the whole copy is for the driver to make or refuse: it is not of this sort, it looks
// wrong, it is being captured, it would not pay, or the workers or their buffer cannot be had.
std::optional<Status> try_staged_copy(const Driver& cu, const RowCopy& copy,
                                      std::optional<cudaStream_t> asynchronous_in);

}  // namespace opencudart::runtime
