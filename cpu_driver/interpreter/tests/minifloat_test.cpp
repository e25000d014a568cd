// Every value of each small format, every point halfway between two, and the host's own conversions to float.
#include "cpu_driver/interpreter/numbers/minifloat.hpp"

#include <doctest/doctest.h>

#include <array>
#include <bit>
#include <cfenv>
#include <cmath>
#include <random>

#include "cpu_driver/interpreter/numbers/plain_halves.hpp"

using namespace opencudart::cpu;
using enum Rounding;

TEST_CASE("the formats have their known extremes") {
  CHECK(formats::f16.decode(1) == 0x1p-24);
  CHECK(formats::f16.decode(0x7bff) == 65504);
  CHECK(formats::f16.decode(0xfc00) == -HUGE_VAL);
  CHECK(formats::bf16.decode(0x3f80) == 1);
  CHECK(formats::e4m3.decode(0x7e) == 448);
  CHECK(std::isnan(formats::e4m3.decode(0x7f)));
  CHECK(formats::e5m2.decode(0x7b) == 57344);
  CHECK(formats::f16.encode(65520) == 0x7c00);
  CHECK(formats::f16.encode(1e9, toward_zero) == 0x7bff);
}

TEST_CASE("values between neighbours go to the one that the rounding names") {
  for (const FloatFormat& format : {formats::f16, formats::bf16, formats::e4m3, formats::e5m2}) {
    unsigned wrong = 0;
    const auto expect = [&](double value, Rounding rounding, uint32_t bits) {
      const Rounding mirrored = rounding == up ? down : rounding == down ? up : rounding;
      wrong +=
          format.encode(value, rounding) != bits || format.encode(-value, mirrored) != (bits | format.sign());
    };
    for (uint32_t low = 0; low < format.largest(); ++low) {
      const double exact = format.decode(low);
      const double tie = (exact + format.decode(low + 1)) / 2;
      for (const Rounding rounding : {nearest_even, toward_zero, down, up, nearest_away})
        expect(exact, rounding, low);
      expect(tie, nearest_even, low + low % 2);
      expect(tie, nearest_away, low + 1);
      expect(std::nextafter(tie, 0), nearest_even, low);
      expect(std::nextafter(tie, HUGE_VAL), nearest_even, low + 1);
      expect(std::nextafter(exact, HUGE_VAL), up, low + 1);
      expect(std::nextafter(format.decode(low + 1), 0), down, low);
      expect(tie, toward_zero, low);
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("rounding to single precision agrees with the host's") {
  std::mt19937_64 random;
  for (const auto& [rounding, mode] : {std::pair{nearest_even, FE_TONEAREST},
                                       {toward_zero, FE_TOWARDZERO},
                                       {down, FE_DOWNWARD},
                                       {up, FE_UPWARD}}) {
    unsigned wrong = 0;
    std::fesetround(mode);
    for (int trial = 0; trial < 100'000; ++trial) {
      const volatile double value =
          std::ldexp(static_cast<int64_t>(random()), static_cast<int>(random() % 320) - 240);
      wrong += formats::f32.encode(value, rounding) != std::bit_cast<uint32_t>(static_cast<float>(value));
    }
    std::fesetround(FE_TONEAREST);
    CHECK(wrong == 0);
  }
}

TEST_CASE("a sum rounded to odd is not rounded twice") {
  const double tie = 1 + 0x1p-11;
  CHECK(formats::f16.encode(sum_rounded_to_odd(tie, 0x1p-80)) == 0x3c01);
  CHECK(formats::f16.encode(sum_rounded_to_odd(tie + 0x1p-10, -0x1p-80)) == 0x3c01);
  CHECK(formats::f16.encode(sum_rounded_to_odd(tie, 0)) == 0x3c00);
}

TEST_CASE_TEMPLATE("the forms without branches round as the general ones do", Half, PlainHalf<false>,
                   PlainHalf<true>) {
  constexpr FloatFormat format = Half::format;
  std::mt19937 random{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  unsigned wrong = 0;
  for (uint32_t trial = 0; trial < 1 << 20; ++trial) {
    const std::array<uint32_t, 3> bits{trial, static_cast<uint32_t>(random()),
                                       trial % 3 == 0 ? 0x8000 : static_cast<uint32_t>(random())};
    const double exact =
        sum_rounded_to_odd(format.decode(bits[0]) * format.decode(bits[1]), format.decode(bits[2]));
    wrong +=
        Half::fused(Half::widen(bits[0]), Half::widen(bits[1]), Half::widen(bits[2])) != format.encode(exact);
    const auto any = std::bit_cast<float>(trial << 12 | (trial % 5 == 0 ? bits[1] % 2 : 0));
    wrong += Half::narrow(any) != format.encode(any);
  }
  CHECK(wrong == 0);
}
