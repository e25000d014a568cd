// Converts stored channels to what a fetch returns.
#include "cpu_driver/interpreter/texture/texels.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "cpu_driver/interpreter/numbers/minifloat.hpp"
#include "cpu_driver/interpreter/numbers/widened_half.hpp"
#include "cpu_driver/interpreter/texture/compressed_blocks.hpp"

namespace opencudart::cpu {
namespace {

uint32_t bits_of(float value) { return std::bit_cast<uint32_t>(value); }

template <typename T>
T load(const std::byte* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

uint32_t load_unsigned(const std::byte* bytes, unsigned size) {
  return size == 1 ? load<uint8_t>(bytes) : size == 2 ? load<uint16_t>(bytes) : load<uint32_t>(bytes);
}

int32_t load_signed(const std::byte* bytes, unsigned size) {
  const unsigned spare = 32 - 8 * size;
  return static_cast<int32_t>(load_unsigned(bytes, size) << spare) >> spare;
}

float unorm(uint32_t value, unsigned bits) {
  return static_cast<float>(value) / static_cast<float>((1U << bits) - 1);
}

float snorm(int32_t value, unsigned bits) {
  return std::max(-1.F, static_cast<float>(value) / static_cast<float>((1U << (bits - 1)) - 1));
}

Texel unpack_101010_2(uint32_t word) {
  return {bits_of(unorm(word & 1023, 10)), bits_of(unorm(word >> 10 & 1023, 10)),
          bits_of(unorm(word >> 20 & 1023, 10)), bits_of(unorm(word >> 30, 2))};
}

float from_srgb(float value) {
  return value <= 0.04045F ? value / 12.92F : std::pow((value + 0.055F) / 1.055F, 2.4F);
}

uint32_t scaled(float value, float least, unsigned bits) {
  const float within = std::isnan(value) ? 0 : std::clamp(value, least, 1.F);
  return static_cast<uint32_t>(std::lrint(within * static_cast<float>((1U << bits) - 1)));
}

// A store goes through fixed point, with four more bits. Two bits of alpha have steps of their own.
uint32_t scaled_for_store(float value, float least, unsigned bits) {
  const float within = std::isnan(value) ? 0 : std::clamp(value, least, 1.F);
  if (bits == 2)
    return (within >= 3.F / 16 ? 1 : 0) + (within > 0.5F ? 1 : 0) + (within >= 13.F / 16 ? 1 : 0);
  const auto fixed = static_cast<uint32_t>(std::ldexp(std::abs(within), static_cast<int>(bits) + 4));
  const uint32_t size = (fixed - (fixed >> bits) + 7) >> 4;
  return within < 0 ? -size : size;
}

// A NaN keeps its sign and the start of its payload.
uint32_t half_for_store(uint32_t bits) {
  if (!std::isnan(std::bit_cast<float>(bits)))
    return formats::f16.encode(std::bit_cast<float>(bits), Rounding::toward_zero);
  return (bits >> 16 & 0x8000) | 0x7c00 | std::max(bits >> 13 & 0x3ff, 1U);
}

bool is_among(CUarray_format format, std::initializer_list<CUarray_format> formats) {
  return std::ranges::count(formats, format) != 0;
}

}  // namespace

TexelReader::TexelReader(const Texture& texture) : texture_{texture} {
  const CUarray_format format = texture.format;
  channel_bytes_ = element_size(format, texture.channels) / texture.channels;
  const bool as_integer = (texture.sampling.flags & CU_TRSF_READ_AS_INTEGER) != 0 || channel_bytes_ == 4;
  if (is_block_compressed(format)) {
    encoding_ = Encoding::block;
  } else if (format == CU_AD_FORMAT_UNORM_INT_101010_2) {
    encoding_ = Encoding::packed;
  } else if (format <= CU_AD_FORMAT_UNSIGNED_INT32) {
    encoding_ = as_integer ? Encoding::uint : Encoding::unorm;
  } else if (format <= CU_AD_FORMAT_SIGNED_INT32) {
    encoding_ = as_integer ? Encoding::sint : Encoding::snorm;
  } else if (format >= CU_AD_FORMAT_UNORM_INT8X1) {
    encoding_ = format >= CU_AD_FORMAT_SNORM_INT8X1 ? Encoding::snorm : Encoding::unorm;
  }
  is_verbatim_ = encoding_ != Encoding::block && channel_bytes_ == sizeof(uint32_t);
  const bool may_be_srgb =
      encoding_ == Encoding::block || (encoding_ == Encoding::unorm && channel_bytes_ == 1);
  is_srgb_ = (may_be_srgb && (texture.sampling.flags & CU_TRSF_SRGB) != 0) ||
             is_among(format, {CU_AD_FORMAT_BC1_UNORM_SRGB, CU_AD_FORMAT_BC2_UNORM_SRGB,
                               CU_AD_FORMAT_BC3_UNORM_SRGB, CU_AD_FORMAT_BC7_UNORM_SRGB});
}

uint32_t TexelReader::convert(const std::byte* channel) const {
  const uint32_t bits = load_unsigned(channel, channel_bytes_);
  switch (encoding_) {
    case Encoding::sint: return load_signed(channel, channel_bytes_);
    case Encoding::unorm: return bits_of(unorm(bits, 8 * channel_bytes_));
    case Encoding::snorm: return bits_of(snorm(load_signed(channel, channel_bytes_), 8 * channel_bytes_));
    case Encoding::floating: return channel_bytes_ == 2 ? bits_of(widened_half(bits)) : bits;
    default: return bits;
  }
}

Texel TexelReader::read_converted(const TexelGrid& level, size_t x, size_t y, size_t z) const {
  Texel texel{};
  if (encoding_ == Encoding::block) {
    texel = std::bit_cast<Texel>(decode_block(texture_.format, level.at(x / 4, y / 4, z), y % 4 * 4 + x % 4));
  } else if (encoding_ == Encoding::packed) {
    texel = unpack_101010_2(load<uint32_t>(level.at(x, y, z)));
  } else {
    const std::byte* bytes = level.at(x, y, z);
    for (size_t channel = 0; channel < texture_.channels; ++channel) {
      texel[channel] = convert(bytes + channel * channel_bytes_);
    }
  }
  for (unsigned channel = 0; is_srgb_ && channel < 3; ++channel) {
    texel[channel] = bits_of(from_srgb(std::bit_cast<float>(texel[channel])));
  }
  return texel;
}

// The GPU stores the colour as it would a texel. An integer channel gets the float's low bits.
uint32_t TexelReader::stored(float value) const {
  switch (encoding_) {
    case Encoding::unorm: return scaled(value, 0, 8 * channel_bytes_);
    case Encoding::snorm: return scaled(value, -1, 8 * channel_bytes_ - 1);
    case Encoding::floating:
      return channel_bytes_ == 2 ? formats::f16.encode(value, Rounding::toward_zero) : bits_of(value);
    default: return bits_of(value);
  }
}

Texel TexelReader::border() const {
  Texel texel{};
  for (unsigned channel = 0; channel < texture_.channels; ++channel) {
    const uint32_t bits = stored(texture_.sampling.borderColor[channel]);
    const bool has_channels = encoding_ != Encoding::block && encoding_ != Encoding::packed;
    texel[channel] = has_channels ? convert(reinterpret_cast<const std::byte*>(&bits)) : bits;
  }
  return texel;
}

void write_texel(const Texel& texel, CUarray_format format, unsigned channels, std::byte* bytes) {
  const auto colour = std::bit_cast<Colour>(texel);
  if (format == CU_AD_FORMAT_UNORM_INT_101010_2) {
    const uint32_t word = scaled_for_store(colour[0], 0, 10) | scaled_for_store(colour[1], 0, 10) << 10 |
                          scaled_for_store(colour[2], 0, 10) << 20 | scaled_for_store(colour[3], 0, 2) << 30;
    return static_cast<void>(std::memcpy(bytes, &word, sizeof word));
  }
  const size_t size = element_size(format, channels) / channels;
  const auto bits = static_cast<unsigned>(8 * size);
  for (unsigned channel = 0; channel < channels && size <= sizeof(uint32_t); ++channel) {
    uint32_t word = texel[channel];
    if (size == sizeof word) {
    } else if (format <= CU_AD_FORMAT_UNSIGNED_INT32) {
      word = std::min(word, (1U << bits) - 1);
    } else if (format <= CU_AD_FORMAT_SIGNED_INT32) {
      word = std::clamp(static_cast<int32_t>(word), -(1 << (bits - 1)), (1 << (bits - 1)) - 1);
    } else if (format == CU_AD_FORMAT_HALF) {
      word = half_for_store(word);
    } else {
      word = format >= CU_AD_FORMAT_SNORM_INT8X1 ? scaled_for_store(colour[channel], -1, bits - 1)
                                                 : scaled_for_store(colour[channel], 0, bits);
    }
    std::memcpy(bytes + channel * size, &word, size);
  }
}

}  // namespace opencudart::cpu
