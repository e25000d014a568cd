// How a fetch converts texels of each format, and how near its filter comes to the exact blend.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "compat_tests/cases/kernel/support/patterns.hpp"
#include "compat_tests/cases/kernel/support/texture_fixture.hpp"

using namespace corpus;

namespace {

struct Format {
  const char* name;
  CUarray_format code;
  unsigned bytes;  // Of one channel.
};

constexpr std::array<Format, 8> formats{{{"u8", CU_AD_FORMAT_UNSIGNED_INT8, 1},
                                         {"s8", CU_AD_FORMAT_SIGNED_INT8, 1},
                                         {"u16", CU_AD_FORMAT_UNSIGNED_INT16, 2},
                                         {"s16", CU_AD_FORMAT_SIGNED_INT16, 2},
                                         {"u32", CU_AD_FORMAT_UNSIGNED_INT32, 4},
                                         {"s32", CU_AD_FORMAT_SIGNED_INT32, 4},
                                         {"f16", CU_AD_FORMAT_HALF, 2},
                                         {"f32", CU_AD_FORMAT_FLOAT, 4}}};

// The first of three consecutive codes, for one, two and four channels.
constexpr std::array<Format, 4> normalized_formats{{{"unorm8", CU_AD_FORMAT_UNORM_INT8X1, 1},
                                                    {"snorm8", CU_AD_FORMAT_SNORM_INT8X1, 1},
                                                    {"unorm16", CU_AD_FORMAT_UNORM_INT16X1, 2},
                                                    {"snorm16", CU_AD_FORMAT_SNORM_INT16X1, 2}}};

constexpr Shape line{64};
const std::string fetch_float = "tex.1d.v4.f32.f32";

// Random, but for the first texels: zero, all ones, and the least and greatest signed values.
std::vector<std::uint8_t> texels(const Format& format, unsigned channels, Random& random) {
  auto bytes = random_bytes(line.width * channels * format.bytes, random);
  const Bits top = Bits{1} << (8 * format.bytes - 1);
  const std::array edges{Bits{0}, ~Bits{0}, top, top + 1, top - 1, Bits{1}};
  for (std::size_t index = 0; index < edges.size() * format.bytes; ++index) {
    bytes[index] = static_cast<std::uint8_t>(edges[index / format.bytes] >> (8 * (index % format.bytes)));
  }
  return bytes;
}

// Each texel in turn, and one beyond each end.
std::vector<Row> each_texel(bool by_index) {
  std::vector<Row> rows;
  for (int x = -1; x <= static_cast<int>(line.width); ++x) {
    rows.push_back({by_index ? static_cast<std::uint32_t>(x) : word_of(static_cast<float>(x) + 0.5F)});
  }
  return rows;
}

// Records how many results are further than `tolerance` from the exact ones.
void observe_bound(const std::string& label, const std::vector<Bits>& results,
                   const std::vector<double>& exact, double tolerance) {
  std::size_t outside = 0;
  for (std::size_t index = 0; index < exact.size(); ++index) {
    outside += std::abs(float_of(results[index]) - exact[index]) <= tolerance ? 0 : 1;
  }
  observe_outliers(label, outside, results);
}

// Samples at random places with the linear filter. The exact answer blends what the point filter reads, and
// the manual's weights have eight bits of fraction.
void observe_filter(const Probe& probe, const TextureGeometry& geometry, const Format& format,
                    Random& random) {
  const Shape& shape = geometry.shape;
  auto bytes = format.code == CU_AD_FORMAT_FLOAT ? whole_texels(shape, random)
                                                 : random_bytes(shape.texels() * 4 * format.bytes, random);
  if (format.code == CU_AD_FORMAT_HALF) {
    for (std::size_t index = 1; index < bytes.size(); index += 2) bytes[index] &= 0xbb;  // Less than 1.
  }
  const auto resource = array_resource(make_array(shape, format.code, 4, bytes));
  const auto fetch = [&](CUfilter_mode filter, const std::vector<Row>& rows) {
    return probe.run("tex." + geometry.name + ".v4.f32.f32",
                     make_texture(resource, sampling(CU_TR_ADDRESS_MODE_CLAMP, filter)), rows);
  };
  const std::vector<Row> rows = lattice_rows(geometry, shape, {0x1p-12F, 0, false}, random);
  std::vector<double> exact(4 * rows.size());
  for (unsigned corner = 0; corner < 1U << geometry.dimensions; ++corner) {
    std::vector<Row> corners = rows;
    std::vector<double> weights(rows.size(), 1);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      for (unsigned axis = 0; axis < geometry.dimensions; ++axis) {
        const float place = float_of(rows[row][axis]);
        const float centre = std::floor(place - 0.5F) + ((corner >> axis & 1) != 0 ? 1.5F : 0.5F);
        corners[row][axis] = word_of(centre);
        weights[row] *= 1 - std::abs(place - centre);
      }
    }
    const std::vector<Bits> values = fetch(CU_TR_FILTER_MODE_POINT, corners);
    for (std::size_t index = 0; index < exact.size(); ++index)
      exact[index] += weights[index / 4] * float_of(values[index]);
  }
  const double range = format.code == CU_AD_FORMAT_FLOAT ? 256 : format.name[0] == 'u' ? 1 : 2;
  observe_bound(fmt::format("linear filter of {} in {}", format.name, geometry.name),
                fetch(CU_TR_FILTER_MODE_LINEAR, rows), exact, range * geometry.dimensions / 256);
}

