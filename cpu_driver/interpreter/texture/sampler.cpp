// Follows the programming guide's appendix on texture fetching, where weights have eight bits of fraction.
#include "cpu_driver/interpreter/texture/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace opencudart::cpu {
namespace {

constexpr unsigned cube_faces = 6;
constexpr size_t most_texels = size_t{1} << 30;  // Only linear memory of compressed blocks can have more.

// A texture is cut off at the end of its allocation, which may leave nothing.
bool is_empty(const Texture& texture) { return texture.levels[0].width == 0; }

// Brings a coordinate, in texels, near enough to the texture to be counted in integers.
double reduced(double texels, int32_t size, CUaddress_mode mode) {
  constexpr double margin = 32;  // More than an offset and a filter can reach.
  if (std::isnan(texels)) return 0;
  if (texels >= -margin && texels <= size + margin) return texels;
  const bool repeats = mode == CU_TR_ADDRESS_MODE_WRAP || mode == CU_TR_ADDRESS_MODE_MIRROR;
  if (!repeats) return std::clamp(texels, -margin, size + margin);
  return std::isinf(texels) ? 0 : std::fmod(texels, 2.0 * size);
}

// The texel that stands for an index, or nothing for the border.
std::optional<int32_t> addressed(int32_t index, int32_t size, CUaddress_mode mode) {
  if (index >= 0 && index < size) return index;
  const auto modulo = [&](int32_t period) { return (index % period + period) % period; };
  switch (mode) {
    case CU_TR_ADDRESS_MODE_WRAP: return modulo(size);
    case CU_TR_ADDRESS_MODE_MIRROR: return std::min(modulo(2 * size), 2 * size - 1 - modulo(2 * size));
    case CU_TR_ADDRESS_MODE_BORDER: return std::nullopt;
    default: return std::clamp(index, 0, size - 1);
  }
}

}  // namespace

Indices Sampler::size_of(size_t level) const {
  const TexelGrid& grid = texture_.levels[level];
  const bool has_slices = (texture_.array_flags & (CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_CUBEMAP)) == 0;
  return {static_cast<int32_t>(std::min(grid.width * texels_.block_side(), most_texels)),
          static_cast<int32_t>(grid.height * texels_.block_side()),
          static_cast<int32_t>(has_slices ? grid.depth : 1)};
}

bool Sampler::is_normalized() const {
  return geometry_.cube || (texture_.sampling.flags & CU_TRSF_NORMALIZED_COORDINATES) != 0;
}

bool Sampler::is_seamless() const {
  return geometry_.cube && (texture_.sampling.flags & CU_TRSF_SEAMLESS_CUBEMAP) != 0;
}

CUaddress_mode Sampler::address_mode(unsigned axis) const {
  const CUaddress_mode mode = texture_.sampling.addressMode[axis];
  return is_normalized() || mode == CU_TR_ADDRESS_MODE_BORDER ? mode : CU_TR_ADDRESS_MODE_CLAMP;
}

Sampler::Footprint Sampler::footprint(const Lookup& lookup, size_t level, bool blends) const {
  const TexelGrid& grid = texture_.levels[level];
  // To the GPU a line with no layers is a plane of one row, sampled at y = 0, so a border above it shows in a
  // blend.
  const unsigned dimensions = geometry_.dimensions == 1 && !geometry_.layered ? 2 : geometry_.dimensions;
  Footprint found{.grid = &grid, .size = size_of(level), .dimensions = dimensions};
  Vector coordinates = lookup.coordinates;
  size_t layers = grid.depth;
  if (geometry_.cube) {
    const FacePoint point = point_on_cube(coordinates);
    coordinates = {point.s, point.t};
    found.face = point.face;
    found.dimensions = 2;
    layers = std::max<size_t>(layers / cube_faces, 1);
  }
  found.layer = std::min<size_t>(lookup.layer, layers - 1);

  for (unsigned axis = 0; axis < found.dimensions; ++axis) {
    const int32_t size = found.size[axis];
    const double texels =
        reduced(double{coordinates[axis]} * (is_normalized() ? size : 1), size, address_mode(axis));
    const auto steps = static_cast<int64_t>(in_steps(texels, blends));
    const int32_t first = found.first[axis] =
        static_cast<int32_t>(steps >> weight_bits) + lookup.offset[axis];
    const bool is_clamped =
        address_mode(axis) == CU_TR_ADDRESS_MODE_CLAMP && !is_seamless() && (first < 0 || first >= size - 1);
    found.fractions[axis] = blends && !is_clamped ? static_cast<int32_t>(steps & (weight_steps - 1)) : 0;
  }
  return found;
}

