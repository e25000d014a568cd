// The short way for most fetches: a whole warp's at once, where no texel needs an address mode.
#pragma once

#include "cpu_driver/interpreter/lanes.hpp"
#include "cpu_driver/interpreter/texture/texels.hpp"

namespace opencudart::cpu {

// Gives what Sampler::sample would for a plane, to those of `lanes` whose footprints lie inside a texture of
// one level. Returns those lanes.
Mask sample_interior(const Texture& texture, const float* xs, const float* ys, Mask lanes,
                     Lanes<Texel>& texels);

}  // namespace opencudart::cpu
