// Tensors of known content, their maps, and kernels that make one copy between a tensor and shared memory.
#pragma once

#include <array>
#include <map>

#include "compat_tests/cases/kernel/support/device_program.hpp"
#include "compat_tests/cases/kernel/support/numbers.hpp"

namespace corpus {

// The arguments of cuTensorMapEncodeTiled, or of cuTensorMapEncodeIm2col if there are pixels.
struct TensorShape {
  CUtensorMapDataType type = CU_TENSOR_MAP_DATA_TYPE_UINT32;
  std::vector<cuuint64_t> sizes;
  std::vector<cuuint32_t> box;  // For im2col, the channels alone.
  std::vector<cuuint32_t> steps = std::vector<cuuint32_t>(sizes.size(), 1);
  unsigned swizzle = 0;  // In bytes, like the next.
  unsigned interleave = 0;
  bool fills_with_nan = false;
  unsigned pixels = 0;
  std::vector<int> lower_corner;
  std::vector<int> upper_corner;

  [[nodiscard]] unsigned element_size() const;
  // With a gap after each row. The last is the whole tensor's size.
  [[nodiscard]] std::vector<cuuint64_t> strides() const;
  [[nodiscard]] unsigned box_bytes() const;
  [[nodiscard]] CUtensorMap encode(CUdeviceptr address) const;
  [[nodiscard]] std::string text() const;
};

struct BoxPlace {
  std::array<int, 5> start{};
  std::array<unsigned, 3> shift{};
  unsigned in_shared = 0;  // From a multiple of 1,024.
};

class TensorRig {
 public:
  static constexpr std::size_t shared_bytes = 16384;

  // PTX by name, for thread 0 of the first of two blocks. It has the map's generic address in `map`, a copy
  // of the map in shared memory at `own_map`, room for one in global memory at `spare_map`, the place in
  // `box`, c0 to c4 and h0 to h2, and an mbarrier in `barrier`. `bytes` is what the box is thought to hold.
  // The rest of the warp joins it at a label `whole_warp`, and leaves by `@!leads bra await`.
  using Forms = std::map<std::string, std::string>;

  // Each tensor copy that the pattern spells.
  [[nodiscard]] static Forms copies(std::string_view pattern);

  explicit TensorRig(const Forms& forms);

  struct Outcome {
    CUresult result;
    bool completed;  // The mbarrier's phase.
    std::vector<Bits> tensor;
    std::vector<Bits> shared;  // Of both blocks.
  };

  // The contents repeat as needed.
  [[nodiscard]] Outcome run(const std::string& form, const TensorShape& shape, const BoxPlace& place,
                            const std::vector<Bits>& in_tensor, const std::vector<Bits>& in_shared) const;

 private:
  std::map<std::string, unsigned> numbers_;
  Module module_;
};

}  // namespace corpus
