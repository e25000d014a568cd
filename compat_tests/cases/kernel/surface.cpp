// Surface loads, stores and queries: every geometry, width and way of handling a coordinate out of range.
#include <fmt/core.h>

#include <algorithm>

#include "compat_tests/cases/kernel/support/operands.hpp"
#include "compat_tests/cases/kernel/support/patterns.hpp"
#include "compat_tests/cases/kernel/support/probe.hpp"

namespace {

using corpus::Row;
using corpus::Shape;

// A row holds the byte offset in w0, y in w1, z or the layer in w2, and the data to store from w4 on.
struct Geometry {
  std::string name;
  std::string coordinates;
  Shape shape;
};

const std::vector<Geometry> geometries{
    {"1d", "{w0}", {11}},
    {"2d", "{w0, w1}", {7, 5}},
    {"3d", "{w0, w1, w2, w2}", {5, 4, 3}},
    {"a1d", "{w2, w0}", {7, 0, 3, CUDA_ARRAY3D_LAYERED}},
    {"a2d", "{w2, w0, w1, w1}", {5, 4, 3, CUDA_ARRAY3D_LAYERED}},
};

struct Access {
  unsigned count;
  unsigned bits;

  [[nodiscard]] unsigned bytes() const { return count * bits / 8; }
  [[nodiscard]] std::string registers() const {
    return corpus::register_list(bits == 64 ? "x" : bits == 32 ? "d" : "h", count);
  }
  [[nodiscard]] std::string form(std::string_view opcode, const Geometry& geometry,
                                 std::string_view mode) const {
    return fmt::format("{}.b.{}{}.b{}.{}", opcode, geometry.name,
                       count == 1 ? "" : fmt::format(".v{}", count), bits, mode);
  }
};

const std::vector<Access> accesses{{1, 8},  {1, 16}, {1, 32}, {1, 64}, {2, 8}, {2, 16},
                                   {2, 32}, {2, 64}, {4, 8},  {4, 16}, {4, 32}};
constexpr std::array modes{"trap", "clamp", "zero"};

corpus::Probe::Forms surface_forms() {
  std::string data = "mov.b64 x0, {w4, w5}; mov.b64 x1, {w6, w7}; ";
  for (unsigned index = 0; index < 4; ++index) {
    data += fmt::format("mov.b32 d{0}, w{1}; cvt.u16.u32 h{0}, w{1}; ", index, 4 + index);
  }
  corpus::Probe::Forms forms;
  for (const Geometry& geometry : geometries) {
    for (const Access& access : accesses) {
      for (const char* mode : modes) {
        const std::string load = access.form("suld", geometry, mode);
        const std::string store = access.form("sust", geometry, mode);
        forms[load] = fmt::format("{} {}, [object, {}];", load, access.registers(), geometry.coordinates);
        forms[store] =
            fmt::format("{}{} [object, {}], {};", data, store, geometry.coordinates, access.registers());
      }
    }
  }
  for (const std::string& query : corpus::expand("suq.{width,height,depth}.b32")) {
    forms[query] = query + " d0, [object];";
  }
  return forms;
}

// An array of random texels of one size, and its surface.
struct Surface {
  Surface(Shape extent, unsigned bytes, corpus::Random& random)
      : Surface{extent,
                bytes == 1   ? CU_AD_FORMAT_UNSIGNED_INT8
                : bytes == 2 ? CU_AD_FORMAT_UNSIGNED_INT16
                             : CU_AD_FORMAT_UNSIGNED_INT32,
                std::max(1U, bytes / 4), bytes, random} {}

  Surface(Shape extent, CUarray_format format, unsigned channels, unsigned bytes, corpus::Random& random)
      : shape{extent}, texel_bytes{bytes} {
    shape.flags |= CUDA_ARRAY3D_SURFACE_LDST;
    array = make_array(shape, format, channels, random_bytes(shape.texels() * bytes, random));
    const CUDA_RESOURCE_DESC resource{.resType = CU_RESOURCE_TYPE_ARRAY, .res = {.array = {array}}};
    PREPARE(cuSurfObjectCreate(&object, &resource));
  }

