// The table of a cube map's faces in the programming guide, forwards and backwards.
#include "cpu_driver/interpreter/texture/cube_map.hpp"

#include <cmath>

namespace opencudart::cpu {
namespace {

struct Axis {
  unsigned index;
  float sign;

  [[nodiscard]] float of(const Vector& vector) const { return sign * vector[index]; }
};

struct Face {
  Axis major;
  Axis s;
  Axis t;
};

constexpr std::array<Face, 6> faces{{{{0, 1}, {2, -1}, {1, -1}},
                                     {{0, -1}, {2, 1}, {1, -1}},
                                     {{1, 1}, {0, 1}, {2, 1}},
                                     {{1, -1}, {0, 1}, {2, -1}},
                                     {{2, 1}, {0, 1}, {1, -1}},
                                     {{2, -1}, {0, -1}, {1, -1}}}};

unsigned face_met(const Vector& direction) {
  unsigned major = 0;
  for (unsigned axis = 1; axis < 3; ++axis) {
    if (std::abs(direction[axis]) >= std::abs(direction[major])) major = axis;
  }
  return 2 * major + (direction[major] < 0 ? 1 : 0);
}

}  // namespace

FacePoint point_on_cube(const Vector& direction) {
  const unsigned number = face_met(direction);
  const Face& face = faces[number];
  const auto along = [&](Axis axis) { return (axis.of(direction) / face.major.of(direction) + 1) / 2; };
  return {number, along(face.s), along(face.t)};
}

Vector direction_of(const FacePoint& point) {
  const Face& face = faces[point.face];
  Vector direction{};
  direction[face.major.index] = face.major.sign;
  direction[face.s.index] = face.s.sign * (2 * point.s - 1);
  direction[face.t.index] = face.t.sign * (2 * point.t - 1);
  return direction;
}

Vector slope_on_cube(const Vector& direction, const Vector& slope) {
  const Face& face = faces[face_met(direction)];
  const float major = face.major.of(direction);
  const auto along = [&](Axis axis) {
    return (axis.of(slope) - axis.of(direction) / major * face.major.of(slope)) / (2 * major);
  };
  return {along(face.s), along(face.t), 0};
}

}  // namespace opencudart::cpu
