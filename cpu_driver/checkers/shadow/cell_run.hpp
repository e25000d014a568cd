// Consecutive lanes nearly always find cells that differ only in naming consecutive lanes. What the first
// does to its cell then holds for all, and takes a few vector instructions for each.
#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <span>

#include "cpu_driver/checkers/shadow/cell.hpp"

namespace opencudart::cpu::checkers {

class CellRun {
 public:
  // Each lane has `width` of the cells.
  CellRun(std::span<Cell> cells, unsigned width) : cells_(cells), width_(width) {}

  // Whether each lane stands to its cells as the first does, whose access this is.
  [[nodiscard]] bool is_regular(const Record& access) {
    const unsigned last = cells_.size() / width_ - 1;
    for (int slot = 0; slot < Cell::size; ++slot) {
      const Record first = cells_[0][slot];
      const bool steps = cells_[width_][slot].stamp != first.stamp;
      if (steps ? first.stamp % 32 + last >= 32 : first.distance_to(access) == 0) return false;
      steps_[slot] = steps ? 1 : 0;
    }
    Words difference{};
    for_each(cells_[0], [&](const Cell& cell, Words low, Words high) {
      difference |= (half_of(cell, 0) ^ low) | (half_of(cell, 1) ^ high);
    });
    return (difference[0] | difference[1] | difference[2] | difference[3]) == 0;
  }

  // `first` is the first cell, once the access has gone into that slot.
  void fill(const Cell& first, int slot) {
    steps_[slot] = 1;
    for_each(first,
             [](Cell& cell, Words low, Words high) { cell = std::bit_cast<Cell>(std::array{low, high}); });
  }

 private:
  using Words [[gnu::vector_size(16)]] = uint32_t;

  static Words half_of(const Cell& cell, size_t half) {
    Words words;
    std::memcpy(&words, reinterpret_cast<const std::byte*>(&cell) + half * sizeof words, sizeof words);
    return words;
  }

  // Gives each cell with the halves that it has in a regular run. A cell's stamps follow its three actors.
  template <typename Visit>
  [[gnu::always_inline]] void for_each(const Cell& first, Visit visit) {
    const Words low_step{0, 0, 0, steps_[0]};
    const Words high_step{steps_[1], steps_[2], 0, 0};
    Words low = half_of(first, 0);
    Words high = half_of(first, 1);
    const unsigned width = width_;
    for (Cell *cell = cells_.data(), *end = cell + cells_.size(); cell != end;
         low += low_step, high += high_step) {
      for (unsigned word = 0; word < width; ++word) visit(*cell++, low, high);
    }
  }

  std::span<Cell> cells_;
  unsigned width_;
  std::array<uint32_t, Cell::size> steps_{};
};

}  // namespace opencudart::cpu::checkers
