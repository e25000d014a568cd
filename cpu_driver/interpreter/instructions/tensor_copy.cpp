// Copies between shared memory and the tensor that a map describes.
#include <fmt/core.h>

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

constexpr uint64_t box_alignment = 128;

// For each of a map's types. Null where the operation does not take it.
using Reductions = std::array<decltype(Combiner::reduce), TensorMap::type_count>;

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

  Box(Warp& warp, const Op& op, unsigned lane, bool stores) : in_shared(warp.row<Wide>(op.source(0))[lane]) {
    const auto copy = op.detail.as<TensorCopy>();
    std::memcpy(
        &map,
        locate_bytes(warp, lane, warp.row<Wide>(op.source(1))[lane], sizeof map, TensorMap::alignment, false),
        sizeof map);
    const char* mistake = map.last_axis + 1 != copy.axes           ? "its rank is not the instruction's"
                          : (map.is_im2col != 0) != copy.is_im2col ? "its mode is not the instruction's"
                                                                   : map.mistake();
    if (mistake != nullptr)
      raise(warp, lane, CUDA_ERROR_ILLEGAL_INSTRUCTION, "invalid tensor map", {mistake});
    for (unsigned axis = 0; axis < copy.axes; ++axis)
      start[axis] = warp.row<int32_t>(op.source(2 + axis))[lane];
    for (unsigned axis = 0; axis < copy.shifts; ++axis)
      shift[axis] = static_cast<uint16_t>(warp.row<Word>(op.source(2 + copy.axes + axis))[lane]);
    if (const char* wrong = mistake_in_start(map, start, stores))
      raise(warp, lane, CUDA_ERROR_ILLEGAL_INSTRUCTION, "invalid box in a tensor copy", {wrong});
  }

  // Where the chunk that is so far into the rows lies, from the box's start.
  // It stays within the box even if a checker has let a misaligned one pass.
  [[nodiscard]] uint64_t place_of(uint64_t offset) const {
    const Address first = in_shared / box_alignment * box_alignment;
    return swizzled(first + offset / map.row_size() * map.row_pitch() + offset % map.row_size(),
                    map.swizzle_size()) -
           first;
  }

  // Of the box in any block. Rows that are shorter than their swizzle leave gaps, which are not the copy's.
  [[nodiscard]] std::vector<std::byte*> chunks_at(Warp& warp, unsigned lane, Address address,
                                                  bool writes) const {
    const uint64_t size = map.row_count() * map.row_size();
    const bool is_solid =
        map.row_pitch() == map.row_size() && size % std::max(map.swizzle_size(), chunk_size) == 0;
    std::byte* const whole = locate_bytes(warp, lane, address, is_solid ? size : 0, box_alignment, writes);
    std::vector<std::byte*> chunks;
    chunks.reserve(size / chunk_size);
    for (uint64_t done = 0; done < size; done += chunk_size) {
      chunks.push_back(is_solid ? whole + place_of(done)
                                : locate_bytes(warp, lane, address + place_of(done), chunk_size, 1, writes));
    }
    return chunks;
  }
};

void round_to_tf32(std::span<std::byte> bytes) {
  for (Word& word : std::span{reinterpret_cast<Word*>(bytes.data()), bytes.size() / sizeof(Word)})
    word = static_cast<Word>(formats::tf32.encode(std::bit_cast<float>(word))) << 13;
}

std::vector<std::byte> read_rows(Warp& warp, unsigned lane, const Box& box) {
  constexpr uint16_t nan_in_every_type = 0x7ff7;
  const TensorMap& map = box.map;
  std::vector<std::byte> bytes(map.row_count() * map.row_size());
  if (map.fill != 0)
    std::fill_n(reinterpret_cast<uint16_t*>(bytes.data()), bytes.size() / 2, nan_in_every_type);
  for (std::byte* next = bytes.data(); const BoxRow& row : rows_of_box(map, box.start, box.shift)) {
    const std::span part{std::exchange(next, next + map.row_size()) + row.offset, row.size};
    if (part.empty()) continue;
    std::memcpy(part.data(), locate_bytes(warp, lane, row.address, row.size, 1, false), row.size);
    if (map.type >= CU_TENSOR_MAP_DATA_TYPE_TFLOAT32) round_to_tf32(part);
  }
  return bytes;
}

