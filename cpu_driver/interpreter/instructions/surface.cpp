// suld, sust, sured and suq, on surface objects. x counts bytes, or texels in a formatted access.
#include <algorithm>

#include "cpu_driver/interpreter/instructions/atomic.hpp"
#include "cpu_driver/interpreter/matrix/interned.hpp"
#include "cpu_driver/interpreter/texture/object_operand.hpp"

namespace opencudart::cpu {
namespace {

// For texels without a sign, and with one.
using Reductions = std::array<decltype(Combiner::reduce), 2>;

struct SurfaceAccess {
  enum class Boundary : uint8_t { trap, clamp, zero };

  Geometry geometry;
  Boundary boundary;
  uint8_t element_bytes;
  uint8_t elements;
  bool writes;
  bool is_formatted;
  const Reductions* reductions;
};

// The bytes that a lane reads or writes, or null if its access is to have no effect.
std::byte* locate(const Warp& warp, const Op& op, const SurfaceAccess& access, const TexelGrid& grid,
                  unsigned lane) {
  const auto source = [&](size_t index) -> int64_t { return warp.row<int32_t>(op.source(index))[lane]; };
  const int64_t size = access.is_formatted && access.reductions == nullptr
                           ? static_cast<int64_t>(grid.element_size)
                           : int64_t{access.element_bytes} * access.elements;
  const int64_t x = source(coordinate_source) * (access.is_formatted ? size : 1);
  if (x % size != 0) {
    raise(warp, lane, CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned surface access",
          {fmt::format("x counts bytes, and {} is not a multiple of the access's {}", x, size)});
  }
  const auto row_bytes = static_cast<int64_t>(grid.width * grid.element_size);
  const std::array place{x / size, source(coordinate_source + 1),
                         access.geometry.layered ? int64_t{warp.row<Word>(op.source(layer_source))[lane]}
                                                 : source(coordinate_source + 2)};
  const std::array limits{row_bytes / size, static_cast<int64_t>(grid.height),
                          static_cast<int64_t>(grid.depth)};
  std::array<int64_t, 3> inside{};
  for (size_t axis = 0; axis < place.size(); ++axis)
    inside[axis] = std::min(std::max<int64_t>(place[axis], 0), limits[axis] - 1);

  if (inside != place && access.boundary == SurfaceAccess::Boundary::trap) {
    raise(warp, lane, CUDA_ERROR_ILLEGAL_ADDRESS, "surface access out of range",
          {fmt::format("{} of {} bytes at x = {} bytes, y = {}, z = {}", access.writes ? "write" : "read",
                       size, x, place[1], place[2]),
           fmt::format("the surface has {} bytes x {} x {}", row_bytes, grid.height, grid.depth)});
  }
  if (limits[0] == 0 || (inside != place && access.boundary == SurfaceAccess::Boundary::zero)) return nullptr;
  return grid.at(0, inside[1], inside[2]) + inside[0] * size;
}

void transfer(Warp& warp, const Op& op, const SurfaceAccess& access, std::byte* bytes, unsigned lane) {
  const size_t size = access.element_bytes;
  const size_t stride = std::max(size, sizeof(Word));
  for (size_t element = 0; element < access.elements; ++element) {
    const Row row = access.writes ? op.source(first_other_source + element) : op.result(element);
    std::byte* held = warp.row<std::byte>(row) + lane * stride;
    if (!access.writes) std::memset(held, 0, stride);
    if (bytes == nullptr) continue;
    std::byte* stored = bytes + element * size;
    std::memcpy(access.writes ? stored : held, access.writes ? held : stored, size);
  }
}

void store_formatted(const Warp& warp, const Op& op, const CUDA_ARRAY3D_DESCRIPTOR& array, std::byte* bytes,
                     unsigned lane) {
  Texel texel{};
  for (size_t channel = 0; first_other_source + channel < op.source_count; ++channel)
    texel[channel] = warp.row<Word>(op.source(first_other_source + channel))[lane];
  write_texel(texel, array.Format, array.NumChannels, bytes);
}

void run_access(Warp& warp, const Op& op) {
  const auto access = op.detail.as<SurfaceAccess>();
  for_each_object<Surface>(warp, op, [&](const Surface& surface, Mask lanes) {
    for (const unsigned lane : LanesOf{lanes}) {
      std::byte* const bytes = locate(warp, op, access, surface.array->grid(), lane);
      const CUDA_ARRAY3D_DESCRIPTOR& array = surface.array->descriptor();
      if (!access.is_formatted && access.reductions == nullptr) {
        transfer(warp, op, access, bytes, lane);
      } else if (bytes != nullptr && access.reductions == nullptr) {
        store_formatted(warp, op, array, bytes, lane);
      } else if (bytes != nullptr) {
        (*access.reductions)[array.Format == CU_AD_FORMAT_SIGNED_INT32 ? 1 : 0](
            bytes, warp.row<std::byte>(op.source(first_other_source)) + size_t{lane} * access.element_bytes);
      }
    }
  });
}

// A formatted one takes its sign from the surface.
const Reductions* reductions_of(const Decoder& d) {
  const auto of = [&](char sign) {
    const std::optional<Type> type = ptx::find_type(fmt::format("{}{}", sign, 8 * d.type().bytes));
    return reduction_of(d, d.has("p") ? type.value_or(d.type()) : d.type()).reduce;
  };
  return &interned<Reductions>(Reductions{of('u'), of('s')});
}

void decode_access(Decoder& decoder) {
  const Type type = decoder.type();
  const SurfaceAccess access{geometry_of(decoder),
                             decoder.which<SurfaceAccess::Boundary>({"trap", "clamp", "zero"}),
                             type.bytes,
                             static_cast<uint8_t>(decoder.vector_length()),
                             !decoder.is("suld"),
                             decoder.has("p"),
                             decoder.is("sured") ? reductions_of(decoder) : nullptr};
  Values sources = object_sources(decoder, decoder.operand(access.writes ? 0 : 1), access.geometry);
  Values results;
  if (access.writes) {
    const Values data = decoder.sources(decoder.operand(1), width_of(type), access.elements);
    sources.insert(sources.end(), data.begin(), data.end());
  } else {
    results = decoder.results(decoder.operand(0), width_of(type), access.elements);
  }
  decoder.emit("access_surface", run_access, results, sources, access).flow = Flow::opaque;
}

void run_query(Warp& warp, const Op& op) {
  for_each_object<Surface>(warp, op, [&](const Surface& surface, Mask lanes) {
    const CUDA_ARRAY3D_DESCRIPTOR& array = surface.array->descriptor();
    std::array answers{array.Width, array.Height, array.Depth};
    if (array.Height == 0) std::swap(answers[1], answers[2]);  // The layers of a line count as its height.
    for (const unsigned lane : LanesOf{lanes})
      warp.row<Word>(op.result())[lane] = answers[op.detail.as<size_t>()];
  });
}

void decode_query(Decoder& decoder) {
  decoder.emit("query_surface", run_query, {decoder.result(0, Width::word)},
               {object_handle(decoder, decoder.operand(1))}, decoder.which({"width", "height", "depth"}));
}

}  // namespace

void add_surface_forms(FormTable& table) {
  table.add("suld|sust b 1d|2d|3d|a1d|a2d ~ca|cg|cs|cv|wb|wt v2|v4? b8|b16|b32|b64 trap|clamp|zero",
            decode_access);
  table.add("sust p 1d|2d|3d|a1d|a2d v2|v4? b32 trap|clamp|zero", decode_access);
  for (const char* update : {"b add|min|max u32|s32|u64", "b min|max s64", "b and|or b32",
                             "p add|min|max|and|or b32", "p min|max b64"})
    table.add(std::string{"sured 1d|2d|3d ~trap|clamp|zero "} + update, decode_access);
  table.add("suq width|height|depth b32", decode_query);
}

}  // namespace opencudart::cpu
