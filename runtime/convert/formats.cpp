#include "runtime/convert/formats.hpp"

namespace opencudart::runtime {
namespace {

using driver::Bits;
using driver::channels_of;
using driver::FormatEntry;
using driver::known_formats;

Result<FormatEntry> look_up(Format format) {
  if (const auto known = driver::find_format(format.type, format.channels)) return *known;
  return refuse(cudaErrorInvalidChannelDescriptor,
                "the driver's format {:#x} with {} channels has no descriptor",
                static_cast<unsigned>(format.type), format.channels);
}

Status check_shape(cudaExtent extent, unsigned flags) {
  const auto [width, height, depth] = extent;
  const bool is_layered = (flags & cudaArrayLayered) != 0;
  if (width == 0) return refuse(cudaErrorInvalidValue, "an array's width is 0");
  if (is_layered && depth == 0) return refuse(cudaErrorInvalidValue, "a layered array has no layers");
  if (!is_layered && height == 0 && depth != 0)
    return refuse(cudaErrorInvalidValue, "an array has a depth of {} and no height", depth);
  if ((flags & cudaArrayCubemap) != 0 && (width != height || (is_layered ? depth % 6 != 0 : depth != 6))) {
    return refuse(cudaErrorInvalidValue, "a cubemap has six square faces, not {} of {} x {}", depth, width,
                  height);
  }
  return ok;
}

}  // namespace

Result<Format> to_driver(const cudaChannelFormatDesc& descriptor) {
  const Bits bits{descriptor.x, descriptor.y, descriptor.z, descriptor.w};
  for (const FormatEntry& known : known_formats) {
    if (known.kind == descriptor.f && known.bits == bits) return Format{known.type, channels_of(bits)};
  }
  return refuse(cudaErrorInvalidChannelDescriptor,
                "no format of kind {} has channels of {}, {}, {} and {} bits", static_cast<int>(descriptor.f),
                bits[0], bits[1], bits[2], bits[3]);
}

Result<cudaChannelFormatDesc> to_runtime(Format format) {
  const auto known = look_up(format);
  if (!known) return known.status();
  return cudaChannelFormatDesc{known->bits[0], known->bits[1], known->bits[2], known->bits[3], known->kind};
}

Result<CUDA_ARRAY3D_DESCRIPTOR> to_driver(const cudaChannelFormatDesc& descriptor, cudaExtent extent,
                                          unsigned flags) {
  if (Status valid = check_shape(extent, flags); !valid) return valid;
  const auto format = to_driver(descriptor);
  if (!format) return format.status();
  return CUDA_ARRAY3D_DESCRIPTOR{extent.width, extent.height,    extent.depth,
                                 format->type, format->channels, flags};
}

Result<Block> block_of(Format format) {
  const auto known = look_up(format);
  if (!known) return known.status();
  return driver::block_of(*known);
}

Result<ArrayShape> shape_of(const Driver& cu, CUarray array) {
  const auto is = Result<CUDA_ARRAY3D_DESCRIPTOR>::from(cu.Array3DGetDescriptor, array);
  if (!is) return is.status();
  return ArrayShape{{is->Format, is->NumChannels}, {is->Width, is->Height, is->Depth}, is->Flags};
}

}  // namespace opencudart::runtime