// The three colour channels are decoded from sRGB to eight bits' precision or better; alpha is linear.
void observe_srgb(const Probe& probe) {
  std::vector<std::uint8_t> bytes(4 * line.width);
  std::vector<double> exact;
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    bytes[index] = static_cast<std::uint8_t>(index);
    const double value = static_cast<double>(index) / 255;
    exact.push_back(index % 4 == 3     ? value
                    : value <= 0.04045 ? value / 12.92
                                       : std::pow((value + 0.055) / 1.055, 2.4));
  }
  std::vector<Row> rows = each_texel(false);
  rows.erase(rows.begin());
  const auto description = sampling(CU_TR_ADDRESS_MODE_CLAMP, CU_TR_FILTER_MODE_POINT, CU_TRSF_SRGB);
  const auto texture =
      make_texture(array_resource(make_array(line, CU_AD_FORMAT_UNSIGNED_INT8, 4, bytes)), description);
  observe_bound("sRGB", probe.run(fetch_float, texture, rows), exact, 1.0 / 256);
}

}  // namespace

COMPAT_CASE("texture/texels of every format are converted, and filtered within the manual's bound") {
  Probe::Forms forms;
  add_texture_forms(forms, "tex.1d.{v4.{u32,s32,f32,f16},v2.f16x2}.{f32,s32}");
  add_texture_forms(forms, "{tex.{2d,3d},tld4.g.2d}.v4.{u32,s32,f32}.f32");
  const Probe probe{forms};
  Random random{"formats"};

  for (const Format& format : formats) {
    for (const unsigned channels : {1, 2, 4}) {
      const auto bytes = texels(format, channels, random);
      const CUDA_RESOURCE_DESC array = array_resource(make_array(line, format.code, channels, bytes));
      CUDA_RESOURCE_DESC linear{};
      linear.resType = CU_RESOURCE_TYPE_LINEAR;
      linear.res.linear = {DeviceArray{bytes}.address(), format.code, channels, bytes.size()};
      for (const unsigned flags : {0, CU_TRSF_READ_AS_INTEGER}) {
        const bool is_integer = format.name[0] != 'f' && (flags != 0 || format.bytes == 4);
        const std::string form = fmt::format("tex.1d.v4.{}32", is_integer ? format.name[0] : 'f');
        const std::string note =
            fmt::format(" of {} x {}{}", channels, format.name, flags != 0 ? " as integers" : "");
        CUDA_TEXTURE_DESC description = sampling(CU_TR_ADDRESS_MODE_CLAMP, CU_TR_FILTER_MODE_POINT, flags);
        observe_digest(fmt::format("{}.f32{}", form, note),
                       probe.run(form + ".f32", make_texture(array, description), each_texel(false)));
        observe_digest(fmt::format("{}.s32{}", form, note),
                       probe.run(form + ".s32", make_texture(linear, description), each_texel(true)));
        description.addressMode[0] = CU_TR_ADDRESS_MODE_BORDER;
        std::ranges::copy(std::array{0.3F, 3.1F, -2.7F, -0.61F}, description.borderColor);
        observe_digest("the border" + note,
                       probe.run(form + ".f32", make_texture(array, description), {each_texel(false)[0]}));
      }
    }
  }
  for (const Format& format : normalized_formats) {
    for (const unsigned channels : {1, 2, 4}) {
      const auto code = static_cast<CUarray_format>(format.code + channels / 2);
      const auto array = array_resource(make_array(line, code, channels, texels(format, channels, random)));
      observe_digest(
          fmt::format("{} of {} x {}", fetch_float, channels, format.name),
          probe.run(fetch_float,
                    make_texture(array, sampling(CU_TR_ADDRESS_MODE_CLAMP, CU_TR_FILTER_MODE_POINT)),
                    each_texel(false)));
    }
  }

  const auto point = sampling(CU_TR_ADDRESS_MODE_CLAMP, CU_TR_FILTER_MODE_POINT, CU_TRSF_READ_AS_INTEGER);
  const CUtexObject wholes = make_texture(
      array_resource(make_array(line, CU_AD_FORMAT_FLOAT, 4, whole_texels(line, random))), point);
  for (const std::string& form : expand("tex.1d.{v4.f16,v2.f16x2,v4.u32}.f32")) {
    observe_digest(form + " of whole floats", probe.run(form, wholes, each_texel(false)));
  }
  const TextureGeometry& plane = texture_geometry("2d");
  for (const unsigned channels : {1, 2}) {
    const auto bytes = random_bytes(plane.shape.texels() * channels, random);
    const auto array = array_resource(make_array(plane.shape, CU_AD_FORMAT_SIGNED_INT8, channels, bytes));
    const auto rows = lattice_rows(plane, plane.shape, {0.25F, 0, false}, random);
    for (const std::string& form : expand("{tex,tld4.g}.2d.v4.{u32,s32}.f32")) {
      observe_digest(fmt::format("{} of {} x s8", form, channels),
                     probe.run(form, make_texture(array, point), rows));
    }
  }

  observe_srgb(probe);
  for (const char* geometry : {"1d", "2d", "3d"}) {
    for (const Format& format : formats) {
      if (format.bytes < 4 || format.name[0] == 'f')
        observe_filter(probe, texture_geometry(geometry), format, random);
    }
  }
}

