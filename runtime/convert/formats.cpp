#include "runtime/convert/formats.hpp"

#include <algorithm>
#include <array>

namespace opencudart::runtime {
namespace {

using Bits = std::array<int, 4>;

struct FormatEntry {
  cudaChannelFormatKind kind;
  Bits bits;
  CUarray_format type;
  size_t compressed_bytes = 0;
};

// These come with any number of equal channels.
constexpr auto plain_formats = std::to_array<FormatEntry>({
    {cudaChannelFormatKindUnsigned, {8}, CU_AD_FORMAT_UNSIGNED_INT8},
    {cudaChannelFormatKindUnsigned, {16}, CU_AD_FORMAT_UNSIGNED_INT16},
    {cudaChannelFormatKindUnsigned, {32}, CU_AD_FORMAT_UNSIGNED_INT32},
    {cudaChannelFormatKindSigned, {8}, CU_AD_FORMAT_SIGNED_INT8},
    {cudaChannelFormatKindSigned, {16}, CU_AD_FORMAT_SIGNED_INT16},
    {cudaChannelFormatKindSigned, {32}, CU_AD_FORMAT_SIGNED_INT32},
    {cudaChannelFormatKindFloat, {16}, CU_AD_FORMAT_HALF},
    {cudaChannelFormatKindFloat, {32}, CU_AD_FORMAT_FLOAT},
});

// These fix their channels.
constexpr auto special_formats = std::to_array<FormatEntry>({
    {cudaChannelFormatKindNV12, {8, 8, 8}, CU_AD_FORMAT_NV12},
    {cudaChannelFormatKindUnsignedNormalized8X1, {8}, CU_AD_FORMAT_UNORM_INT8X1},
    {cudaChannelFormatKindUnsignedNormalized8X2, {8, 8}, CU_AD_FORMAT_UNORM_INT8X2},
    {cudaChannelFormatKindUnsignedNormalized8X4, {8, 8, 8, 8}, CU_AD_FORMAT_UNORM_INT8X4},
    {cudaChannelFormatKindUnsignedNormalized16X1, {16}, CU_AD_FORMAT_UNORM_INT16X1},
    {cudaChannelFormatKindUnsignedNormalized16X2, {16, 16}, CU_AD_FORMAT_UNORM_INT16X2},
    {cudaChannelFormatKindUnsignedNormalized16X4, {16, 16, 16, 16}, CU_AD_FORMAT_UNORM_INT16X4},
    {cudaChannelFormatKindSignedNormalized8X1, {8}, CU_AD_FORMAT_SNORM_INT8X1},
    {cudaChannelFormatKindSignedNormalized8X2, {8, 8}, CU_AD_FORMAT_SNORM_INT8X2},
    {cudaChannelFormatKindSignedNormalized8X4, {8, 8, 8, 8}, CU_AD_FORMAT_SNORM_INT8X4},
    {cudaChannelFormatKindSignedNormalized16X1, {16}, CU_AD_FORMAT_SNORM_INT16X1},
    {cudaChannelFormatKindSignedNormalized16X2, {16, 16}, CU_AD_FORMAT_SNORM_INT16X2},
    {cudaChannelFormatKindSignedNormalized16X4, {16, 16, 16, 16}, CU_AD_FORMAT_SNORM_INT16X4},
    {cudaChannelFormatKindUnsignedNormalized1010102, {10, 10, 10, 2}, CU_AD_FORMAT_UNORM_INT_101010_2},
    {cudaChannelFormatKindUnsignedBlockCompressed1, {8, 8, 8, 8}, CU_AD_FORMAT_BC1_UNORM, 8},
    {cudaChannelFormatKindUnsignedBlockCompressed1SRGB, {8, 8, 8, 8}, CU_AD_FORMAT_BC1_UNORM_SRGB, 8},
    {cudaChannelFormatKindUnsignedBlockCompressed2, {8, 8, 8, 8}, CU_AD_FORMAT_BC2_UNORM, 16},
    {cudaChannelFormatKindUnsignedBlockCompressed2SRGB, {8, 8, 8, 8}, CU_AD_FORMAT_BC2_UNORM_SRGB, 16},
    {cudaChannelFormatKindUnsignedBlockCompressed3, {8, 8, 8, 8}, CU_AD_FORMAT_BC3_UNORM, 16},
    {cudaChannelFormatKindUnsignedBlockCompressed3SRGB, {8, 8, 8, 8}, CU_AD_FORMAT_BC3_UNORM_SRGB, 16},
    {cudaChannelFormatKindUnsignedBlockCompressed4, {8}, CU_AD_FORMAT_BC4_UNORM, 8},
    {cudaChannelFormatKindSignedBlockCompressed4, {8}, CU_AD_FORMAT_BC4_SNORM, 8},
    {cudaChannelFormatKindUnsignedBlockCompressed5, {8, 8}, CU_AD_FORMAT_BC5_UNORM, 16},
    {cudaChannelFormatKindSignedBlockCompressed5, {8, 8}, CU_AD_FORMAT_BC5_SNORM, 16},
    {cudaChannelFormatKindUnsignedBlockCompressed6H, {16, 16, 16}, CU_AD_FORMAT_BC6H_UF16, 16},
    {cudaChannelFormatKindSignedBlockCompressed6H, {16, 16, 16}, CU_AD_FORMAT_BC6H_SF16, 16},
    {cudaChannelFormatKindUnsignedBlockCompressed7, {8, 8, 8, 8}, CU_AD_FORMAT_BC7_UNORM, 16},
    {cudaChannelFormatKindUnsignedBlockCompressed7SRGB, {8, 8, 8, 8}, CU_AD_FORMAT_BC7_UNORM_SRGB, 16},
});

constexpr unsigned channels_of(const Bits& bits) { return bits.size() - std::ranges::count(bits, 0); }

// Every descriptor that has a format.
constexpr auto known_formats = [] {
  std::array<FormatEntry, plain_formats.size() * 3 + special_formats.size()> all{};
  auto* next = std::ranges::copy(special_formats, all.data()).out;
  for (FormatEntry format : plain_formats) {
    for (const int channels : {1, 2, 4}) {
      std::fill_n(format.bits.begin(), channels, int{format.bits[0]});
      *next++ = format;
    }
  }
  return all;
}();

Result<FormatEntry> look_up(Format format) {
  for (const FormatEntry& known : known_formats) {
    if (format == Format{known.type, channels_of(known.bits)}) return known;
  }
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
  if (known->compressed_bytes != 0) return Block{known->compressed_bytes, 4};
  const auto [x, y, z, w] = known->bits;
  return Block{static_cast<size_t>(x + y + z + w) / 8};
}

Result<ArrayShape> shape_of(const Driver& cu, CUarray array) {
  const auto is = Result<CUDA_ARRAY3D_DESCRIPTOR>::from(cu.Array3DGetDescriptor, array);
  if (!is) return is.status();
  return ArrayShape{{is->Format, is->NumChannels}, {is->Width, is->Height, is->Depth}, is->Flags};
}

}  // namespace opencudart::runtime
