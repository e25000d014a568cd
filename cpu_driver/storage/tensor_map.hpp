// What a CUtensorMap holds. The manual calls it opaque, so the layout is ours. Kernels may build one field by
// field from zeros.
#pragma once

#include <cuda.h>

#include <algorithm>
#include <array>
#include <cstdint>

namespace opencudart::cpu {

struct TensorMap {
  static constexpr unsigned most_axes = 5;
  static constexpr unsigned alignment = 64;  // Where a kernel uses it.

  uint64_t address;
  uint64_t unused;  // CUTLASS clears a bit here, to work round a fault in NVIDIA's driver.
  std::array<uint64_t, most_axes - 1> strides;  // In bytes, from the second axis on.
  std::array<uint32_t, most_axes> last_indices;
  std::array<uint16_t, most_axes> box;  // For im2col, the channels and the pixels.
  std::array<uint8_t, most_axes> steps;
  uint8_t last_axis;
  uint8_t type;  // The rest are the Driver API's enumerators.
  uint8_t interleave;
  uint8_t swizzle;
  uint8_t fill;
  uint8_t is_im2col;
  std::array<int16_t, most_axes - 2> lower_corner;
  std::array<int16_t, most_axes - 2> upper_corner;

  static constexpr unsigned type_count = CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ + 1;

  [[nodiscard]] unsigned element_size() const {
    return std::array<uint8_t, type_count>{1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4}[type];
  }
  // A row is what a copy moves in one piece. In an interleaved tensor it is one pixel's share of the
  // channels: the axes are then those of the image, which share it is, and which image.
  [[nodiscard]] unsigned row_size() const {
    return interleave != 0 ? 8U << interleave : box[0] * element_size();
  }
  // In shared memory.
  [[nodiscard]] unsigned row_pitch() const {
    return interleave != 0 ? row_size() : std::max(row_size(), swizzle_size());
  }
  [[nodiscard]] uint64_t row_count() const;
  // Those that a copy steps along, from row to row.
  [[nodiscard]] bool steps_along(unsigned axis) const {
    return axis != (interleave != 0 ? last_axis - 1U : 0U);
  }
  [[nodiscard]] unsigned first_image_axis() const { return interleave != 0 ? 0 : 1; }
  // The length of the rows that the swizzle is made for, or 0.
  [[nodiscard]] unsigned swizzle_size() const { return swizzle == 0 ? 0 : 16U << swizzle; }

  // Null if there is nothing wrong with it.
  [[nodiscard]] const char* mistake() const;
};
static_assert(sizeof(TensorMap) <= sizeof(CUtensorMap));

}  // namespace opencudart::cpu