COMPAT_CASE("texture/compressed blocks and packed texels are decoded") {
  Probe::Forms forms;
  add_texture_forms(forms, "tex.2d.v4.f32.f32");
  const Probe probe{forms};
  Random random{"blocks"};
  constexpr std::size_t blocks = 64;
  constexpr Shape texels{4 * blocks, 4};
  std::vector<Row> rows;
  for (unsigned index = 0; index < texels.texels(); ++index) {
    const unsigned x = index / 16 * 4 + index % 4;
    const unsigned y = index / 4 % 4;
    rows.push_back({word_of(static_cast<float>(x) + 0.5F), word_of(static_cast<float>(y) + 0.5F)});
  }
  // The blocks go into an array of words, which a view then reads as compressed.
  const auto observe = [&](const std::string& label, CUresourceViewFormat format,
                           const std::vector<std::uint8_t>& bytes) {
    const CUarray array =
        make_array({blocks, 1}, CU_AD_FORMAT_UNSIGNED_INT32, bytes.size() / blocks / 4, bytes);
    const CUDA_RESOURCE_VIEW_DESC view{.format = format, .width = texels.width, .height = texels.height};
    const auto description = sampling(CU_TR_ADDRESS_MODE_CLAMP, CU_TR_FILTER_MODE_POINT);
    print_details("blocks of " + label, std::vector<Bits>(bytes.begin(), bytes.end()));
    observe_digest(
        label, probe.run("tex.2d.v4.f32.f32", make_texture(array_resource(array), description, &view), rows));
  };
  observe("BC1", CU_RES_VIEW_FORMAT_UNSIGNED_BC1, random_bytes(8 * blocks, random));
  observe("BC2", CU_RES_VIEW_FORMAT_UNSIGNED_BC2, random_bytes(16 * blocks, random));
  observe("BC3", CU_RES_VIEW_FORMAT_UNSIGNED_BC3, random_bytes(16 * blocks, random));
  observe("BC4", CU_RES_VIEW_FORMAT_UNSIGNED_BC4, random_bytes(8 * blocks, random));
  observe("signed BC4", CU_RES_VIEW_FORMAT_SIGNED_BC4, random_bytes(8 * blocks, random));
  observe("BC5", CU_RES_VIEW_FORMAT_UNSIGNED_BC5, random_bytes(16 * blocks, random));
  observe("signed BC5", CU_RES_VIEW_FORMAT_SIGNED_BC5, random_bytes(16 * blocks, random));

  // Random blocks of one mode, whose next six bits count up: in BC7 they choose the partition.
  const auto blocks_of_mode = [&](unsigned mode, unsigned mode_bits) {
    auto bytes = random_bytes(16 * blocks, random);
    for (std::size_t block = 0; block < blocks; ++block) {
      const Bits kept = (bytes[16 * block + 1] << 8) & ~low_bits(mode_bits + 6);
      const Bits head = kept | block << mode_bits | mode;
      bytes[16 * block] = static_cast<std::uint8_t>(head | (bytes[16 * block] & ~low_bits(mode_bits + 6)));
      bytes[16 * block + 1] = static_cast<std::uint8_t>(head >> 8);
    }
    return bytes;
  };
  for (const unsigned mode : {0, 1, 2, 6, 10, 14, 18, 22, 26, 30, 3, 7, 11, 15, 19}) {
    const auto bytes = blocks_of_mode(mode, mode < 2 ? 2 : 5);
    observe(fmt::format("BC6H, mode bits {}", mode), CU_RES_VIEW_FORMAT_UNSIGNED_BC6H, bytes);
    observe(fmt::format("signed BC6H, mode bits {}", mode), CU_RES_VIEW_FORMAT_SIGNED_BC6H, bytes);
  }
  for (unsigned mode = 0; mode <= 8; ++mode) {
    observe(fmt::format("BC7, mode {}", mode), CU_RES_VIEW_FORMAT_UNSIGNED_BC7,
            blocks_of_mode(1 << mode, mode + 1));
  }

  const CUarray packed =
      make_array(texels, CU_AD_FORMAT_UNORM_INT_101010_2, 4, random_bytes(4 * texels.texels(), random));
  const auto texture =
      make_texture(array_resource(packed), sampling(CU_TR_ADDRESS_MODE_CLAMP, CU_TR_FILTER_MODE_POINT));
  observe_digest("10, 10, 10 and 2 bits", probe.run("tex.2d.v4.f32.f32", texture, rows));
}
