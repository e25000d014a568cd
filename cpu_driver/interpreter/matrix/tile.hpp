// What ldmatrix moves at a time, and wgmma calls a core matrix.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace opencudart::cpu {

// An 8 x 8 matrix of 16-bit elements. In registers it lies just as in memory: lane i holds word i.
using Tile = std::array<std::array<uint16_t, 8>, 8>;

inline Tile transposed_if(bool transposes, Tile tile) {
  for (size_t row = 0; transposes && row < tile.size(); ++row) {
    for (size_t column = 0; column < row; ++column) std::swap(tile[row][column], tile[column][row]);
  }
  return tile;
}

}  // namespace opencudart::cpu