  Shape shape;
  unsigned texel_bytes;
  CUarray array = nullptr;
  CUsurfObject object = 0;
};

// `margin` is how far outside the array a coordinate may lie.
std::vector<Row> random_rows(const Surface& surface, unsigned access_bytes, int margin,
                             corpus::Random& random) {
  const auto coordinate = [&](std::size_t size) {
    return static_cast<std::uint32_t>(
        random.between(-margin, std::max(static_cast<int>(size), 1) - 1 + margin));
  };
  std::vector<Row> rows(48);
  for (Row& row : rows) {
    for (std::uint32_t& word : row) word = static_cast<std::uint32_t>(random.bits());
    row[0] = coordinate(surface.shape.width * surface.texel_bytes / access_bytes) * access_bytes;
    row[1] = coordinate(surface.shape.height);
    row[2] = coordinate(surface.shape.depth);
  }
  return rows;
}

void observe_write(const corpus::Probe& probe, const std::string& form, const std::string& note,
                   const Surface& surface, const std::vector<Row>& rows) {
  (void)probe.run(form, surface.object, rows, 1);
  const auto bytes = read_array(surface.array, surface.shape, surface.texel_bytes);
  corpus::observe_digest(form + note, std::vector<corpus::Bits>(bytes.begin(), bytes.end()));
}

void observe_access(const corpus::Probe& probe, const Geometry& geometry, const Access& access,
                    const Surface& surface, const std::string& note, corpus::Random& random) {
  for (const std::string_view mode : modes) {
    const std::vector<Row> rows = random_rows(surface, access.bytes(), mode == "trap" ? 0 : 1, random);
    const std::string load = access.form("suld", geometry, mode);
    corpus::observe_digest(load + note, probe.run(load, surface.object, rows));
    const std::string store = access.form("sust", geometry, mode);
    observe_write(probe, store, note, surface, rows);
  }
}

}  // namespace

COMPAT_CASE("surface/loads and stores clamp, give zero or stay in range") {
  const corpus::Probe probe{surface_forms()};
  corpus::Random random{"surface"};
  for (const Geometry& geometry : geometries) {
    for (const Access& access : accesses) {
      observe_access(probe, geometry, access, {geometry.shape, access.bytes(), random}, "", random);
    }
  }
  const Shape cube{4, 4, 6, CUDA_ARRAY3D_CUBEMAP};
  const Shape cubes{4, 4, 12, CUDA_ARRAY3D_CUBEMAP | CUDA_ARRAY3D_LAYERED};
  observe_access(probe, geometries[4], {1, 32}, {cube, 4, random}, " of a cube map", random);
  observe_access(probe, geometries[4], {1, 32}, {cubes, 4, random}, " of layered cube maps", random);
  observe_access(probe, geometries[1], {1, 8}, {{8, 5}, 4, random}, " of part of a texel", random);
  observe_access(probe, geometries[1], {1, 32}, {{16, 5}, 1, random}, " of several texels", random);

  for (const Geometry& geometry : geometries) {
    const Surface surface{geometry.shape, 4, random};
    for (const std::string& query : corpus::expand("suq.{width,height,depth}.b32")) {
      compat::observe(query + " of " + geometry.name, probe.run(query, surface.object, {Row{}})[0]);
    }
  }
}

