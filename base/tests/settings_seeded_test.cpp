// Every kind of value on text put together at random, from fixed seeds.
#include <doctest/doctest.h>

#include <array>
#include <random>

#include "base/tests/properties.hpp"

TEST_CASE("any text is refused, or means the same in any case and spacing") {
  constexpr std::array pieces{"0",   "1",  "8",   "64", "9.0", ".",   "e9",  "99999999999", "+",
                              "-",   "!",  "*",   ",",  ":",   ";",   " ",   "\t",          "k",
                              "MiB", "gb", "sm_", "on", "{}",  "nan", "cpu", "cudaMalloc",  "\xc3\xa9"};
  constexpr int rounds = 3000;
  int accepted = 0;
  for (int seed = 1; seed <= rounds; ++seed) {
    std::minstd_rand random(seed * 7919UL);
    std::string text;
    for (auto count = random() % 6; count > 0; --count) text += pieces[random() % pieces.size()];
    CAPTURE(text);
    accepted += opencudart::settings::testing::check_setting(text) > 0 ? 1 : 0;
  }
  CHECK(accepted > rounds / 10);
  CHECK(accepted < rounds - rounds / 10);
}
