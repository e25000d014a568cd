// The compiler takes little from a program that has no core to spare.
#include "cpu_driver/jit/budget.hpp"

#include <doctest/doctest.h>

using namespace std::chrono_literals;
using opencudart::cpu::jit::Budget;

TEST_CASE("on busy cores a compilation is paid for in advance, by their time or by savings") {
  Budget budget{2};
  budget.note_wait(20ms, 39ms, false);
  budget.update(2400ms, 0ms);
  CHECK_FALSE(budget.allows(100ms));
  budget.update(2600ms, 0ms);
  CHECK(budget.allows(100ms));
  budget.note_work(100ms, 100ms);
  CHECK_FALSE(budget.allows(100ms));
  budget.update(2600ms, 100ms);
  CHECK(budget.allows(100ms));
}

TEST_CASE("a spare core is free until the compiler has to share it") {
  Budget budget{2};
  budget.note_wait(20ms, 20ms, false);
  REQUIRE(budget.allows(10s));
  budget.note_work(300ms, 299ms);
  REQUIRE(budget.allows(10s));
  budget.note_work(300ms, 200ms);
  budget.note_wait(20ms, 20ms, false);
  CHECK_FALSE(budget.allows(1ms));
  budget.update(5100ms, 0ms);
  CHECK(budget.allows(10s));
}

TEST_CASE("a core that other programs use is not spare") {
  Budget budget{2};
  budget.note_wait(20ms, 10ms, true);
  CHECK_FALSE(budget.allows(1ms));
}
