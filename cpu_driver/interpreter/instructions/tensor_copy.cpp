// Copies between shared memory and the tensor that a map describes, and the instructions that change a map.
// Like the other asynchronous copies, each is done at once.
#include <fmt/core.h>

#include "cpu_driver/interpreter/instructions/atomic.hpp"
#include "cpu_driver/interpreter/instructions/cluster.hpp"
#include "cpu_driver/interpreter/instructions/mbarrier.hpp"
#include "cpu_driver/interpreter/matrix/interned.hpp"
#include "cpu_driver/interpreter/matrix/swizzle.hpp"
#include "cpu_driver/interpreter/matrix/tensor_box.hpp"
#include "cpu_driver/interpreter/numbers/minifloat.hpp"
#include "cpu_driver/interpreter/report.hpp"

namespace opencudart::cpu {
namespace {

using ptx::Space;
using Kind = ir::Effect::Kind;

constexpr uint64_t map_alignment = 64;
constexpr uint64_t box_alignment = 128;

// For each of a map's types. Null where the operation does not take it.
using Reductions = std::array<Reduce, TensorMap::type_count>;

// The sources are the box's address in shared memory, the map's, the coordinates, an im2col copy's shifts, a
// multicast's mask, and the mbarrier.
struct TensorCopy {
  const Reductions* reductions = nullptr;
  uint8_t axes = 0;
  uint8_t shifts = 0;
  bool is_im2col = false;
  bool is_multicast = false;
};

struct Box {
  Address in_shared;
  TensorMap map;
  Coordinates start{};
  Coordinates shift{};

  Box(Warp& warp, const Op& op, unsigned lane) : in_shared(warp.row<Wide>(op.source(0))[lane]) {
    const auto copy = op.detail.as<TensorCopy>();
    std::memcpy(
        &map, locate_bytes(warp, lane, warp.row<Wide>(op.source(1))[lane], sizeof map, map_alignment, false),
        sizeof map);
    const char* mistake = map.last_axis + 1 != copy.axes           ? "its rank is not the instruction's"
                          : (map.is_im2col != 0) != copy.is_im2col ? "its mode is not the instruction's"
                                                                   : map.mistake();
    if (mistake != nullptr)
      raise(warp, lane, CUDA_ERROR_ILLEGAL_INSTRUCTION, "invalid tensor map", {mistake});
    if (map.interleave != 0 || map.row_size() < map.swizzle_size()) {
      raise(warp, lane, CUDA_ERROR_NOT_SUPPORTED, "an instruction cannot run",
            {"interleaved tensors, and rows that are shorter than their swizzle, are not supported"});
    }
    for (unsigned axis = 0; axis < copy.axes; ++axis)
      start[axis] = warp.row<int32_t>(op.source(2 + axis))[lane];
    for (unsigned axis = 0; axis < copy.shifts; ++axis)
      shift[1 + axis] = static_cast<uint16_t>(warp.row<Word>(op.source(2 + copy.axes + axis))[lane]);
    if (start[0] * map.element_size() % chunk_size != 0) {
      raise(warp, lane, CUDA_ERROR_ILLEGAL_INSTRUCTION, "misaligned box",
            {fmt::format("a box starts at element {} of a row, which is not a multiple of 16 bytes",
                         start[0])});
    }
  }

