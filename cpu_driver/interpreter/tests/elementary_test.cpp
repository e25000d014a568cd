// The approximate functions against the host's in double precision, over floats of every exponent and sign.
#include "cpu_driver/interpreter/numbers/elementary.hpp"

#include <doctest/doctest.h>

using namespace opencudart::cpu;

namespace {

// How many results are further off than `relative` of their size, and `absolute` more.
unsigned misses(float (*ours)(float), double (*exact)(double), double relative, double absolute,
                float largest = HUGE_VALF) {
  unsigned count = 0;
  for (uint64_t bits = 0; bits <= UINT32_MAX; bits += 4096) {
    const auto x = std::bit_cast<float>(static_cast<uint32_t>(bits));
    if (std::isfinite(x) && std::abs(x) > largest) continue;
    const double wanted = exact(x);
    const float got = ours(x);
    const bool is_same = std::isnan(wanted) ? std::isnan(got) : got == static_cast<float>(wanted);
    count += is_same || std::abs(got - wanted) <= relative * std::abs(wanted) + absolute ? 0 : 1;
  }
  return count;
}

}  // namespace

TEST_CASE("the approximate functions are close, and right at zeros, infinities and NaNs") {
  CHECK(misses(exponential::of, std::exp2, 0x1p-23, 0x1p-149) == 0);
  CHECK(misses(elementary::logarithm, std::log2, 0x1p-23, 0) == 0);
  CHECK(misses(elementary::sine, std::sin, 0x1p-23, 1e-9, 1e6F) == 0);
  CHECK(misses(elementary::cosine, std::cos, 0x1p-23, 1e-9, 1e6F) == 0);
  CHECK(misses(elementary::hyperbolic_tangent, std::tanh, 0x1p-20, 0) == 0);
}
