// Decodes the operand that names a texture or surface object and a place in it.
#include "cpu_driver/interpreter/texture/object_operand.hpp"

namespace opencudart::cpu {

Geometry geometry_of(const Decoder& decoder) {
  constexpr std::array<Geometry, 7> geometries{
      {{1}, {2}, {3}, {1, true}, {2, true}, {3, false, true}, {3, true, true}}};
  return geometries[decoder.which({"1d", "2d", "3d", "a1d", "a2d", "cube", "acube"})];
}

Value object_handle(Decoder& decoder, const Operand& operand) {
  if (operand.kind != Operand::Kind::address || operand.parts.empty())
    decoder.reject("the object must be in brackets");
  return decoder.source(operand.parts[0], Width::wide);
}

Values object_sources(Decoder& decoder, const Operand& operand, Geometry geometry) {
  Values sources{object_handle(decoder, operand)};
  if (operand.parts.size() != 2) decoder.reject("the brackets must hold an object and its coordinates");
  const Operand& list = operand.parts[1];
  const std::span vector = decoder.elements(list, std::max<size_t>(list.parts.size(), 1));
  sources.push_back(geometry.layered ? decoder.source(vector[0], Width::word)
                                     : decoder.literal(0, Width::word));
  append_vector(decoder, vector.subspan(geometry.layered ? 1 : 0), geometry.dimensions, sources);
  return sources;
}

void append_vector(Decoder& decoder, std::span<const Operand> vector, unsigned dimensions, Values& sources) {
  if (vector.size() < dimensions)
    decoder.reject(fmt::format("an operand must have {} coordinates", dimensions));
  for (unsigned axis = 0; axis < 3; ++axis) {
    sources.push_back(axis < dimensions ? decoder.source(vector[axis], Width::word)
                                        : decoder.literal(0, Width::word));
  }
}

}  // namespace opencudart::cpu
