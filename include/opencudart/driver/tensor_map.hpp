// Tensor maps, which describe memory to the bulk copy engine of capability 9.0 and later.
#pragma once

#include "opencudart/driver/memory.hpp"

namespace opencudart::driver {

// Every list starts with the innermost dimension.
struct Tensor {
  CUtensorMapDataType type;              // Of whole bytes: the packed types are refused.
  std::vector<std::uint64_t> extent;     // 1 to 5 dimensions, in elements.
  std::vector<std::uint64_t> strides{};  // In bytes, for all but the innermost. If empty, there are no gaps.
  std::vector<std::uint32_t> steps{};    // A copy takes every nth element. If empty, every one.
  CUtensorMapInterleave interleave = CU_TENSOR_MAP_INTERLEAVE_NONE;
  CUtensorMapSwizzle swizzle = CU_TENSOR_MAP_SWIZZLE_NONE;
  CUtensorMapL2promotion promotion = CU_TENSOR_MAP_L2_PROMOTION_NONE;
  CUtensorMapFloatOOBfill outside = CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE;
};

struct Im2col {
  std::vector<int> lower_corner;  // Each has two dimensions fewer than the tensor.
  std::vector<int> upper_corner;
  std::uint32_t channels_per_pixel;
  std::uint32_t pixels_per_column;
};

// A kernel takes it as a `const __grid_constant__ CUtensorMap`.
class TensorMap : public detail::Held {
 public:
  TensorMap() = default;

  // The tensor must lie within the memory. `box` is what one copy moves.
  static Result<TensorMap> tiled(const AnySlice& memory, const Tensor& tensor,
                                 const std::vector<std::uint32_t>& box);
  static Result<TensorMap> im2col(const AnySlice& memory, const Tensor& tensor, const Im2col& columns);

  // The same map over other memory.
  Result<TensorMap> over(const AnySlice& memory) const;

  [[nodiscard]] const CUtensorMap& raw() const { return map_; }

  friend detail::Argument as_argument(const TensorMap& it) { return {&it.map_, sizeof it.map_, &it}; }

 private:
  TensorMap(const AnySlice& memory, std::size_t bytes);

  std::size_t bytes_ = 0;
  alignas(128) CUtensorMap map_{};  // CUDA 12's headers ask for less, and the layout must not depend on that.
};

}  // namespace opencudart::driver
