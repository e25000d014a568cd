// Decoders for the block-compressed formats, BC1 to BC7, as the Khronos Data Format Specification defines
// them.
#pragma once

#include "cpu_driver/interpreter/texture/texels.hpp"

namespace opencudart::cpu {

// `texel` counts the 4 x 4 texels of the block row by row. Any bytes are a valid block.
[[nodiscard]] Colour decode_block(CUarray_format format, const std::byte* block, unsigned texel);

// The two formats that divide a block into subsets, from partitioned_blocks.cpp.
[[nodiscard]] Colour decode_bc6h(const std::byte* block, unsigned texel, bool is_signed);
[[nodiscard]] Colour decode_bc7(const std::byte* block, unsigned texel);

}  // namespace opencudart::cpu
