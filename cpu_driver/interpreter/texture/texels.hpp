// Reads the texels of a texture in any format, as the four words that a fetch returns, and writes them.
#pragma once

#include <array>
#include <cstdint>

#include "cpu_driver/storage/textures.hpp"

namespace opencudart::cpu {

// Red, green, blue and alpha: the bits of four floats, or four integers. A channel that a format lacks is 0.
using Texel = std::array<uint32_t, 4>;
using Colour = std::array<float, 4>;

class TexelReader {
 public:
  explicit TexelReader(const Texture& texture);

  // Whether texels are integers, which cannot be filtered.
  [[nodiscard]] bool gives_integers() const {
    return encoding_ == Encoding::sint || encoding_ == Encoding::uint;
  }
  // How many texels lie along a side of one element.
  [[nodiscard]] unsigned block_side() const { return encoding_ == Encoding::block ? 4 : 1; }

  // The coordinates must lie inside the level.
  [[nodiscard]] Texel read(const TexelGrid& level, size_t x, size_t y, size_t z) const {
    if (!is_verbatim_) return read_converted(level, x, y, z);
    Texel texel{};
    const auto* words = reinterpret_cast<const uint32_t*>(level.at(x, y, z));
    if (texture_.channels == 1) return {words[0]};
    for (unsigned channel = 0; channel < texel.size(); ++channel)
      texel[channel] = channel < texture_.channels ? words[channel] : 0;
    return texel;
  }
  [[nodiscard]] Texel border() const;

 private:
  enum class Encoding : uint8_t { uint, sint, unorm, snorm, floating, packed, block };

  [[nodiscard]] Texel read_converted(const TexelGrid& level, size_t x, size_t y, size_t z) const;
  [[nodiscard]] uint32_t convert(const std::byte* channel) const;
  [[nodiscard]] uint32_t stored(float value) const;

  const Texture& texture_;
  Encoding encoding_ = Encoding::floating;
  unsigned channel_bytes_ = 4;
  bool is_srgb_ = false;
  bool is_verbatim_ = false;  // Channels of 32 bits are returned as they are stored.
};

// Converts four floats, or four integers for a format of integers, to one texel of an array.
void write_texel(const Texel& texel, CUarray_format format, unsigned channels, std::byte* bytes);

}  // namespace opencudart::cpu
