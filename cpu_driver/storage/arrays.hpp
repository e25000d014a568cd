// The storage behind CUDA arrays: texels in plain row-major order.
#pragma once

#include <cuda.h>

#include <memory>

#include "cpu_driver/storage/address_space.hpp"

namespace opencudart::cpu {

// Bytes in one element, or 0 for a pairing that this driver does not know. The element of a block-compressed
// format is a block of 4 x 4 texels.
std::size_t element_size(CUarray_format format, unsigned channels);
bool is_block_compressed(CUarray_format format);

// Elements in memory. Unused dimensions are 1. `depth` counts slices, layers, faces, or layers times 6 faces.
struct TexelGrid {
  std::byte* bytes = nullptr;
  std::size_t element_size = 0;
  std::size_t width = 1;
  std::size_t height = 1;
  std::size_t depth = 1;
  std::size_t row_pitch = 0;

  [[nodiscard]] std::byte* at(std::size_t x, std::size_t y, std::size_t z) const {
    return bytes + (z * height + y) * row_pitch + x * element_size;
  }
  [[nodiscard]] std::size_t size() const { return depth * height * row_pitch; }
};

// Shared by the array's handle and by the textures, surfaces and queued copies that use it.
class ArrayStorage {
 public:
  // Null if there is no room. The caller has checked the descriptor against the device's limits.
  static std::shared_ptr<ArrayStorage> create(const CUDA_ARRAY3D_DESCRIPTOR& descriptor);
  static TexelGrid layout(const CUDA_ARRAY3D_DESCRIPTOR& descriptor);

  ArrayStorage(const CUDA_ARRAY3D_DESCRIPTOR& descriptor, const TexelGrid& grid)
      : descriptor_{descriptor}, grid_{grid} {}
  ArrayStorage(const ArrayStorage&) = delete;
  ArrayStorage& operator=(const ArrayStorage&) = delete;
  ~ArrayStorage();

  [[nodiscard]] const CUDA_ARRAY3D_DESCRIPTOR& descriptor() const { return descriptor_; }
  [[nodiscard]] const TexelGrid& grid() const { return grid_; }

 private:
  CUDA_ARRAY3D_DESCRIPTOR descriptor_;
  TexelGrid grid_;
};

}  // namespace opencudart::cpu