void copy_tensor_in(Warp& warp, const Op& op) {
  for (const unsigned lane : LanesOf{warp.active}) {
    const Box box{warp, op, lane, false};
    const auto blocks = op.detail.as<TensorCopy>().is_multicast
                            ? std::optional<uint16_t>{warp.row<Word>(op.source(op.source_count - 2))[lane]}
                            : std::nullopt;
    const auto bytes = std::make_shared<std::vector<std::byte>>(read_rows(warp, lane, box));
    for_each_receiver(warp, blocks, box.in_shared, warp.row<Wide>(op.source(op.source_count - 1))[lane],
                      [&](Address target, Address barrier) {
                        MemoryBarrier::start_transfer(
                            warp, lane, barrier, bytes->size(),
                            [bytes, chunks = box.chunks_at(warp, lane, target, true)] {
                              for (size_t index = 0; index < chunks.size(); ++index)
                                std::memcpy(chunks[index], &(*bytes)[index * chunk_size], chunk_size);
                            });
                      });
  }
}

// A GPU writes whole chunks, even past the end of a tensor's row. That is no mistake of the program's, so it
// stops at the allocation's end without a report.
std::span<std::byte> row_to_write(Warp& warp, unsigned lane, const BoxRow& row) {
  if (row.size == 0) return {};
  std::byte* const bytes = locate_bytes(warp, lane, row.address, row.size, 1, true);
  const uint64_t room =
      has_lane(warp.straying, lane) ? 0 : bytes_within_bounds(warp, row.address, {.writes = true});
  return {bytes, std::min<uint64_t>(round_up(row.size, chunk_size), room)};
}

void copy_tensor_out(Warp& warp, const Op& op) {
  const Reductions* reductions = op.detail.as<TensorCopy>().reductions;
  for (const unsigned lane : LanesOf{warp.active}) {
    const Box box{warp, op, lane, true};
    const Combiner combine{reductions != nullptr ? (*reductions)[box.map.type] : nullptr,
                           static_cast<uint8_t>(box.map.element_size())};
    if (reductions != nullptr && combine.reduce == nullptr)
      raise(warp, lane, CUDA_ERROR_ILLEGAL_INSTRUCTION, "invalid tensor map",
            {"the reduction does not take its data type"});
    const std::vector<std::byte*> chunks = box.chunks_at(warp, lane, box.in_shared, false);
    std::vector<std::pair<std::byte*, std::span<const std::byte>>> moves;
    for (size_t first = 0; const BoxRow& row : rows_of_box(box.map, box.start, box.shift)) {
      const std::span<std::byte> to = row_to_write(warp, lane, row);
      for (size_t done = 0; done < to.size(); done += chunk_size)
        moves.push_back(
            {&to[done], {chunks[first + done / chunk_size], std::min<size_t>(to.size() - done, chunk_size)}});
      first += box.map.row_size() / chunk_size;
    }
    warp.block().copies().start_in_bulk_group(warp.index(), lane, [combine, all = std::move(moves)] {
      for (const auto& [to, from] : all) combine(to, from);
    });
  }
}

const Reductions& reductions_of(const Decoder& d) {
  // In the order of CUtensorMapDataType.
  using Types = std::array<std::string_view, TensorMap::type_count>;
  constexpr Types summed{"", "", "u32", "s32", "u64", "", "f16", "f32", "f64", "bf16", "f32", "f32", "f32"};
  constexpr Types compared{"", "", "u32", "s32", "u64", "s64", "f16", "", "", "bf16"};
  constexpr Types counted{"", "", "u32"};
  constexpr Types masked{"", "", "b32", "b32", "b64"};
  const Types& types = d.has("add")                   ? summed
                       : d.has("min") || d.has("max") ? compared
                       : d.has("inc") || d.has("dec") ? counted
                                                      : masked;
  Reductions all{};
  for (size_t index = 0; index < all.size(); ++index) {
    const bool flushes =
        index == CU_TENSOR_MAP_DATA_TYPE_FLOAT32_FTZ || index == CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ;
    if (const std::optional<Type> type = ptx::find_type(types[index]))
      all[index] = reduction_of(d, *type, flushes).reduce;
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

void decode_hint(Decoder& d) { d.ignore_other_operands(); }

}  // namespace

void add_tensor_copy_forms(FormTable& table) {
  const std::string tensor = " async bulk tensor 1d|2d|3d|4d|5d ~L2::cache_hint";
  const std::string outward = tensor + " global shared::cta tile|im2col_no_offs? bulk_group";
  table.add(
      "cp" + tensor +
          " shared::cluster|shared::cta global tile|im2col? mbarrier::complete_tx::bytes multicast::cluster?",
      decode_tensor_copy);
  table.add("cp" + outward, decode_tensor_copy);
  table.add("cp reduce" + outward + " add|min|max|inc|dec|and|or|xor", decode_tensor_copy);
  table.add("cp prefetch" + tensor + " L2 global ~tile|im2col", decode_hint);
  table.add("prefetch tensormap ~const|param", decode_hint);
  table.add("fence proxy tensormap::generic acquire|release cta|cluster|gpu|sys", decode_hint);
}

}  // namespace opencudart::cpu
