// tex, tld4 and txq, on texture objects.
#include <algorithm>

#include "cpu_driver/interpreter/instructions/lanewise.hpp"
#include "cpu_driver/interpreter/numbers/minifloat.hpp"
#include "cpu_driver/interpreter/texture/interior.hpp"
#include "cpu_driver/interpreter/texture/object_operand.hpp"

namespace opencudart::cpu {
namespace {

struct Fetch {
  enum class Kind : uint8_t { plain, at_level, along_slopes, gather, by_index };
  enum class Packing : uint8_t { words, halves, pairs_of_halves };

  Geometry geometry;
  Kind kind;
  Packing packing;
  uint8_t channel;  // Of a gather.
  bool is_common;   // Whether it is tex2D() and no more.
};

constexpr size_t offset_source = first_other_source;
constexpr size_t level_source = offset_source + 3;  // Or the first of the two slopes.

// Three consecutive sources of one lane.
template <typename Triple>
Triple triple(const Warp& warp, const Op& op, size_t first, unsigned lane) {
  const auto word = [&](size_t axis) { return warp.row<Word>(op.source(first + axis))[lane]; };
  return std::bit_cast<Triple>(std::array{word(0), word(1), word(2)});
}

Texel fetch_lane(const Warp& warp, const Op& op, const Fetch& fetch, const Sampler& sampler, unsigned lane) {
  Lookup lookup{triple<Vector>(warp, op, coordinate_source, lane),
                warp.row<Word>(op.source(layer_source))[lane],
                triple<Indices>(warp, op, offset_source, lane)};
  // The GPU takes the offsets from one word, with four bits for each, or six in a gather. A lone one is not
  // cut.
  if (fetch.geometry.dimensions == 1 && !fetch.geometry.layered && fetch.kind != Fetch::Kind::by_index) {
    lookup.offset[1] = lookup.offset[0] >> 4;
  }
  const int spare_bits = fetch.kind == Fetch::Kind::gather ? 26 : 28;
  for (int32_t& offset : lookup.offset) offset = offset << spare_bits >> spare_bits;

  switch (fetch.kind) {
    case Fetch::Kind::plain: return sampler.sample(lookup, std::nullopt);
    case Fetch::Kind::at_level:
      return sampler.sample(lookup, std::bit_cast<float>(warp.row<Word>(op.source(level_source))[lane]));
    case Fetch::Kind::along_slopes:
      return sampler.sample(lookup, sampler.level_for(lookup, triple<Vector>(warp, op, level_source, lane),
                                                      triple<Vector>(warp, op, level_source + 3, lane)));
    case Fetch::Kind::gather: return sampler.gather(lookup, fetch.channel);
    default:
      auto indices = std::bit_cast<std::array<Word, 3>>(lookup.coordinates);
      for (size_t axis = 0; axis < indices.size(); ++axis) indices[axis] += lookup.offset[axis];
      return sampler.fetch(
          std::bit_cast<Indices>(indices), lookup.layer,
          op.source_count > level_source ? warp.row<Word>(op.source(level_source))[lane] : 0);
  }
}

Texel packed(Texel texel, Fetch::Packing packing) {
  if (packing == Fetch::Packing::words) return texel;
  for (uint32_t& channel : texel) channel = formats::f16.encode(std::bit_cast<float>(channel));
  return packing == Fetch::Packing::halves ? texel
                                           : Texel{texel[0] | texel[1] << 16, texel[2] | texel[3] << 16};
}

void run_fetch(Warp& warp, const Op& op) {
  const auto fetch = op.detail.as<Fetch>();
  Lanes<Texel> texels{};
  for_each_object<Texture>(warp, op, [&](const Texture& texture, Mask lanes) {
    if (fetch.is_common) {
      lanes &= ~sample_interior(texture, warp.row<float>(op.source(coordinate_source)),
                                warp.row<float>(op.source(coordinate_source + 1)), lanes, texels);
    }
    if (lanes == 0) return;
    const Sampler sampler{texture, fetch.geometry};
    for (const unsigned lane : LanesOf{lanes})
      texels[lane] = packed(fetch_lane(warp, op, fetch, sampler, lane), fetch.packing);
  });
  for (size_t index = 0; index < op.result_count; ++index) {
    write_lanes<Word>(warp, op.result(index), [&](unsigned lane) { return texels[lane][index]; });
  }
}

// CUDA's arrays have one sample, so any other reads as a level that is not there.
Word level_of_sample(Word sample) { return sample == 0 ? 0 : UINT32_MAX; }

void decode_sample_fetch(Decoder& decoder) {
  const bool is_layered = decoder.has("a2dms");
  Operand place = decoder.operand(1);
  if (place.parts.size() != 2 || place.parts[1].parts.size() != 4)
    decoder.reject("an operand must have 4 coordinates");
  std::vector<Operand>& coordinates = place.parts[1].parts;
  const Value sample = decoder.source(coordinates[0], Width::word);
  coordinates.erase(coordinates.begin());
  const Fetch fetch{.geometry = {2, is_layered}, .kind = Fetch::Kind::by_index};
  Values sources = object_sources(decoder, place, fetch.geometry);
  append_vector(decoder, {}, 0, sources);
  sources.push_back(decoder.compute(per_lane<level_of_sample>(), {sample}));
  decoder
      .emit("fetch_texels", arch::vectorised<run_fetch>(),
            decoder.results(decoder.operand(0), Width::word, 4), sources, fetch)
      .flow = Flow::opaque;
}

void report_resident(Warp& warp, const Op& op) { warp.set_predicate(op.result(), all_lanes); }

void decode_fetch(Decoder& decoder) {
  Fetch fetch{.geometry = geometry_of(decoder),
              .kind = decoder.last_type() == "s32"
                          ? Fetch::Kind::by_index
                          : decoder.which<Fetch::Kind>({"", "level", "grad", "tld4"}),
              .packing = decoder.which<Fetch::Packing>({"", "f16", "f16x2"}),
              .channel = decoder.which<uint8_t>({"r", "g", "b", "a"})};
  if (fetch.kind == Fetch::Kind::by_index && (decoder.has("grad") || fetch.geometry.cube))
    decoder.unsupported("integer coordinates with slopes or in a cube map are not supported");
  Values sources = object_sources(decoder, decoder.operand(1), fetch.geometry);
  const auto append = [&](size_t index) {
    const Operand& list = decoder.operand(index);
    append_vector(decoder, decoder.elements(list, std::max<size_t>(list.parts.size(), 1)),
                  fetch.geometry.dimensions, sources);
  };

  const size_t offset_operand = decoder.has("grad") ? 4 : decoder.has("level") ? 3 : 2;
  // A last operand that is no vector is a depth. CUDA's samplers compare nothing with it.
  if (decoder.operand_count() > offset_operand + 1)
    std::ignore = decoder.source(offset_operand + 1, Width::word);
  if (decoder.operand_count() > offset_operand &&
      decoder.operand(offset_operand).kind == Operand::Kind::list) {
    append(offset_operand);
  } else {
    append_vector(decoder, {}, 0, sources);
    fetch.is_common =
        decoder.has("2d") && fetch.kind == Fetch::Kind::plain && fetch.packing == Fetch::Packing::words;
  }
  if (decoder.has("grad")) {
    append(2);
    append(3);
  } else if (decoder.has("level")) {
    sources.push_back(decoder.source(2, Width::word));
  }
  decoder
      .emit("fetch_texels", arch::vectorised<run_fetch>(),
            decoder.results(decoder.operand(0), Width::word, decoder.vector_length()), sources, fetch)
      .flow = Flow::opaque;
  if (decoder.has_second_result())
    decoder.emit("is_resident", report_resident, {decoder.second_result()}, {});
}

// Layers count as the dimension after the last, and a missing depth as 0.
Indices queried_size(const Texture& texture, Word level) {
  if (level >= texture.levels.size()) return {};
  Indices size = Sampler{texture, {}}.size_of(level);
  const auto slices = static_cast<int32_t>(texture.levels[level].depth);
  const CUDA_ARRAY3D_DESCRIPTOR array =
      texture.storage.empty() ? CUDA_ARRAY3D_DESCRIPTOR{} : texture.storage[0]->descriptor();
  const bool is_cube = (texture.array_flags & CUDA_ARRAY3D_CUBEMAP) != 0;
  if (array.Depth == 0 || array.Height == 0 || is_cube) size[2] = 0;
  if ((texture.array_flags & CUDA_ARRAY3D_LAYERED) != 0)
    size[array.Height == 0 ? 1 : 2] = is_cube ? slices / 6 : slices;
  return size;
}

// The detail is the axis.
void run_query(Warp& warp, const Op& op) {
  for_each_object<Texture>(warp, op, [&](const Texture& texture, Mask lanes) {
    for (const unsigned lane : LanesOf{lanes}) {
      warp.row<Word>(op.result())[lane] =
          queried_size(texture, warp.row<Word>(op.source(1))[lane])[op.detail.as<size_t>()];
    }
  });
}

void decode_query(Decoder& decoder) {
  const Value level = decoder.has("level") ? decoder.source(2, Width::word) : decoder.literal(0, Width::word);
  decoder.emit("query_texture", run_query, {decoder.result(0, Width::word)},
               {object_handle(decoder, decoder.operand(1)), level},
               decoder.which({"width", "height", "depth"}));
}

}  // namespace

void add_texture_forms(FormTable& table) {
  table.add("tex base|level|grad? 1d|2d|3d|a1d|a2d|cube|acube v4 u32|s32|f32|f16 f32|s32", decode_fetch);
  table.add("tex base|level|grad? 1d|2d|3d|a1d|a2d|cube|acube v2 f16x2 f32|s32", decode_fetch);
  table.add("tld4 r|g|b|a 2d|a2d|cube|acube v4 u32|s32|f32 f32", decode_fetch);
  table.add("tex 2dms|a2dms v4 u32|s32|f32 s32", decode_sample_fetch);
  // An object is none of the opaque types, which are for references.
  table.add("istypep texref|samplerref|surfref", [](Decoder& d) {
    std::ignore = d.source(1, Width::wide);
    d.copy(d.result(0, Width::predicate), d.literal(0, Width::predicate));
  });
  table.add("txq width|height|depth b32", decode_query);
  table.add("txq level width|height|depth b32", decode_query);
}

}  // namespace opencudart::cpu
