// The `[object, {layer, coordinates}]` operand that texture and surface instructions share.
#pragma once

#include <fmt/core.h>

#include <tuple>

#include "cpu_driver/interpreter/block.hpp"
#include "cpu_driver/interpreter/decode/decoder.hpp"
#include "cpu_driver/interpreter/report.hpp"
#include "cpu_driver/interpreter/texture/sampler.hpp"

namespace opencudart::cpu {

// Where such an op has its sources. Those that the instruction lacks are zero.
enum ObjectSource : uint8_t {
  handle_source,
  layer_source,
  coordinate_source,
  first_other_source = coordinate_source + 3
};

[[nodiscard]] Geometry geometry_of(const Decoder& decoder);

// The handle alone, from `[object]`.
[[nodiscard]] Value object_handle(Decoder& decoder, const Operand& operand);

// All the sources before first_other_source.
[[nodiscard]] Values object_sources(Decoder& decoder, const Operand& operand, Geometry geometry);

// Appends three sources: the first `dimensions` of the vector, then zeros.
void append_vector(Decoder& decoder, std::span<const Operand> vector, unsigned dimensions, Values& sources);

// Calls use(object, lanes) for each Texture or Surface that the active lanes name, and faults on a handle
// that names none.
template <typename Object, typename Use>
void for_each_object(const Warp& warp, const Op& op, const Use& use) {
  Worker& worker = warp.block().worker();
  auto& cache = std::get<ObjectCache<Object>&>(std::tie(worker.texture_cache, worker.surface_cache));
  const char* kind = std::is_same_v<Object, Texture> ? "texture" : "surface";
  const Wide* handles = warp.row<Wide>(op.source(handle_source));
  for (Mask waiting = warp.active; waiting != 0;) {
    const Wide handle = handles[first_lane(waiting)];
    Mask lanes = 0;
    for (unsigned lane = 0; lane < warp_size; ++lane)
      lanes |= handles[lane] == handle ? lane_bits<>[lane] : 0;
    lanes &= waiting;
    const Object* object = cache.find(handle);
    if (object == nullptr) {
      raise(warp, first_lane(lanes), CUDA_ERROR_ILLEGAL_ADDRESS, fmt::format("invalid {} object", kind),
            {fmt::format("the handle {:#x} was never created, or has been destroyed", handle)});
    }
    use(*object, lanes);
    waiting &= ~lanes;
  }
}

}  // namespace opencudart::cpu
