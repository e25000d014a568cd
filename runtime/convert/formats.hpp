// Channel descriptors, against the driver's format and channel count.
#pragma once

#include "driver_layer/loader/array_formats.hpp"
#include "runtime/core/process.hpp"

namespace opencudart::runtime {

struct Format {
  CUarray_format type;
  unsigned channels;

  bool operator==(const Format&) const = default;
};

Result<Format> to_driver(const cudaChannelFormatDesc& descriptor);
Result<cudaChannelFormatDesc> to_runtime(Format format);

Result<CUDA_ARRAY3D_DESCRIPTOR> to_driver(const cudaChannelFormatDesc& descriptor, cudaExtent extent,
                                          unsigned flags);

using driver::Block;
Result<Block> block_of(Format format);

// An array as the driver describes it.
struct ArrayShape {
  Format format;
  cudaExtent extent;
  unsigned flags;
};

Result<ArrayShape> shape_of(const Driver& cu, CUarray array);

}  // namespace opencudart::runtime
