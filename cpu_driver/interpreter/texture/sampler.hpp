// What a texture unit does: addressing, filtering and the choice of mipmap levels.
#pragma once

#include <optional>

#include "cpu_driver/interpreter/texture/blend.hpp"
#include "cpu_driver/interpreter/texture/cube_map.hpp"
#include "cpu_driver/interpreter/texture/texels.hpp"

namespace opencudart::cpu {

// How an instruction sees its texture. It need not be what the texture is: every read stays inside all the
// same.
struct Geometry {
  uint8_t dimensions = 1;  // Of the coordinates; 3 for a cube map's direction.
  bool layered = false;
  bool cube = false;
};

struct Lookup {
  Vector coordinates{};
  uint32_t layer = 0;
  Indices offset{};  // In texels.
};

class Sampler {
 public:
  Sampler(const Texture& texture, Geometry geometry)
      : texture_{texture}, geometry_{geometry}, texels_{texture} {}

  // At a level of detail, which the texture biases and clamps. With none, at the first level that it allows.
  [[nodiscard]] Texel sample(const Lookup& lookup, std::optional<float> wanted_level) const;
  // One channel of each of the four texels that a bilinear filter would blend.
  [[nodiscard]] Texel gather(const Lookup& lookup, unsigned channel) const;
  // One texel, or zeros if there is no such texel.
  [[nodiscard]] Texel fetch(const Indices& indices, uint32_t layer, uint32_t level) const;

  // The level at which a step along either slope covers one texel at most.
  [[nodiscard]] float level_for(const Lookup& lookup, const Vector& x_slope, const Vector& y_slope) const;

  // In texels, with 1 for a dimension that the level lacks.
  [[nodiscard]] Indices size_of(size_t level) const;

 private:
  // A lookup resolved for one level.
  struct Footprint {
    const TexelGrid* grid;
    Indices size;
    unsigned dimensions;
    size_t layer;
    unsigned face;
    Indices first;      // The texel, or the lowest of those to blend, before addressing.
    Indices fractions;  // The weight of the next texel along each axis, in 256ths.
  };

  [[nodiscard]] Footprint footprint(const Lookup& lookup, size_t level, bool blends) const;
  [[nodiscard]] bool is_normalized() const;
  [[nodiscard]] bool is_seamless() const;
  [[nodiscard]] bool filters(CUfilter_mode mode) const;
  [[nodiscard]] CUaddress_mode address_mode(unsigned axis) const;
  [[nodiscard]] Texel texel_at(const Footprint& footprint, unsigned corner) const;
  [[nodiscard]] int allowed_level(std::optional<float> wanted) const;
  void blend_level(const Lookup& lookup, size_t level, int weight, Blend& blend) const;

  const Texture& texture_;
  Geometry geometry_;
  TexelReader texels_;
};

}  // namespace opencudart::cpu
