// Element sizes of the array formats, and array storage in the host arena.
#include "cpu_driver/storage/arrays.hpp"

#include <algorithm>

namespace opencudart::cpu {

std::size_t element_size(CUarray_format format, unsigned channels) {
  const std::size_t any_count = channels == 1 || channels == 2 || channels == 4 ? channels : 0;
  const auto only_with = [channels](unsigned count, std::size_t size) {
    return channels == count ? size : 0;
  };
  switch (format) {
    case CU_AD_FORMAT_UNSIGNED_INT8:
    case CU_AD_FORMAT_SIGNED_INT8: return any_count;
    case CU_AD_FORMAT_UNSIGNED_INT16:
    case CU_AD_FORMAT_SIGNED_INT16:
    case CU_AD_FORMAT_HALF: return 2 * any_count;
    case CU_AD_FORMAT_UNSIGNED_INT32:
    case CU_AD_FORMAT_SIGNED_INT32:
    case CU_AD_FORMAT_FLOAT: return 4 * any_count;
    case CU_AD_FORMAT_UNORM_INT8X1:
    case CU_AD_FORMAT_SNORM_INT8X1: return only_with(1, 1);
    case CU_AD_FORMAT_UNORM_INT8X2:
    case CU_AD_FORMAT_SNORM_INT8X2: return only_with(2, 2);
    case CU_AD_FORMAT_UNORM_INT8X4:
    case CU_AD_FORMAT_SNORM_INT8X4:
    case CU_AD_FORMAT_UNORM_INT_101010_2: return only_with(4, 4);
    case CU_AD_FORMAT_UNORM_INT16X1:
    case CU_AD_FORMAT_SNORM_INT16X1: return only_with(1, 2);
    case CU_AD_FORMAT_UNORM_INT16X2:
    case CU_AD_FORMAT_SNORM_INT16X2: return only_with(2, 4);
    case CU_AD_FORMAT_UNORM_INT16X4:
    case CU_AD_FORMAT_SNORM_INT16X4:
    case CU_AD_FORMAT_BC1_UNORM:
    case CU_AD_FORMAT_BC1_UNORM_SRGB: return only_with(4, 8);
    case CU_AD_FORMAT_BC2_UNORM:
    case CU_AD_FORMAT_BC2_UNORM_SRGB:
    case CU_AD_FORMAT_BC3_UNORM:
    case CU_AD_FORMAT_BC3_UNORM_SRGB:
    case CU_AD_FORMAT_BC7_UNORM:
    case CU_AD_FORMAT_BC7_UNORM_SRGB: return only_with(4, 16);
    case CU_AD_FORMAT_BC4_UNORM:
    case CU_AD_FORMAT_BC4_SNORM: return only_with(1, 8);
    case CU_AD_FORMAT_BC5_UNORM:
    case CU_AD_FORMAT_BC5_SNORM: return only_with(2, 16);
    case CU_AD_FORMAT_BC6H_UF16:
    case CU_AD_FORMAT_BC6H_SF16: return only_with(3, 16);
    default: return 0;
  }
}

bool is_block_compressed(CUarray_format format) {
  return format >= CU_AD_FORMAT_BC1_UNORM && format <= CU_AD_FORMAT_BC7_UNORM_SRGB;
}

TexelGrid ArrayStorage::layout(const CUDA_ARRAY3D_DESCRIPTOR& descriptor) {
  const std::size_t block = is_block_compressed(descriptor.Format) ? 4 : 1;
  const auto elements = [block](std::size_t texels) {
    return std::max<std::size_t>((texels + block - 1) / block, 1);
  };
  TexelGrid grid{.element_size = element_size(descriptor.Format, descriptor.NumChannels),
                 .width = elements(descriptor.Width),
                 .height = elements(descriptor.Height),
                 .depth = std::max<std::size_t>(descriptor.Depth, 1)};
  grid.row_pitch = grid.width * grid.element_size;
  return grid;
}

std::shared_ptr<ArrayStorage> ArrayStorage::create(const CUDA_ARRAY3D_DESCRIPTOR& descriptor) {
  TexelGrid grid = layout(descriptor);
  const auto address = host_arena().reserve(grid.size());
  if (!address) return nullptr;
  grid.bytes = as_pointer(*address);
  return std::make_shared<ArrayStorage>(descriptor, grid);
}

ArrayStorage::~ArrayStorage() { host_arena().release(as_address(grid_.bytes), grid_.size()); }

}  // namespace opencudart::cpu
