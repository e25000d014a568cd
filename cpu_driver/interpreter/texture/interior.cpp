// Places all 32 lanes in vectors, then reads their texels one by one.
#include "cpu_driver/interpreter/texture/interior.hpp"

#include "base/arch/vectorised.hpp"
#include "cpu_driver/interpreter/texture/blend.hpp"

namespace opencudart::cpu {
namespace {

// Fills `steps` along one axis, and returns the lanes that are inside along it.
Mask place(const float* coordinates, size_t size, bool is_normalized, bool blends, Lanes<int32_t>& steps) {
  const auto texels = static_cast<double>(size);
  const double scale = is_normalized ? texels : 1;
  const double limit = (blends ? texels - 1 : texels) * weight_steps;
  Mask inside = 0;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const double exact = in_steps(coordinates[lane] * scale, blends);
    const bool fits = exact >= 0 && exact < limit;
    steps[lane] = static_cast<int32_t>(fits ? exact : 0);
    inside |= fits ? lane_bits<>[lane] : 0;
  }
  return inside;
}

Mask sample_lanes(const Texture& texture, const float* xs, const float* ys, Mask lanes,
                  Lanes<Texel>& texels) {
  const TexelReader reader{texture};
  const TexelGrid grid = texture.levels[0];
  const bool is_normalized = (texture.sampling.flags & CU_TRSF_NORMALIZED_COORDINATES) != 0;
  const bool blends = texture.sampling.filterMode == CU_TR_FILTER_MODE_LINEAR && !reader.gives_integers();
  Lanes<int32_t> x_steps;
  Lanes<int32_t> y_steps;
  lanes &= place(xs, grid.width * reader.block_side(), is_normalized, blends, x_steps);
  lanes &= place(ys, grid.height * reader.block_side(), is_normalized, blends, y_steps);

  for (const unsigned lane : LanesOf{lanes}) {
    const int32_t x = x_steps[lane] >> weight_bits;
    const int32_t y = y_steps[lane] >> weight_bits;
    if (!blends) {
      texels[lane] = reader.read(grid, x, y, 0);
      continue;
    }
    const auto weights =
        corner_weights(weight_steps, {x_steps[lane] % weight_steps, y_steps[lane] % weight_steps});
    Blend blend;
    for (int corner = 0; corner < 4; ++corner) {
      if (weights[corner] != 0)
        blend.add(reader.read(grid, x + corner % 2, y + corner / 2, 0), weights[corner]);
    }
    texels[lane] = blend.result();
  }
  return lanes;
}

}  // namespace

Mask sample_interior(const Texture& texture, const float* xs, const float* ys, Mask lanes,
                     Lanes<Texel>& texels) {
  // Only linear memory can be so long that its steps overflow.
  if (texture.resource == CU_RESOURCE_TYPE_LINEAR || texture.levels.size() != 1) return 0;
  static const auto sample = arch::vectorised<sample_lanes>();
  return sample(texture, xs, ys, lanes, texels);
}

}  // namespace opencudart::cpu
