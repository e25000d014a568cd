// How a lane's words become results. A distribution is called with a lane, and gives one result or a pair.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "cpu_libraries/rand/engines.hpp"

namespace opencudart::libraries::rand {

// In (0, 1].
template <typename Real, typename Engine>
Real next_uniform(Engine& lane) {
  if constexpr (std::is_same_v<Engine, Mrg32k3a>) {
    return static_cast<Real>(lane.next_residue() * (1.0 / Mrg32k3a::first.modulus));
  } else if constexpr (std::is_same_v<Real, float>) {
    return static_cast<float>(lane.next()) * 0x1p-32F + 0x1p-33F;
  } else {
    const uint64_t first = lane.next();
    return static_cast<double>(first ^ uint64_t{lane.next()} << 21) * 0x1p-53 + 0x1p-54;
  }
}

// The transform of Box and Muller, of uniforms of the type Real.
template <typename Real, typename Engine>
std::array<double, 2> next_normals(Engine& lane) {
  const double radius = std::sqrt(-2 * std::log(double{next_uniform<Real>(lane)}));
  const double angle = 2 * std::numbers::pi * next_uniform<Real>(lane);
  return {radius * std::sin(angle), radius * std::cos(angle)};
}

struct Bits {
  std::array<unsigned, 1> operator()(auto& lane) const { return {lane.next()}; }
};

template <typename Real>
struct Uniform {
  std::array<Real, 1> operator()(auto& lane) const { return {next_uniform<Real>(lane)}; }
};

template <typename Real, bool is_logarithm = false>
struct Normal {
  Real mean;
  Real deviation;

  std::array<Real, 2> operator()(auto& lane) const {
    const auto [first, second] = next_normals<Real>(lane);
    return {scaled(first), scaled(second)};
  }

  [[nodiscard]] Real scaled(double standard) const {
    const double value = mean + deviation * standard;
    return static_cast<Real>(is_logarithm ? std::exp(value) : value);
  }
};

template <typename Real>
using LogNormal = Normal<Real, true>;

// From this mean on, cuRAND rounds a normal in place of sampling Poisson's distribution.
inline constexpr double least_large_lambda = 2000;

// By inversion. It takes one word a result, as NVIDIA's other method does, so later calls still agree.
class SmallPoisson {
 public:
  explicit SmallPoisson(double lambda)
      : cumulative_(static_cast<size_t>(lambda + 10 * std::sqrt(lambda)) + 20) {
    double logarithm = -lambda;  // The probability itself would underflow.
    double sum = 0;
    for (size_t k = 0; k < cumulative_.size(); ++k) {
      cumulative_[k] = sum += std::exp(logarithm);
      logarithm += std::log(lambda / static_cast<double>(k + 1));
    }
  }

  std::array<unsigned, 1> operator()(auto& lane) const {
    const auto found = std::ranges::lower_bound(cumulative_, (lane.next() + 0.5) * 0x1p-32);
    return {static_cast<unsigned>(found - cumulative_.begin())};
  }

 private:
  std::vector<double> cumulative_;
};

struct LargePoisson {
  double lambda;

  std::array<unsigned, 2> operator()(Philox& lane) const {
    const auto [first, second] = next_normals<float>(lane);
    return {rounded(first), rounded(second)};
  }

  std::array<unsigned, 1> operator()(auto& lane) const {
    if (const SpareNormal spare = std::exchange(lane.spare, {})) return {rounded(*spare)};
    const auto [first, second] = next_normals<float>(lane);
    lane.spare = static_cast<float>(second);
    return {rounded(first)};
  }

  [[nodiscard]] unsigned rounded(double standard) const {
    return std::lround(lambda + std::sqrt(lambda) * standard);
  }
};

}  // namespace opencudart::libraries::rand
