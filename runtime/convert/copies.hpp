// The runtime's ways of describing a copy, against the driver's one. The runtime gives a direction and counts
// arrays in elements; the driver gives each end a memory type and counts in bytes.
#pragma once

#include "runtime/convert/counterparts.hpp"
#include "runtime/convert/formats.hpp"

namespace opencudart::runtime {

// One end of a copy: pitched memory or an array, and where in it to start, with x in bytes.
struct End {
  static End memory(const void* pointer, size_t pitch = 0) { return {.pointer = pointer, .pitch = pitch}; }
  static End in_array(cudaArray_const_t array, size_t x = 0, size_t y = 0) {
    return {.is_array = true, .array = as_driver(array), .start = {x, y, 0}};
  }

  bool is_array = false;
  CUarray array = nullptr;
  const void* pointer = nullptr;
  size_t pitch = 0;
  size_t rows = 0;  // In a slice.
  cudaPos start{};
};

inline bool is_empty(cudaExtent extent) {
  return extent.width == 0 || extent.height == 0 || extent.depth == 0;
}

Status check_kind(cudaMemcpyKind kind);

// Refuses a kind that puts on the host an end which is not there: an array or a symbol.
Status check_reaches_device(cudaMemcpyKind kind);
Status check_leaves_device(cudaMemcpyKind kind);

// `extent` counts in `unit`, which unless given is a byte.
Result<CUDA_MEMCPY3D> describe_copy(const End& to, const End& from, cudaExtent extent, cudaMemcpyKind kind,
                                    Block unit = {});

Result<CUDA_MEMCPY3D> describe_copy(void* to, const void* from, size_t count, cudaMemcpyKind kind);

CUDA_MEMCPY2D flatten(const CUDA_MEMCPY3D& copy);

Result<CUDA_MEMCPY3D> to_driver(const Driver& cu, const cudaMemcpy3DParms& copy);
Result<CUDA_MEMCPY3D_PEER> to_driver(const Driver& cu, const cudaMemcpy3DPeerParms& copy);
Result<cudaMemcpy3DParms> to_runtime(const Driver& cu, const CUDA_MEMCPY3D& copy);

}  // namespace opencudart::runtime
