#include "cpu_driver/interpreter/matrix/tensor_box.hpp"

#include <algorithm>

namespace opencudart::cpu {
namespace {

BoxRow row_at(const TensorMap& map, const Coordinates& place, const Coordinates& shift) {
  BoxRow row{map.address, 0, map.row_size()};
  if (map.interleave == 0) {
    const int64_t first = std::max<int64_t>(place[0], 0);
    const int64_t end = std::min(place[0] + map.box[0], int64_t{map.last_indices[0]} + 1);
    if (first >= end) return {};
    row = {map.address + first * map.element_size(),
           static_cast<unsigned>(first - place[0]) * map.element_size(),
           static_cast<unsigned>(end - first) * map.element_size()};
  }
  for (unsigned axis = map.first_image_axis(); axis <= map.last_axis; ++axis) {
    const int64_t index = place[axis] + shift[axis - map.first_image_axis()];
    if (index < 0 || index > map.last_indices[axis]) return {};
    row.address += index * (axis == 0 ? map.row_size() : map.strides[axis - 1]);
  }
  return row;
}

// The first and the last pixel along an axis of the image.
std::pair<int64_t, int64_t> corners_of(const TensorMap& map, unsigned axis) {
  const unsigned corner = axis - map.first_image_axis();
  return {map.lower_corner[corner], int64_t{map.last_indices[axis]} + map.upper_corner[corner]};
}

// A tile's rows go through its box. Pixels go through each image between its corners, and on to the next
// image.
void advance(const TensorMap& map, const Coordinates& start, Coordinates& place) {
  for (unsigned axis = 0; axis <= map.last_axis; ++axis) {
    if (!map.steps_along(axis)) continue;
    place[axis] += map.steps[axis];
    if (axis == map.last_axis) return;
    const auto [first, last] =
        map.is_im2col != 0 ? corners_of(map, axis) : std::pair{start[axis], start[axis] + map.box[axis] - 1};
    if (place[axis] <= last) return;
    place[axis] = first;
  }
}

}  // namespace

const char* mistake_in_start(const TensorMap& map, const Coordinates& start, bool stores) {
  if (map.interleave == 0 && start[0] * map.element_size() % 16 != 0)
    return "its first element does not lie at a multiple of 16 bytes";
  if (stores && std::ranges::min(start) < 0) return "a store has a negative coordinate";
  for (unsigned axis = 0; map.is_im2col != 0 && axis < map.last_axis; ++axis) {
    if (!map.steps_along(axis)) continue;
    const auto [first, last] = corners_of(map, axis);
    if (start[axis] < first || start[axis] > last) return "its first pixel lies outside the map's corners";
    if (stores && (first < 0 || last > map.last_indices[axis]))
      return "a store's corners lie outside the tensor";
  }
  return nullptr;
}

std::vector<BoxRow> rows_of_box(const TensorMap& map, const Coordinates& start, const Coordinates& shift) {
  std::vector<BoxRow> rows(map.row_count());
  Coordinates place = start;
  for (BoxRow& row : rows) {
    row = row_at(map, place, shift);
    advance(map, start, place);
  }
  return rows;
}

}  // namespace opencudart::cpu