COMPAT_CASE("surface/reductions count x in bytes or in texels") {
  corpus::Probe::Forms forms;
  const auto spellings = [](const Geometry& geometry) {
    return corpus::expand(fmt::format(
        "sured.{{b.{{{{add,min,max}}.{0}.{{u32,s32,u64}},{{min,max}}.{0}.s64,{{and,or}}.{0}.b32}},"
        "p.{{{{add,min,max,and,or}}.{0}.b32,{{min,max}}.{0}.b64}}}}.{1}",
        geometry.name, geometry.name == "2d" ? "{trap,clamp,zero}" : "zero"));
  };
  for (const Geometry& geometry : std::span{geometries}.first(3)) {
    for (const std::string& form : spellings(geometry)) {
      forms[form] = fmt::format("mov.b64 x0, {{w4, w5}}; {} [object, {}], {};", form, geometry.coordinates,
                                form.find("64") != std::string::npos ? "x0" : "w4");
    }
  }
  const corpus::Probe probe{forms};
  corpus::Random random{"reductions"};
  for (const Geometry& geometry : std::span{geometries}.first(3)) {
    for (const std::string& form : spellings(geometry)) {
      const unsigned bytes = form.find("64") != std::string::npos ? 8 : 4;
      for (const bool is_signed : {false, true}) {
        const Surface surface{geometry.shape,
                              is_signed ? CU_AD_FORMAT_SIGNED_INT32 : CU_AD_FORMAT_UNSIGNED_INT32, bytes / 4,
                              bytes, random};
        std::vector<Row> rows = random_rows(surface, bytes, form.ends_with("trap") ? 0 : 1, random);
        for (Row& row : rows)
          row[0] = static_cast<int>(row[0]) / static_cast<int>(form.starts_with("sured.p") ? bytes : 1);
        observe_write(probe, form, is_signed ? " of signed texels" : "", surface, rows);
      }
    }
  }
}

COMPAT_CASE("surface/a formatted store converts each channel") {
  corpus::Probe::Forms forms;
  for (const Geometry& geometry : geometries) {
    for (const unsigned count : {1, 2, 4}) {
      for (const char* mode : modes) {
        const std::string form =
            corpus::replace_all(Access{count, 32}.form("sust", geometry, mode), "sust.b", "sust.p");
        forms[form] = fmt::format("{} [object, {}], {};", form, geometry.coordinates,
                                  corpus::register_list("w", count, 4));
      }
    }
  }
  const corpus::Probe probe{forms};
  corpus::Random random{"formatted"};
  for (const auto& [form, code] : forms) {
    const Surface surface{std::ranges::find(geometries, corpus::split(form, '.')[2], &Geometry::name)->shape,
                          8, random};
    std::vector<Row> rows = random_rows(surface, 8, form.ends_with("trap") ? 0 : 1, random);
    for (Row& row : rows) row[0] = static_cast<int>(row[0]) / 8;
    observe_write(probe, form, "", surface, rows);
  }

  struct Format {
    CUarray_format format;
    unsigned bytes;
    const char* operand;
  };
  for (const auto& [format, bytes, operand] :
       std::initializer_list<Format>{{CU_AD_FORMAT_UNSIGNED_INT8, 1, "u32"},
                                     {CU_AD_FORMAT_UNSIGNED_INT16, 2, "u32"},
                                     {CU_AD_FORMAT_SIGNED_INT8, 1, "s32"},
                                     {CU_AD_FORMAT_SIGNED_INT16, 2, "s32"},
                                     {CU_AD_FORMAT_SIGNED_INT32, 4, "s32"},
                                     {CU_AD_FORMAT_HALF, 2, "f32"},
                                     {CU_AD_FORMAT_FLOAT, 4, "f32"},
                                     {CU_AD_FORMAT_UNORM_INT8X4, 1, "f32"},
                                     {CU_AD_FORMAT_UNORM_INT16X4, 2, "f32"},
                                     {CU_AD_FORMAT_SNORM_INT8X4, 1, "f32"},
                                     {CU_AD_FORMAT_SNORM_INT16X4, 2, "f32"},
                                     {CU_AD_FORMAT_UNORM_INT_101010_2, 1, "f32"}}) {
    const corpus::Column values = corpus::make_operands({operand})[0];
    std::vector<Row> rows(values.size());
    for (std::uint32_t index = 0; index < rows.size(); ++index) {
      const auto word = static_cast<std::uint32_t>(values[index]);
      const auto fraction =
          static_cast<std::uint32_t>(corpus::f32.encode(random.between(-1200, 1200) / 1024.0));
      rows[index] = {index, 0, 0, 0, word, fraction, index - 300, fraction};
    }
    observe_write(probe, "sust.p.1d.v4.b32.trap", fmt::format(" in format {:#x}", static_cast<int>(format)),
                  {{rows.size()}, format, 4, 4 * bytes, random}, rows);
  }
}
