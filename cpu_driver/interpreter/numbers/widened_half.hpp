// The conversion from half to single precision that the texture and matrix units make.
#pragma once

#include <bit>
#include <cstdint>

namespace opencudart::cpu {

// Unlike cvt, it keeps a NaN's sign and payload. It has no branch, so loops over it vectorise.
inline float widened_half(uint32_t bits) {
  // Scaling moves the exponent to float's bias, and normalises a subnormal value on the way.
  const float size = std::bit_cast<float>((bits & 0x7fff) << 13) * 0x1p112F;
  const uint32_t top_exponent = (bits & 0x7c00) == 0x7c00 ? 0x7f800000 : 0;
  return std::bit_cast<float>(std::bit_cast<uint32_t>(size) | top_exponent | (bits & 0x8000) << 16);
}

}  // namespace opencudart::cpu