  [[nodiscard]] uint64_t size() const { return row_count(map) * map.row_size(); }
  // Where the chunk that is so far into the rows lies, from the box's start.
  // It stays within the box even if a checker has let a misaligned one pass.
  [[nodiscard]] uint64_t place_of(uint64_t offset) const {
    const Address first = in_shared / box_alignment * box_alignment;
    return swizzled(first + offset, map.swizzle_size()) - first;
  }
};

std::vector<std::byte> read_rows(Warp& warp, unsigned lane, const Box& box) {
  constexpr uint16_t nan_in_every_type = 0x7ff7;
  const TensorMap& map = box.map;
  std::vector<std::byte> bytes(box.size());
  if (map.fill != 0)
    std::fill_n(reinterpret_cast<uint16_t*>(bytes.data()), bytes.size() / 2, nan_in_every_type);
  for (std::byte* next = bytes.data(); const BoxRow& row : rows_of_box(map, box.start, box.shift)) {
    if (row.size != 0)
      std::memcpy(next + row.offset, locate_bytes(warp, lane, row.address, row.size, 1, false), row.size);
    next += map.row_size();
  }
  if (map.type >= CU_TENSOR_MAP_DATA_TYPE_TFLOAT32) {
    for (float& value : std::span{reinterpret_cast<float*>(bytes.data()), bytes.size() / sizeof(float)})
      value = static_cast<float>(formats::tf32.decode(formats::tf32.encode(value)));
  }
  return bytes;
}

void copy_tensor_in(Warp& warp, const Op& op) {
  for (const unsigned lane : LanesOf{warp.active}) {
    const Box box{warp, op, lane};
    const auto blocks = op.detail.as<TensorCopy>().is_multicast
                            ? std::optional<uint16_t>{warp.row<Word>(op.source(op.source_count - 2))[lane]}
                            : std::nullopt;
    std::vector<std::byte> bytes;
    for_each_receiver(warp, blocks, box.in_shared, warp.row<Wide>(op.source(op.source_count - 1))[lane],
                      [&](Address target, Address barrier) {
                        std::byte* to = locate_bytes(warp, lane, target, box.size(), box_alignment, true);
                        if (bytes.empty())
                          bytes = read_rows(warp, lane, box);  // Its size is now known to be small.
                        for (size_t done = 0; done < bytes.size(); done += chunk_size)
                          std::memcpy(to + box.place_of(done), &bytes[done], chunk_size);
                        MemoryBarrier::to_update(warp, lane, barrier).complete_transfer(bytes.size());
                      });
  }
}

void copy_tensor_out(Warp& warp, const Op& op) {
  const Reductions* reductions = op.detail.as<TensorCopy>().reductions;
  for (const unsigned lane : LanesOf{warp.active}) {
    const Box box{warp, op, lane};
    const Reduce reduce = reductions != nullptr ? (*reductions)[box.map.type] : nullptr;
    if (reductions != nullptr && reduce == nullptr)
      raise(warp, lane, CUDA_ERROR_ILLEGAL_INSTRUCTION, "invalid tensor map",
            {"the reduction does not take its data type"});
    const std::byte* from = locate_bytes(warp, lane, box.in_shared, box.size(), box_alignment, false);
    std::vector<std::byte> bytes(box.size());
    for (size_t done = 0; done < bytes.size(); done += chunk_size)
      std::memcpy(&bytes[done], from + box.place_of(done), chunk_size);

    for (const std::byte* next = bytes.data();
         const BoxRow& row : rows_of_box(box.map, box.start, box.shift)) {
      const std::byte* part = std::exchange(next, next + box.map.row_size()) + row.offset;
      if (row.size == 0) continue;
      std::byte* to = locate_bytes(warp, lane, row.address, row.size, 1, true);
      if (reduce == nullptr) std::memcpy(to, part, row.size);
      for (size_t done = 0; reduce != nullptr && done < row.size; done += box.map.element_size())
        reduce(to + done, part + done);
    }
  }
}

const Reductions& reductions_of(const Decoder& d) {
  // In the order of CUtensorMapDataType.
  using Types = std::array<std::string_view, TensorMap::type_count>;
  constexpr Types summed{"", "", "u32", "s32", "u64", "", "f16", "f32", "f64", "bf16", "f32", "f32", "f32"};
  constexpr Types compared{"", "", "u32", "s32", "u64", "s64", "f16", "", "", "bf16"};
  constexpr Types counted{"", "", "u32"};
  constexpr Types masked{"", "", "b32", "b32", "b64", "b64"};
  const Types& types = d.has("add")                   ? summed
                       : d.has("min") || d.has("max") ? compared
                       : d.has("inc") || d.has("dec") ? counted
                                                      : masked;
  Reductions all{};
  for (size_t index = 0; index < all.size(); ++index) {
    if (const std::optional<Type> type = ptx::find_type(types[index])) all[index] = reduction_of(d, *type);
  }
  return interned<Reductions>(all);
}

void decode_tensor_copy(Decoder& d) {
  const bool is_inward = !d.has("bulk_group");
  const auto axes = static_cast<uint8_t>(1 + d.which({"1d", "2d", "3d", "4d", "5d"}));
  const TensorCopy copy{d.has("reduce") ? &reductions_of(d) : nullptr, axes,
                        static_cast<uint8_t>(d.has("im2col") && axes > 2 ? axes - 2 : 0),
                        d.has("im2col") || d.has("im2col_no_offs"), d.has("multicast::cluster")};
  Operand map = d.operand(is_inward ? 1 : 0);
  if (map.kind != Operand::Kind::address || map.parts.size() != 2)
    d.reject("an operand must be a tensor map with coordinates");
  Values rest = d.sources(map.parts[1], Width::word, axes);
  map.parts.pop_back();
  size_t next = 3;
  if (copy.shifts != 0)
    std::ranges::copy(d.sources(d.operand(next++), Width::word, copy.shifts), std::back_inserter(rest));
  if (copy.is_multicast) rest.push_back(d.source(next, Width::word));
  if (is_inward) rest.push_back(d.generic_address(d.operand(2), Space::shared));

  Values sources{d.generic_address(d.operand(is_inward ? 0 : 1), Space::shared),
                 d.generic_address(map, Space::generic)};
  sources.insert(sources.end(), rest.begin(), rest.end());
  d.emit("tensor_copy", is_inward ? copy_tensor_in : copy_tensor_out, {}, sources, copy).effect = {
      .kind = is_inward ? Kind::bulk_copy_in : Kind::bulk_copy_out,
      .order = d.has("reduce") ? ir::Order::relaxed : ir::Order::weak};
  if (d.has("L2::cache_hint")) d.ignore_other_operands();
}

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
    std::byte* map =
        locate_bytes(warp, lane, warp.row<Wide>(op.source(0))[lane], sizeof(TensorMap), map_alignment, true);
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
                        map_alignment, writes);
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

void decode_hint(Decoder& d) { d.ignore_other_operands(); }

}  // namespace

