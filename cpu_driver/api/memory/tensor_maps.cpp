// The manual's Tensor Map Object Management.
#include <algorithm>
#include <cstring>

#include "cpu_driver/api/gate.hpp"
#include "cpu_driver/context/context.hpp"
#include "cpu_driver/storage/address_space.hpp"
#include "cpu_driver/storage/tensor_map.hpp"

using namespace opencudart::cpu;

namespace {

// One that is too large for its field stays too large for the rules.
template <typename Field>
Field narrowed(std::uint64_t value) {
  return static_cast<Field>(std::min<std::uint64_t>(value, std::numeric_limits<Field>::max()));
}

struct Tensor {
  CUtensorMapDataType type;
  cuuint32_t rank;
  void* address;
  const cuuint64_t* sizes;
  const cuuint64_t* strides;
  const cuuint32_t* steps;
  CUtensorMapInterleave interleave;
  CUtensorMapSwizzle swizzle;
  CUtensorMapL2promotion promotion;
  CUtensorMapFloatOOBfill fill;
};

TensorMap map_of(const Tensor& tensor) {
  current_context();
  require(architecture().has_clusters(), CUDA_ERROR_NOT_SUPPORTED, "tensor maps need compute capability 9.0");
  require(tensor.rank >= 1 && tensor.rank <= TensorMap::most_axes, "the rank is not between 1 and 5");
  require(tensor.promotion <= CU_TENSOR_MAP_L2_PROMOTION_L2_256B, "there is no such promotion");
  TensorMap map{.address = as_address(tensor.address),
                .last_axis = narrowed<std::uint8_t>(tensor.rank - 1),
                .type = narrowed<std::uint8_t>(tensor.type),
                .interleave = narrowed<std::uint8_t>(tensor.interleave),
                .swizzle = narrowed<std::uint8_t>(tensor.swizzle),
                .fill = narrowed<std::uint8_t>(tensor.fill)};
  for (size_t axis = 0; const cuuint64_t size : required(tensor.sizes, tensor.rank)) {
    require(size - 1 <= UINT32_MAX, "a size is not between 1 and 2^32");
    map.last_indices[axis++] = size - 1;
  }
  std::ranges::copy(required(tensor.strides, tensor.rank - 1), map.strides.begin());
  std::ranges::transform(required(tensor.steps, tensor.rank), map.steps.begin(), narrowed<std::uint8_t>);
  return map;
}

void store(const TensorMap& map, CUtensorMap* result) {
  require(result != nullptr, "the tensor map is null");
  if (const char* mistake = map.mistake()) refuse(CUDA_ERROR_INVALID_VALUE, "{}", mistake);
  std::memset(static_cast<void*>(result), 0, sizeof *result);
  std::memcpy(static_cast<void*>(result), &map, sizeof map);
}

}  // namespace

CUresult cuTensorMapEncodeTiled(CUtensorMap* result, CUtensorMapDataType type, cuuint32_t rank, void* address,
                                const cuuint64_t* sizes, const cuuint64_t* strides, const cuuint32_t* box,
                                const cuuint32_t* steps, CUtensorMapInterleave interleave,
                                CUtensorMapSwizzle swizzle, CUtensorMapL2promotion promotion,
                                CUtensorMapFloatOOBfill fill) {
  return enter([&] {
    TensorMap map =
        map_of({type, rank, address, sizes, strides, steps, interleave, swizzle, promotion, fill});
    std::ranges::transform(required(box, rank), map.box.begin(), narrowed<std::uint16_t>);
    store(map, result);
  });
}

CUresult cuTensorMapEncodeIm2col(CUtensorMap* result, CUtensorMapDataType type, cuuint32_t rank,
                                 void* address, const cuuint64_t* sizes, const cuuint64_t* strides,
                                 const int* lower_corner, const int* upper_corner, cuuint32_t channels,
                                 cuuint32_t pixels, const cuuint32_t* steps, CUtensorMapInterleave interleave,
                                 CUtensorMapSwizzle swizzle, CUtensorMapL2promotion promotion,
                                 CUtensorMapFloatOOBfill fill) {
  return enter([&] {
    TensorMap map =
        map_of({type, rank, address, sizes, strides, steps, interleave, swizzle, promotion, fill});
    require(rank >= 3, "the rank is less than 3");
    const auto corner = [limit = 1 << (16 / (rank - 2) - 1)](int offset) {
      require(offset >= -limit && offset < limit, "a corner's offset is not between {} and {}", -limit,
              limit - 1);
      return static_cast<std::int16_t>(offset);
    };
    std::ranges::transform(required(lower_corner, rank - 2), map.lower_corner.begin(), corner);
    std::ranges::transform(required(upper_corner, rank - 2), map.upper_corner.begin(), corner);
    map.box = {narrowed<std::uint16_t>(channels), narrowed<std::uint16_t>(pixels)};
    map.is_im2col = 1;
    store(map, result);
  });
}

CUresult cuTensorMapReplaceAddress(CUtensorMap* result, void* address) {
  return enter([&] {
    TensorMap map;
    require(result != nullptr && address != nullptr, "the tensor map or the address is null");
    std::memcpy(&map, static_cast<const void*>(result), sizeof map);
    map.address = as_address(address);
    store(map, result);
  });
}
