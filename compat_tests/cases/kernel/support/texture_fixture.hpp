// Textures of known content, the coordinates to sample them at, and the instructions that do it.
#pragma once

#include <string>
#include <vector>

#include "compat_tests/cases/kernel/support/probe.hpp"

namespace corpus {

// Where a row holds each operand of a texture instruction.
enum RowWord {
  x_word = 0,
  layer_word = 3,
  level_word = 4,
  x_slope_word = 5,
  y_slope_word = 8,
  offset_word = 11
};

struct TextureGeometry {
  std::string name;
  unsigned dimensions;  // Coordinates, not counting the layer.
  std::string coordinates;
  Shape shape;      // Sizes that are not powers of two, except for cube maps.
  Shape mipmapped;  // Powers of two, for three levels.

  [[nodiscard]] bool cube() const { return name.ends_with("cube"); }
};

const std::vector<TextureGeometry>& texture_geometries();
const TextureGeometry& texture_geometry(std::string_view name);

// Adds the tex or tld4 forms that a pattern expands to. A note " with an offset" or " with residency" adds
// that operand.
void add_texture_forms(Probe::Forms& forms, std::string_view pattern);

// Texels of four floats, each a whole number below 256, so that blends with short weights are exact.
std::vector<std::uint8_t> whole_texels(const Shape& shape, Random& random);

CUDA_RESOURCE_DESC array_resource(CUarray array);
CUDA_TEXTURE_DESC sampling(CUaddress_mode address, CUfilter_mode filter, unsigned flags = 0);
CUtexObject make_texture(const CUDA_RESOURCE_DESC& resource, const CUDA_TEXTURE_DESC& description,
                         const CUDA_RESOURCE_VIEW_DESC* view = nullptr);

// Where to sample, in texels of the first level: `phase` plus multiples of `step`, in the texture and around
// it.
struct Lattice {
  float step;
  float phase;
  bool normalized;
};

std::vector<Row> lattice_rows(const TextureGeometry& geometry, const Shape& shape, Lattice lattice,
                              Random& random);

std::uint32_t word_of(float value);
float float_of(Bits word);

}  // namespace corpus
