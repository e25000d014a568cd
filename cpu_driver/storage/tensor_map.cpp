// The rules of cuTensorMapEncodeTiled and cuTensorMapEncodeIm2col, for compute capability 9.0.
#include "cpu_driver/storage/tensor_map.hpp"

namespace opencudart::cpu {

uint64_t TensorMap::row_count() const {
  if (is_im2col != 0) return box[1];
  uint64_t count = 1;
  for (unsigned axis = 0; axis <= last_axis; ++axis)
    count *= steps_along(axis) ? (box[axis] + steps[axis] - 1) / steps[axis] : 1;
  return count;
}

const char* TensorMap::mistake() const {
  if (last_axis >= most_axes) return "the rank is not between 1 and 5";
  if (last_axis < 2 && (is_im2col != 0 || interleave != 0)) return "the rank is less than 3";
  if (type >= type_count) return "there is no such data type";
  if (interleave > CU_TENSOR_MAP_INTERLEAVE_32B) return "there is no such interleaving";
  if (swizzle > CU_TENSOR_MAP_SWIZZLE_128B) return "there is no such swizzle";
  if (fill > (type >= CU_TENSOR_MAP_DATA_TYPE_FLOAT16 ? 1 : 0)) return "the data type cannot have that fill";
  const unsigned unit = interleave == CU_TENSOR_MAP_INTERLEAVE_32B ? 32 : 16;
  if (address % unit != 0 || address >> 57 != 0) return "the address is misaligned or too large";
  for (unsigned axis = 0; axis <= last_axis; ++axis) {
    const unsigned most = is_im2col == 0 || axis == 0 ? 256 : 1024;
    if ((is_im2col == 0 || axis < 2) && (box[axis] == 0 || box[axis] > most))
      return "the box is empty or too large";
    if (steps[axis] == 0 || steps[axis] > 8) return "an element stride is not between 1 and 8";
    if (axis != 0 && (strides[axis - 1] % unit != 0 || strides[axis - 1] >> 40 != 0))
      return "a stride is misaligned, or not below 2^40";
  }
  for (unsigned corner = 0; is_im2col != 0 && corner + 1 < last_axis; ++corner) {
    if (int64_t{last_indices[first_image_axis() + corner]} + upper_corner[corner] < lower_corner[corner])
      return "the corners leave no pixels";
  }
  if (box[0] * element_size() % 16 != 0) return "a row of the box is not a multiple of 16 bytes";
  if (row_count() * row_size() > 228 << 10) return "the box is larger than a multiprocessor's shared memory";
  if (interleave != 0) return nullptr;
  return swizzle != 0 && row_size() > swizzle_size() ? "a row of the box is longer than the swizzle"
                                                     : nullptr;
}

}  // namespace opencudart::cpu
