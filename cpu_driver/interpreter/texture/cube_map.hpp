// The geometry of a cube map: which face a direction meets, and what lies beyond a face's edge.
#pragma once

#include <array>

namespace opencudart::cpu {

using Vector = std::array<float, 3>;

// Faces are numbered +x, -x, +y, -y, +z, -z. On each, s and t run from 0 to 1.
struct FacePoint {
  unsigned face;
  float s;
  float t;
};

[[nodiscard]] FacePoint point_on_cube(const Vector& direction);

// The direction of a point in the plane of its face; s and t may lie beyond the face.
[[nodiscard]] Vector direction_of(const FacePoint& point);

// How fast s and t change when `direction` changes by `slope`.
[[nodiscard]] Vector slope_on_cube(const Vector& direction, const Vector& slope);

}  // namespace opencudart::cpu
