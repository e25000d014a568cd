#include "opencudart/driver/tensor_map.hpp"

#include "driver_layer/cpp/core/resource.hpp"

namespace opencudart::driver {

using namespace detail;

namespace {

constexpr std::size_t max_rank = 5;

std::size_t size_of(CUtensorMapDataType type) {
  switch (type) {
    case CU_TENSOR_MAP_DATA_TYPE_UINT8: return 1;
    case CU_TENSOR_MAP_DATA_TYPE_UINT16:
    case CU_TENSOR_MAP_DATA_TYPE_FLOAT16:
    case CU_TENSOR_MAP_DATA_TYPE_BFLOAT16: return 2;
    case CU_TENSOR_MAP_DATA_TYPE_UINT32:
    case CU_TENSOR_MAP_DATA_TYPE_INT32:
    case CU_TENSOR_MAP_DATA_TYPE_FLOAT32:
    case CU_TENSOR_MAP_DATA_TYPE_FLOAT32_FTZ:
    case CU_TENSOR_MAP_DATA_TYPE_TFLOAT32:
    case CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ: return 4;
    case CU_TENSOR_MAP_DATA_TYPE_UINT64:
    case CU_TENSOR_MAP_DATA_TYPE_INT64:
    case CU_TENSOR_MAP_DATA_TYPE_FLOAT64: return 8;
    default:
      refuse(CUDA_ERROR_NOT_SUPPORTED,
             {"the elements of type ", static_cast<int>(type), " are not whole bytes"});
  }
}

// The driver takes bare arrays, and would read past a short one.
void require_length(std::size_t length, std::size_t needed, const char* what) {
  require(length == needed, "the tensor needs ", needed, " ", what, ", and has ", length);
}

// A tensor with its defaults filled in.
struct FullTensor {
  explicit FullTensor(const Tensor& tensor)
      : rank{tensor.extent.size()}, strides{tensor.strides}, steps{tensor.steps} {
    require(rank >= 1 && rank <= max_rank, "a tensor has 1 to ", max_rank, " dimensions, not ", rank);
    if (!strides.empty()) require_length(strides.size(), rank - 1, "strides");
    if (steps.empty()) steps.assign(rank, 1);
    require_length(steps.size(), rank, "steps");

    bytes = times(tensor.extent[0], size_of(tensor.type));
    for (std::size_t outer = 1; outer < rank; ++outer) {
      require(tensor.extent[outer] != 0, "dimension ", outer, " of the tensor is empty");
      if (tensor.strides.empty()) strides.push_back(bytes);
      bytes = plus(bytes, times(tensor.extent[outer] - 1, strides[outer - 1]));
    }
    strides.resize(max_rank);  // The driver refuses a null list, even for one dimension.
  }

  std::size_t rank;
  std::vector<std::uint64_t> strides;
  std::vector<std::uint32_t> steps;
  std::size_t bytes = 0;  // From the first element to the end of the last.
};

void* address_of(const Memory& memory) { return reinterpret_cast<void*>(memory.raw()); }

}  // namespace

TensorMap::TensorMap(const Memory& memory, std::size_t bytes) : Held{hold_of(memory)}, bytes_{bytes} {
  require(bytes <= memory.size_bytes(), "the tensor spans ", bytes, " bytes, and the memory has ",
          memory.size_bytes());
}

Result<TensorMap> TensorMap::tiled(const Memory& memory, const Tensor& tensor,
                                   const std::vector<std::uint32_t>& box) {
  return inside(memory, [&](const Resource&) {
    const FullTensor complete{tensor};
    require_length(box.size(), complete.rank, "sides of its box");
    TensorMap made{memory, complete.bytes};
    const auto encode = CU(TensorMapEncodeTiled);
    encode(&made.map_, tensor.type, complete.rank, address_of(memory), tensor.extent.data(),
           complete.strides.data(), box.data(), complete.steps.data(), tensor.interleave, tensor.swizzle,
           tensor.promotion, tensor.outside);
    return made;
  });
}

Result<TensorMap> TensorMap::im2col(const Memory& memory, const Tensor& tensor, const Im2col& columns) {
  return inside(memory, [&](const Resource&) {
    const FullTensor complete{tensor};
    require(complete.rank >= 3, "im2col needs at least 3 dimensions, not ", complete.rank);
    require_length(columns.lower_corner.size(), complete.rank - 2, "offsets for its lower corner");
    require_length(columns.upper_corner.size(), complete.rank - 2, "offsets for its upper corner");
    TensorMap made{memory, complete.bytes};
    const auto encode = CU(TensorMapEncodeIm2col);
    encode(&made.map_, tensor.type, complete.rank, address_of(memory), tensor.extent.data(),
           complete.strides.data(), columns.lower_corner.data(), columns.upper_corner.data(),
           columns.channels_per_pixel, columns.pixels_per_column, complete.steps.data(), tensor.interleave,
           tensor.swizzle, tensor.promotion, tensor.outside);
    return made;
  });
}

Result<TensorMap> TensorMap::over(const Memory& memory) const {
  return inside(memory, [&](const Resource&) {
    if (!*this) refuse_empty();
    TensorMap made{memory, bytes_};
    made.map_ = map_;
    CU(TensorMapReplaceAddress)(&made.map_, address_of(memory));
    return made;
  });
}

}  // namespace opencudart::driver
