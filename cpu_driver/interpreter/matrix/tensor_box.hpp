// Which parts of a tensor a copy covers. In shared memory they are rows, one after another.
#pragma once

#include <span>
#include <vector>

#include "cpu_driver/storage/address_space.hpp"
#include "cpu_driver/storage/tensor_map.hpp"

namespace opencudart::cpu {

// The part of a row that lies within the tensor.
struct BoxRow {
  Address address = 0;
  unsigned offset = 0;
  unsigned size = 0;
};

using Coordinates = std::array<int64_t, TensorMap::most_axes>;

// The map has no mistake. `shift` is added to each pixel of an im2col copy, from the first axis of its image
// on.
[[nodiscard]] std::vector<BoxRow> rows_of_box(const TensorMap& map, const Coordinates& start,
                                              const Coordinates& shift);
// Why a GPU would not start there, or null.
[[nodiscard]] const char* mistake_in_start(const TensorMap& map, const Coordinates& start, bool stores);

}  // namespace opencudart::cpu