// Bit i of `corner` steps to the next texel along axis i.
Texel Sampler::texel_at(const Footprint& footprint, unsigned corner) const {
  const Indices& size = footprint.size;
  Indices indices = footprint.first;
  unsigned face = footprint.face;
  for (unsigned axis = 0; axis < footprint.dimensions; ++axis)
    indices[axis] += static_cast<int32_t>(corner >> axis & 1);

  if (is_seamless()) {
    const auto side = static_cast<float>(size[0]);
    const auto centre = [&](unsigned axis) { return (static_cast<float>(indices[axis]) + 0.5F) / side; };
    const FacePoint point = point_on_cube(direction_of({face, centre(0), centre(1)}));
    face = point.face;
    indices = {std::min(static_cast<int32_t>(point.s * side), size[0] - 1),
               std::min(static_cast<int32_t>(point.t * side), size[0] - 1)};
  }
  for (unsigned axis = 0; axis < footprint.dimensions; ++axis) {
    const std::optional<int32_t> index = addressed(indices[axis], size[axis], address_mode(axis));
    if (!index) return texels_.border();
    indices[axis] = *index;
  }
  const size_t slice = geometry_.cube ? footprint.layer * cube_faces + face : footprint.layer + indices[2];
  return texels_.read(*footprint.grid, indices[0], indices[1], std::min(slice, footprint.grid->depth - 1));
}

bool Sampler::filters(CUfilter_mode mode) const {
  return mode == CU_TR_FILTER_MODE_LINEAR && !texels_.gives_integers();
}

void Sampler::blend_level(const Lookup& lookup, size_t level, int weight, Blend& blend) const {
  const Footprint found = footprint(lookup, level, filters(texture_.sampling.filterMode));
  const std::array<int, 8> weights = corner_weights(weight, found.fractions);
  for (unsigned corner = 0; corner < 1U << found.dimensions; ++corner) {
    if (weights[corner] != 0) blend.add(texel_at(found, corner), weights[corner]);
  }
}

// In steps of a weight.
int Sampler::allowed_level(std::optional<float> wanted) const {
  if (texture_.levels.size() == 1) return 0;
  const CUDA_TEXTURE_DESC& sampling = texture_.sampling;
  float level = wanted ? *wanted + sampling.mipmapLevelBias : 0;
  // fmax and fmin also rid the level of a NaN.
  level = std::fmin(std::fmax(level, sampling.minMipmapLevelClamp), sampling.maxMipmapLevelClamp);
  level = std::fmin(std::fmax(level, 0.F), static_cast<float>(texture_.levels.size() - 1));
  return static_cast<int>((filters(sampling.mipmapFilterMode) ? level : std::round(level)) * weight_steps);
}

Texel Sampler::sample(const Lookup& lookup, std::optional<float> wanted_level) const {
  if (texture_.resource == CU_RESOURCE_TYPE_LINEAR) {
    const double index = std::floor(reduced(lookup.coordinates[0], size_of(0)[0], CU_TR_ADDRESS_MODE_BORDER));
    return fetch({static_cast<int32_t>(index)}, 0, 0);
  }
  if (is_empty(texture_)) return {};
  const auto [level, coarser_weight] = std::div(allowed_level(wanted_level), weight_steps);
  if (coarser_weight == 0 && !filters(texture_.sampling.filterMode))
    return texel_at(footprint(lookup, level, false), 0);
  Blend blend;
  blend_level(lookup, level, weight_steps - coarser_weight, blend);
  if (coarser_weight != 0) blend_level(lookup, level + 1, coarser_weight, blend);
  return blend.result();
}

Texel Sampler::gather(const Lookup& lookup, unsigned channel) const {
  // Linear memory has no address modes, and can be too long for their arithmetic.
  if (texture_.resource == CU_RESOURCE_TYPE_LINEAR || is_empty(texture_)) return {};
  const Footprint found = footprint(lookup, 0, true);
  const auto at = [&](unsigned corner) { return texel_at(found, corner)[channel]; };
  return {at(0b10), at(0b11), at(0b01), at(0b00)};
}

Texel Sampler::fetch(const Indices& indices, uint32_t layer, uint32_t level) const {
  // On the GPU, one index reads only linear memory.
  const bool is_plain_line = geometry_.dimensions == 1 && !geometry_.layered;
  if (is_plain_line && texture_.resource != CU_RESOURCE_TYPE_LINEAR) return {};
  if (level >= texture_.levels.size()) return {};
  const TexelGrid& grid = texture_.levels[level];
  const Indices size = size_of(level);
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (indices[axis] < 0 || indices[axis] >= size[axis]) return {};
  }
  const size_t slice = size_t{(texture_.array_flags & CUDA_ARRAY3D_LAYERED) != 0 ? layer : 0} + indices[2];
  return slice < grid.depth ? texels_.read(grid, indices[0], indices[1], slice) : Texel{};
}

// Like the GPU, it measures the footprint along both slopes and along both of their diagonals.
float Sampler::level_for(const Lookup& lookup, const Vector& x_slope, const Vector& y_slope) const {
  constexpr float diagonal = 0.6875F;  // The GPU's 1 / sqrt(2).
  const Indices size = size_of(0);
  const auto texels = [&](float along_x, float along_y) {
    Vector slope{};
    for (unsigned axis = 0; axis < 3; ++axis) slope[axis] = along_x * x_slope[axis] + along_y * y_slope[axis];
    if (geometry_.cube) slope = slope_on_cube(lookup.coordinates, slope);
    for (unsigned axis = 0; axis < 3; ++axis) slope[axis] *= static_cast<float>(size[axis]);
    return std::hypot(slope[0], slope[1], slope[2]);
  };
  const float longest =
      std::max({texels(1, 0), texels(0, 1), texels(diagonal, diagonal), texels(diagonal, -diagonal)});
  return std::ceil(std::log2(longest) * weight_steps) / weight_steps;
}

}  // namespace opencudart::cpu
