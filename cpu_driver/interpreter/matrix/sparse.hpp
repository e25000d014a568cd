// Where the elements of a sparse factor belong. Of each four units in a row it keeps two, and four bits of
// metadata say which. A unit is a byte of the narrow types, and two bytes of the rest.
#pragma once

#include "cpu_driver/interpreter/matrix/fragment.hpp"

namespace opencudart::cpu {

// For each element that is kept, by rows.
using KeptColumns = std::array<uint8_t, 1024>;

// `kept` is the fragment of what is kept. The selector chooses among the four lanes that hold a row.
inline void find_kept_columns(const Fragment& kept, const Word* metadata, unsigned selector,
                              KeptColumns& columns) {
  const unsigned bits = kept.bits();
  const unsigned unit_bits = bits <= 8 ? 8 : 16;
  const unsigned lanes = kept.k * bits / unit_bits / 8;
  for (unsigned row = 0; row < kept.m; ++row) {
    const Word* words = &metadata[4 * (row % 8) + selector * lanes % 4];
    for (unsigned index = 0; index < kept.k; ++index) {
      const unsigned unit = index * bits / unit_bits;
      const Word choices = unit_bits == 8 ? words[row / 8 + unit / 16 * 2] >> unit % 16 * 2
                                          : words[unit / 8] >> (row / 8 * 16 + unit % 8 * 2);
      columns[row * kept.k + index] =
          ((unit / 2 * 4 + choices % 4) * unit_bits + index * bits % unit_bits) / bits;
    }
  }
}

}  // namespace opencudart::cpu
