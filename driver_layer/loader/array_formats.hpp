// The formats of arrays' elements, as the driver and the runtime name them.
#pragma once

#include <cuda.h>
#include <driver_types.h>

#include <algorithm>
#include <array>
#include <optional>

namespace opencudart::driver {

using Bits = std::array<int, 4>;

struct FormatEntry {
  cudaChannelFormatKind kind;
  Bits bits;
  CUarray_format type;
  size_t compressed_bytes = 0;
};

// These come with any number of equal channels.
inline constexpr auto plain_formats = std::to_array<FormatEntry>({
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
inline constexpr auto special_formats = std::to_array<FormatEntry>({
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
#if CUDA_VERSION >= 13030
    {cudaChannelFormatKindUnsigned8Packed422, {8, 8, 8, 8}, CU_AD_FORMAT_UINT8_PACKED_422},
    {cudaChannelFormatKindUnsigned8Packed444, {8, 8, 8, 8}, CU_AD_FORMAT_UINT8_PACKED_444},
    {cudaChannelFormatKindUnsigned8SemiPlanar420, {8, 8, 8}, CU_AD_FORMAT_UINT8_SEMIPLANAR_420},
    {cudaChannelFormatKindUnsigned16SemiPlanar420, {16, 16, 16}, CU_AD_FORMAT_UINT16_SEMIPLANAR_420},
    {cudaChannelFormatKindUnsigned8SemiPlanar422, {8, 8, 8}, CU_AD_FORMAT_UINT8_SEMIPLANAR_422},
    {cudaChannelFormatKindUnsigned16SemiPlanar422, {16, 16, 16}, CU_AD_FORMAT_UINT16_SEMIPLANAR_422},
    {cudaChannelFormatKindUnsigned8SemiPlanar444, {8, 8, 8}, CU_AD_FORMAT_UINT8_SEMIPLANAR_444},
    {cudaChannelFormatKindUnsigned16SemiPlanar444, {16, 16, 16}, CU_AD_FORMAT_UINT16_SEMIPLANAR_444},
    {cudaChannelFormatKindUnsigned8Planar420, {8, 8, 8}, CU_AD_FORMAT_UINT8_PLANAR_420},
    {cudaChannelFormatKindUnsigned16Planar420, {16, 16, 16}, CU_AD_FORMAT_UINT16_PLANAR_420},
    {cudaChannelFormatKindUnsigned8Planar422, {8, 8, 8}, CU_AD_FORMAT_UINT8_PLANAR_422},
    {cudaChannelFormatKindUnsigned16Planar422, {16, 16, 16}, CU_AD_FORMAT_UINT16_PLANAR_422},
    {cudaChannelFormatKindUnsigned8Planar444, {8, 8, 8}, CU_AD_FORMAT_UINT8_PLANAR_444},
    {cudaChannelFormatKindUnsigned16Planar444, {16, 16, 16}, CU_AD_FORMAT_UINT16_PLANAR_444},
#endif
});

constexpr unsigned channels_of(const Bits& bits) { return bits.size() - std::ranges::count(bits, 0); }

// Every descriptor that has a format.
inline constexpr auto known_formats = [] {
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

inline std::optional<FormatEntry> find_format(CUarray_format type, unsigned channels) {
  for (const FormatEntry& known : known_formats) {
    if (known.type == type && channels_of(known.bits) == channels) return known;
  }
  return std::nullopt;
}

// The unit in which an array is stored and copied: one element, or a compressed block of 4 x 4.
struct Block {
  size_t bytes = 1;
  size_t side = 1;
};

constexpr Block block_of(const FormatEntry& format) {
  const auto [x, y, z, w] = format.bits;
  return format.compressed_bytes != 0 ? Block{format.compressed_bytes, 4}
                                      : Block{static_cast<size_t>(x + y + z + w) / 8};
}

}  // namespace opencudart::driver
