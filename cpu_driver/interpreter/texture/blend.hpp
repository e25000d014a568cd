// The arithmetic of the linear filter. Weights are whole 256ths, rounded where the GPU rounds them.
#pragma once

#include <bit>
#include <cmath>

#include "cpu_driver/interpreter/texture/texels.hpp"

namespace opencudart::cpu {

using Indices = std::array<int32_t, 3>;

inline constexpr int weight_bits = 8;
inline constexpr int weight_steps = 1 << weight_bits;

// A coordinate in texels, in 256ths: of the texel that holds it, or for a blend of the texel's centre before
// it.
inline double in_steps(double texels, bool blends) {
  return std::floor(texels * weight_steps + (blends ? 0.5 - weight_steps / 2.0 : 0));
}

// Divides a weight among the corners of a footprint, an axis at a time. Bit i of a corner's number is a step
// along axis i, whose share is fractions[i].
inline std::array<int, 8> corner_weights(int whole, const Indices& fractions) {
  const auto share = [](int weight, int fraction) {
    return (weight * fraction + weight_steps / 2) >> weight_bits;
  };
  const auto slice = [&](int weight) {
    const int right = share(weight, fractions[0]);
    const int first = share(weight - right, weight_steps - fractions[1]);
    const int last = share(right, fractions[1]);
    return std::array{first, right - last, weight - right - first, last};
  };
  const int behind = share(whole, fractions[2]);
  return std::bit_cast<std::array<int, 8>>(std::array{slice(whole - behind), slice(behind)});
}

// A sum of texels whose weights add up to weight_steps. Leave out one of no weight, or its infinity spreads.
class Blend {
 public:
  void add(const Texel& texel, int weight) {
    const auto colour = std::bit_cast<Colour>(texel);
    for (size_t channel = 0; channel < sums_.size(); ++channel)
      sums_[channel] += weight * double{colour[channel]};
  }

  [[nodiscard]] Texel result() const {
    Colour colour{};
    for (size_t channel = 0; channel < sums_.size(); ++channel)
      colour[channel] = static_cast<float>(sums_[channel] / weight_steps);
    return std::bit_cast<Texel>(colour);
  }

 private:
  std::array<double, 4> sums_{};
};

}  // namespace opencudart::cpu
