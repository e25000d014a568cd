#include "cpu_driver/interpreter/matrix/tensor_box.hpp"

#include <algorithm>

namespace opencudart::cpu {
namespace {

BoxRow row_at(const TensorMap& map, const Coordinates& place, const Coordinates& shift) {
  const int64_t first = std::max<int64_t>(place[0], 0);
  const int64_t end = std::min(place[0] + map.box[0], int64_t{map.last_indices[0]} + 1);
  if (first >= end) return {};
  Address address = map.address + first * map.element_size();
  for (unsigned axis = 1; axis <= map.last_axis; ++axis) {
    const int64_t index = place[axis] + shift[axis];
    if (index < 0 || index > map.last_indices[axis]) return {};
    address += index * map.strides[axis - 1];
  }
  return {address, static_cast<unsigned>(first - place[0]) * map.element_size(),
          static_cast<unsigned>(end - first) * map.element_size()};
}

// A tile's rows go through its box. Pixels go through each image between its corners, and on to the next
// image.
void advance(const TensorMap& map, const Coordinates& start, Coordinates& place) {
  const bool is_tile = map.is_im2col == 0;
  for (unsigned axis = 1; axis <= map.last_axis; ++axis) {
    place[axis] += map.steps[axis];
    if (axis == map.last_axis) return;
    const int64_t last = is_tile ? start[axis] + map.box[axis] - 1
                                 : int64_t{map.last_indices[axis]} + map.upper_corner[axis - 1];
    if (place[axis] <= last) return;
    place[axis] = is_tile ? start[axis] : map.lower_corner[axis - 1];
  }
}

}  // namespace

uint64_t row_count(const TensorMap& map) {
  if (map.is_im2col != 0) return map.box[1];
  uint64_t count = 1;
  for (unsigned axis = 1; axis <= map.last_axis; ++axis)
    count *= (map.box[axis] + map.steps[axis] - 1) / map.steps[axis];
  return count;
}

std::vector<BoxRow> rows_of_box(const TensorMap& map, const Coordinates& start, const Coordinates& shift) {
  std::vector<BoxRow> rows(row_count(map));
  Coordinates place = start;
  for (BoxRow& row : rows) {
    row = row_at(map, place, shift);
    advance(map, start, place);
  }
  return rows;
}

}  // namespace opencudart::cpu
