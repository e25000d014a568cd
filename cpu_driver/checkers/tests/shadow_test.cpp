// The checkers' short cuts, against the plain way of doing the same.
#include <doctest/doctest.h>

#include <algorithm>
#include <map>
#include <random>
#include <vector>

#include "cpu_driver/checkers/order/clock.hpp"
#include "cpu_driver/checkers/shadow/cell_run.hpp"

namespace opencudart::cpu::checkers {
namespace {

// A thread is ordered after its own accesses, and after all of time 0.
struct Judge {
  Record own;
  bool has_conflict = false;

  static bool is_present(uint32_t actor) { return actor != 0; }
  [[nodiscard]] bool is_ordered(const Record& old) const {
    return old.time() == 0 || (old.actor == own.actor && old.thread() == own.thread());
  }
  void conflict(const Cell& /*cell*/, const Record& /*old*/) { has_conflict = true; }
};

bool are_equal(const Cell& one, const Cell& other) {
  using Words = std::array<uint32_t, 8>;
  return std::bit_cast<Words>(one) == std::bit_cast<Words>(other);
}

TEST_CASE("clocks hold what maps would, through any joins") {
  std::mt19937_64 random{1};
  std::vector<Clock> clocks(8);
  std::vector<std::map<Clock::Key, Time>> maps(clocks.size());
  std::vector<Clock::Key> keys(40);
  std::ranges::generate(keys, [&] { return random() >> (1 + random() % 63); });
  for (Time step = 0; step < 3000; ++step) {
    const size_t own = random() % clocks.size();
    const size_t other = random() % clocks.size();
    const Clock::Key key = keys[random() % keys.size()];
    const Time time = 1 + step / 50 + random() % 3;
    clocks[own].raise(key, time);
    maps[own][key] = std::max(maps[own][key], time);
    if (step % 3 == 0) {
      clocks[own].join(clocks[other]);
      for (const auto& [its, known] : maps[other]) maps[own][its] = std::max(maps[own][its], known);
    }
    REQUIRE(std::ranges::all_of(keys, [&](Clock::Key it) { return clocks[own].at(it) == maps[own][it]; }));
  }
}

TEST_CASE("a regular run of cells ends as if each lane had gone by itself") {
  constexpr unsigned lanes = 8;
  std::mt19937 random{1};
  const auto below = [&](unsigned end) { return static_cast<uint32_t>(random() % end); };
  const auto any_record = [&](unsigned lane) {
    return Record{below(3), Record::stamp_of(below(2), 32 * below(2) + lane), static_cast<uint16_t>(below(2)),
                  static_cast<uint8_t>(Record::all_bytes | (below(4) == 0 ? Record::writing : 0))};
  };
  int regular = 0;
  for (int turn = 0; turn < 5000; ++turn) {
    const unsigned width = 1U << below(3);
    std::vector<Cell> cells(size_t{lanes} * width);
    for (int slot = 0; slot < Cell::size; ++slot) {
      const Record first = any_record(4 * below(8));
      const unsigned step = below(2);
      for (unsigned index = 0; index < cells.size(); ++index)
        cells[index].set(slot, {first.actor, first.stamp + step * (index / width), first.site, first.flags});
    }
    if (below(4) == 0) cells[below(cells.size())].set(0, any_record(below(32)));
    Judge judge{any_record(lanes * below(4))};
    judge.own.actor = 1;

    std::vector<Cell> expected = cells;
    CellRun run{cells, width};
    if (!run.is_regular(judge.own)) continue;
    ++regular;
    Cell first = cells[0];
    run.fill(first, first.add(judge.own, /*is_weak=*/true, judge));
    for (unsigned index = 0; index < cells.size(); ++index) {
      Judge own{judge.own};
      own.own.stamp += index / width;
      expected[index].add(own.own, /*is_weak=*/true, own);
      REQUIRE(own.has_conflict == judge.has_conflict);
    }
    REQUIRE(std::ranges::equal(cells, expected, are_equal));
  }
  CHECK(regular > 1000);
}

}  // namespace
}  // namespace opencudart::cpu::checkers
