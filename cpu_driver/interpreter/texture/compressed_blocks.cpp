// BC1 to BC5. Their specifications leave the precision of a blend open; these are the GPU's weights.
#include "cpu_driver/interpreter/texture/compressed_blocks.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace opencudart::cpu {
namespace {

uint64_t half_block(const std::byte* block, size_t half) {
  uint64_t bits = 0;
  std::memcpy(&bits, block + half * sizeof bits, sizeof bits);
  return bits;
}

float fraction(int value, int one) { return static_cast<float>(value) / static_cast<float>(one); }

// A value that is `weight` 256ths of the way from `near` to `far`.
int blend_bytes(int near, int far, int weight) {
  const int span = far - near;
  return (256 * near + span * weight + span / 4 + 128) / 256;
}

// Two colours of 5, 6 and 5 bits, and two bits for each texel to choose them or a blend.
Colour decode_colours(uint64_t bits, unsigned texel, bool may_be_transparent) {
  const std::array ends{static_cast<int>(bits & 0xffff), static_cast<int>(bits >> 16 & 0xffff)};
  const unsigned choice = bits >> (32 + 2 * texel) & 3;
  const bool halves = may_be_transparent && ends[0] <= ends[1];
  if (halves && choice == 3) return {};

  const int near = ends[choice % 2];
  const int far = choice < 2 ? near : ends[1 - choice % 2];
  const auto red_or_blue = [&](int shift) {
    const int a = near >> shift & 31;
    const int b = far >> shift & 31;
    return halves ? (a + b) * 33 / 8 : (2 * a + b) * 22 / 8;
  };
  const auto widened_green = [](int colour) { return (colour >> 5 & 63) << 2 | (colour >> 9 & 3); };
  const int green = blend_bytes(widened_green(near), widened_green(far), halves ? 128 : 80);
  return {fraction(red_or_blue(11), 255), fraction(green, 255), fraction(red_or_blue(0), 255), 1};
}

enum class Ramp : uint8_t { bytes, unsigned_words, signed_words };

// Two values of 8 bits, and three bits for each texel to choose them, a blend or an extreme.
float decode_ramp(uint64_t bits, unsigned texel, Ramp ramp) {
  struct Step {
    unsigned near;
    int weight;
  };
  constexpr std::array<Step, 8> sevenths{
      {{0, 0}, {1, 0}, {0, 36}, {0, 72}, {1, 144}, {0, 144}, {1, 72}, {1, 36}}};
  constexpr std::array<Step, 6> fifths{{{0, 0}, {1, 0}, {0, 48}, {0, 96}, {1, 96}, {1, 48}}};
  const bool is_signed = ramp == Ramp::signed_words;
  const auto end = [&](unsigned index) {
    const int byte = static_cast<int>(bits >> (8 * index) & 255);
    return is_signed && byte > 127 ? byte - 256 : byte;
  };
  const unsigned choice = bits >> (16 + 3 * texel) & 7;
  const bool has_extremes = end(0) <= end(1);
  if (has_extremes && choice >= fifths.size()) return choice == 7 ? 1.F : is_signed ? -1.F : 0.F;

  const Step step = has_extremes ? fifths[choice] : sevenths[choice];
  const int near = std::max(end(step.near), -127);
  const int far = std::max(end(1 - step.near), -127);
  if (ramp == Ramp::bytes) return fraction(blend_bytes(near, far, step.weight), 255);
  const int one = is_signed ? 32767 : 65535;
  const auto widened = static_cast<int>(std::lround(near * one / (is_signed ? 127.0 : 255.0)));
  return fraction(widened + (far - near) * step.weight, one);
}

Colour with_alpha(Colour colour, float alpha) {
  colour[3] = alpha;
  return colour;
}

}  // namespace

Colour decode_block(CUarray_format format, const std::byte* block, unsigned texel) {
  const uint64_t first = half_block(block, 0);
  const bool is_signed = format == CU_AD_FORMAT_BC4_SNORM || format == CU_AD_FORMAT_BC5_SNORM ||
                         format == CU_AD_FORMAT_BC6H_SF16;
  const Ramp ramp = is_signed ? Ramp::signed_words : Ramp::unsigned_words;
  switch (format) {
    case CU_AD_FORMAT_BC1_UNORM:
    case CU_AD_FORMAT_BC1_UNORM_SRGB: return decode_colours(first, texel, true);
    case CU_AD_FORMAT_BC2_UNORM:
    case CU_AD_FORMAT_BC2_UNORM_SRGB:
      return with_alpha(decode_colours(half_block(block, 1), texel, false),
                        fraction(static_cast<int>(first >> (4 * texel) & 15), 15));
    case CU_AD_FORMAT_BC3_UNORM:
    case CU_AD_FORMAT_BC3_UNORM_SRGB:
      return with_alpha(decode_colours(half_block(block, 1), texel, false),
                        decode_ramp(first, texel, Ramp::bytes));
    case CU_AD_FORMAT_BC4_UNORM:
    case CU_AD_FORMAT_BC4_SNORM: return {decode_ramp(first, texel, ramp)};
    case CU_AD_FORMAT_BC5_UNORM:
    case CU_AD_FORMAT_BC5_SNORM:
      return {decode_ramp(first, texel, ramp), decode_ramp(half_block(block, 1), texel, ramp)};
    case CU_AD_FORMAT_BC6H_UF16:
    case CU_AD_FORMAT_BC6H_SF16: return decode_bc6h(block, texel, is_signed);
    default: return decode_bc7(block, texel);
  }
}

}  // namespace opencudart::cpu
