// The instructions with which a kernel changes a tensor map.
#include "cpu_driver/storage/tensor_map.hpp"

#include <cstring>

#include "cpu_driver/interpreter/decode/decoder.hpp"
#include "cpu_driver/interpreter/warp.hpp"

namespace opencudart::cpu {
namespace {

using ptx::Space;
using Kind = ir::Effect::Kind;

enum class Field : uint8_t { address, rank, type, interleave, swizzle, fill, box, size, stride, step };

struct Replacement {
  Field field;
  uint8_t axis;
};

void set_field(TensorMap& map, Replacement replacement, uint64_t value) {
  // PTX has the flushing float two places earlier.
  constexpr std::array<uint8_t, TensorMap::type_count + 1> types{0, 1,  2, 3, 4,  5,  6,
                                                                 7, 10, 8, 9, 11, 12, UINT8_MAX};
  const auto byte = static_cast<uint8_t>(std::min<uint64_t>(value, UINT8_MAX));
  switch (replacement.field) {
    case Field::address: map.address = value; break;
    case Field::rank: map.last_axis = byte; break;
    case Field::type: map.type = types[std::min<size_t>(byte, TensorMap::type_count)]; break;
    case Field::interleave: map.interleave = byte; break;
    case Field::swizzle: map.swizzle = byte; break;
    case Field::fill: map.fill = byte; break;
    case Field::box: map.box[replacement.axis] = std::min<uint64_t>(value, UINT16_MAX); break;
    case Field::size: map.last_indices[replacement.axis] = value - 1; break;
    case Field::stride:
      if (replacement.axis < map.strides.size()) map.strides[replacement.axis] = value;
      break;
    case Field::step: map.steps[replacement.axis] = byte; break;
  }
}

void replace_field(Warp& warp, const Op& op) {
  for (const unsigned lane : LanesOf{warp.active}) {
    std::byte* map = locate_bytes(warp, lane, warp.row<Wide>(op.source(0))[lane], sizeof(TensorMap),
                                  TensorMap::alignment, true);
    set_field(*reinterpret_cast<TensorMap*>(map), op.detail.as<Replacement>(),
              warp.row<Wide>(op.source(1))[lane]);
  }
}

void decode_replacement(Decoder& d) {
  const auto field =
      d.which<Field>({"global_address", "rank", "elemtype", "interleave_layout", "swizzle_mode", "fill_mode",
                      "box_dim", "global_dim", "global_stride", "element_stride"});
  const bool has_axis = field >= Field::box;
  const uint64_t axis = has_axis ? d.immediate(1) : 0;
  if (axis >= TensorMap::most_axes) d.reject("a tensor has at most 5 dimensions");
  d.emit("replace_in_tensor_map", replace_field, {},
         {d.generic_address(d.operand(0), d.space()),
          d.resized(d.source(has_axis ? 2 : 1, width_of(d.type())), Width::wide)},
         Replacement{field, static_cast<uint8_t>(axis)});
}

// The whole warp makes one copy.
void copy_map(Warp& warp, const Op& op) {
  const unsigned lane = first_lane(warp.active);
  const auto at = [&](size_t source, bool writes) {
    return locate_bytes(warp, lane, warp.row<Wide>(op.source(source))[lane], sizeof(CUtensorMap),
                        TensorMap::alignment, writes);
  };
  std::memmove(at(0, true), at(1, false), sizeof(CUtensorMap));
}

void decode_map_copy(Decoder& d) {
  if (d.immediate(2) != sizeof(CUtensorMap)) d.reject("the size must be 128");
  d.emit_for_whole_warp(
       "copy_tensor_map", copy_map, {},
       {d.generic_address(d.operand(0), Space::global), d.generic_address(d.operand(1), Space::shared)})
      .effect.kind = Kind::matrix_access;
}

}  // namespace

void add_tensor_map_forms(FormTable& table) {
  const std::string replace = "tensormap replace tile global|shared::cta? b1024";
  table.add(replace + " global_address|global_stride b64", decode_replacement);
  table.add(
      replace +
          " rank|box_dim|global_dim|element_stride|elemtype|interleave_layout|swizzle_mode|fill_mode b32",
      decode_replacement);
  table.add(
      "tensormap cp_fenceproxy global shared::cta tensormap::generic release ~cta|cluster|gpu|sys sync "
      "aligned",
      decode_map_copy);
}

}  // namespace opencudart::cpu
