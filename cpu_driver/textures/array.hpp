// Arrays and mipmapped arrays, as objects of a context.
#pragma once

#include <algorithm>

#include "cpu_driver/context/context.hpp"
#include "cpu_driver/storage/arrays.hpp"

namespace opencudart::cpu {

struct Array : HandleOwner<CUarray> {
  static constexpr const char* noun = "array";

  ContextPtr context;
  CUDA_ARRAY3D_DESCRIPTOR descriptor{};
  std::shared_ptr<ArrayStorage> storage;  // Null in a planar array, which is used through its planes.
  std::vector<std::shared_ptr<Array>> planes;
  bool is_part = false;  // A level or a plane, which is destroyed with its whole.
};

struct MipmappedArray : HandleOwner<CUmipmappedArray> {
  static constexpr const char* noun = "mipmapped array";

  ContextPtr context;
  std::vector<std::shared_ptr<Array>> levels;
};

// Both check the descriptor against the device's limits, and publish what they make.
CUarray create_array(const ContextPtr& context, const CUDA_ARRAY3D_DESCRIPTOR& descriptor);
CUmipmappedArray create_mipmapped_array(const ContextPtr& context, const CUDA_ARRAY3D_DESCRIPTOR& descriptor,
                                        unsigned levels);

// The array that a copy or a texture names.
std::shared_ptr<Array> array_operand(CUarray handle);

// The most elements that a texture over linear memory may have.
inline std::size_t most_linear_texels(std::size_t element_size) {
  return std::min(std::size_t{1} << 30, (std::size_t{1} << 32) / element_size);
}

// Bytes in one element. Refuses a pairing that does not exist.
std::size_t checked_element_size(CUarray_format format, unsigned channels);

}  // namespace opencudart::cpu