void add_tensor_copy_forms(FormTable& table) {
  const std::string tensor = " async bulk tensor 1d|2d|3d|4d|5d ~L2::cache_hint";
  const std::string outward = tensor + " global shared::cta tile|im2col_no_offs? bulk_group";
  table.add_unrecorded(
      "cp" + tensor +
          " shared::cluster|shared::cta global tile|im2col? mbarrier::complete_tx::bytes multicast::cluster?",
      decode_tensor_copy);
  table.add_unrecorded("cp" + outward, decode_tensor_copy);
  table.add_unrecorded("cp reduce" + outward + " add|min|max|inc|dec|and|or|xor", decode_tensor_copy);
  table.add_unrecorded("cp prefetch" + tensor + " L2 global ~tile|im2col", decode_hint);
  table.add_unrecorded("prefetch tensormap ~const|param", decode_hint);
  table.add_unrecorded("fence proxy tensormap::generic acquire|release cta|cluster|gpu|sys", decode_hint);

  const std::string replace = "tensormap replace tile global|shared::cta? b1024";
  table.add_unrecorded(replace + " global_address|global_stride b64", decode_replacement);
  table.add_unrecorded(
      replace +
          " rank|box_dim|global_dim|element_stride|elemtype|interleave_layout|swizzle_mode|fill_mode b32",
      decode_replacement);
  table.add_unrecorded(
      "tensormap cp_fenceproxy global shared::cta tensormap::generic release cta|cluster|gpu|sys sync "
      "aligned",
      decode_map_copy);
}

}  // namespace opencudart::cpu
