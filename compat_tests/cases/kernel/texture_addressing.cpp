// Which texels a fetch reads and how it weighs them: geometries, address modes, filters, gathers and mipmaps.
// Coordinates lie on a coarse lattice, where the GPU's short weights are exact and digests can be compared.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "compat_tests/cases/kernel/support/patterns.hpp"
#include "compat_tests/cases/kernel/support/texture_fixture.hpp"

using namespace corpus;

namespace {

constexpr std::array address_names{"wrap", "clamp", "mirror", "border"};
constexpr std::array filter_names{"point", "linear"};
constexpr std::array filters{CU_TR_FILTER_MODE_POINT, CU_TR_FILTER_MODE_LINEAR};
constexpr unsigned normalized = CU_TRSF_NORMALIZED_COORDINATES;
constexpr unsigned level_count = 3;
const std::string all_geometries = "{1d,2d,3d,a1d,a2d,cube,acube}";

CUDA_RESOURCE_DESC whole_array(const Shape& shape, Random& random) {
  return array_resource(make_array(shape, CU_AD_FORMAT_FLOAT, 4, whole_texels(shape, random)));
}

// The forms, under every address mode and filter, with plain and with normalized coordinates.
void observe_modes(const Probe& probe, const std::string& forms, const TextureGeometry& geometry,
                   const CUDA_RESOURCE_DESC& resource, const std::string& note, Random& random) {
  for (unsigned address = 0; address < address_names.size(); ++address) {
    for (const CUfilter_mode filter : filters) {
      for (const unsigned flags : {0U, normalized}) {
        CUDA_TEXTURE_DESC description = sampling(static_cast<CUaddress_mode>(address), filter, flags);
        std::ranges::copy(std::array{300.F, 400.F, 500.F, 600.F}, description.borderColor);
        const CUtexObject texture = make_texture(resource, description);
        for (const std::string& form : expand(forms)) {
          // A normalized coordinate is rounded, so it must not lie where the choice of texel changes.
          const bool chooses = filter == CU_TR_FILTER_MODE_POINT || form.starts_with("tld4");
          const Lattice lattice{0.25F, chooses && (flags != 0 || geometry.cube()) ? 0.125F : 0, flags != 0};
          observe_digest(fmt::format("{}{}, {}, {}{}", form, note, address_names[address],
                                     filter_names[filter], flags != 0 ? ", normalized" : ""),
                         probe.run(form, texture, lattice_rows(geometry, geometry.shape, lattice, random)));
        }
      }
    }
  }
}

CUDA_RESOURCE_DESC whole_mipmap(const TextureGeometry& geometry, Random& random) {
  Shape shape = geometry.mipmapped;
  const CUDA_ARRAY3D_DESCRIPTOR descriptor{shape.width, shape.height, shape.depth, CU_AD_FORMAT_FLOAT,
                                           4,           shape.flags};
  CUDA_RESOURCE_DESC resource{};
  resource.resType = CU_RESOURCE_TYPE_MIPMAPPED_ARRAY;
  PREPARE(cuMipmappedArrayCreate(&resource.res.mipmap.hMipmappedArray, &descriptor, level_count));
  for (unsigned level = 0; level < level_count; ++level) {
    CUarray array = nullptr;
    PREPARE(cuMipmappedArrayGetLevel(&array, resource.res.mipmap.hMipmappedArray, level));
    write_array(array, shape, whole_texels(shape, random));
    shape = {shape.width / 2, shape.height / 2, shape.flags == 0 ? shape.depth / 2 : shape.depth,
             shape.flags};
  }
  return resource;
}

// Gives each row a level, in halves, and slopes along one axis that span a power of two of texels.
void choose_levels(std::vector<Row>& rows, const TextureGeometry& geometry, Random& random) {
  const std::array sizes{geometry.mipmapped.width, geometry.mipmapped.height, geometry.mipmapped.depth};
  for (Row& row : rows) {
    row[level_word] = word_of(static_cast<float>(random.between(-2, 7)) / 2);
    for (const unsigned slope : {x_slope_word, y_slope_word}) {
      unsigned axis = random.below(geometry.dimensions);
      float texel = 1 / static_cast<float>(sizes[axis]);
      if (geometry.cube()) {  // Along the face, which is two units wide.
        const auto length = [&](unsigned along) { return std::abs(float_of(row[x_word + along])); };
        const float major = std::max({length(0), length(1), length(2)});
        if (length(axis) == major) axis = (axis + 1) % 3;
        texel = 2 * major / static_cast<float>(sizes[0]);
      }
      const int exponent = random.between(-2, 3);
      row[slope + axis] = word_of(std::ldexp(random.one_in(2) ? texel : -texel, exponent));
    }
  }
}

// The GPU finds a cube map's level from gradients in software, now and then far from how it does so for a
// plane, and the manual gives no rule. A result must be one that a level within half of the nominal one
// gives.
void observe_near_level(const Probe& probe, const std::string& form, const std::string& note,
                        CUtexObject texture, std::vector<Row> rows) {
  for (Row& row : rows) {
    const auto part = [&](unsigned word) { return double{float_of(row[word])}; };
    const auto length = [&](double x, double y) {
      const auto along = [&](unsigned axis) {
        return x * part(x_slope_word + axis) + y * part(y_slope_word + axis);
      };
      return std::hypot(along(0), along(1), along(2));
    };
    const double diagonal = std::sqrt(0.5);
    const double longest =
        std::max({length(1, 0), length(0, 1), length(diagonal, diagonal), length(diagonal, -diagonal)});
    const double face = 2 * std::max({std::abs(part(0)), std::abs(part(1)), std::abs(part(2))});
    const auto texels = static_cast<double>(texture_geometry("cube").mipmapped.width);
    row[level_word] = word_of(static_cast<float>(std::log2(longest / face * texels)));
  }
  const std::vector<Bits> results = probe.run(form, texture, rows);
  std::vector<float> least(results.size(), 256);
  std::vector<float> greatest(results.size(), 0);
  for (int step = -8; step <= 8; ++step) {
    std::vector<Row> moved = rows;
    for (Row& row : moved)
      row[level_word] = word_of((std::round(float_of(row[level_word]) * 16) + static_cast<float>(step)) / 16);
    const std::vector<Bits> values = probe.run(replace_all(form, "grad", "level"), texture, moved);
    for (std::size_t index = 0; index < values.size(); ++index) {
      least[index] = std::min(least[index], float_of(values[index]));
      greatest[index] = std::max(greatest[index], float_of(values[index]));
    }
  }
  std::size_t outside = 0;
  for (std::size_t index = 0; index < results.size(); ++index) {
    // The rounding of weights may move a value by a 256th of the range.
    outside += float_of(results[index]) >= least[index] - 1 && float_of(results[index]) <= greatest[index] + 1
                   ? 0
                   : 1;
  }
  observe_outliers(form + note, outside, results);
}

// `opcodes` is a pattern for what comes before the geometry.
void observe_mipmaps(const std::string& opcodes) {
  Probe::Forms forms;
  add_texture_forms(forms, opcodes + all_geometries + ".v4.f32.f32");
  add_texture_forms(forms, "tex.level.{cube,acube}.v4.f32.f32");
  add_texture_forms(forms, opcodes + "2d.v2.f16x2.f32");
  // The driver refuses to load a kernel that asks a texture object for its layers or levels.
  const std::vector<std::string> queries = expand("txq.{width,height,depth}.b32");
  const std::vector<std::string> level_queries = expand("txq.level.{width,height,depth}.b32");
  for (const std::string& query : queries) forms[query] = query + " d0, [object];";
  for (const std::string& query : level_queries) forms[query] = query + " d0, [object], w0;";
  const Probe probe{forms};
  Random random{"mipmaps"};

  for (const TextureGeometry& geometry : texture_geometries()) {
    const CUDA_RESOURCE_DESC resource = whole_mipmap(geometry, random);
    CUDA_TEXTURE_DESC description = sampling(CU_TR_ADDRESS_MODE_CLAMP, CU_TR_FILTER_MODE_POINT, normalized);
    const auto observe = [&](const std::string& note, const char* types = ".v4.f32.f32") {
      const bool point = description.filterMode == CU_TR_FILTER_MODE_POINT;
      std::vector<Row> rows =
          lattice_rows(geometry, geometry.mipmapped, {point ? 1.F : 2.F, point ? 0.5F : 0, true}, random);
      choose_levels(rows, geometry, random);
      const CUtexObject texture = make_texture(resource, description);
      for (const std::string& form : expand(opcodes + geometry.name + types)) {
        if (geometry.cube() && form.starts_with("tex.grad") &&
            description.mipmapFilterMode == CU_TR_FILTER_MODE_LINEAR) {
          observe_near_level(probe, form, note, texture, rows);
        } else {
          observe_digest(form + note, probe.run(form, texture, rows));
        }
      }
      return texture;
    };
    observe(", no level allowed");
    description.maxMipmapLevelClamp = 8;
    if (geometry.name == "2d") observe("", ".v2.f16x2.f32");
    for (const CUfilter_mode between : filters) {
      for (const CUfilter_mode within : filters) {
        description.mipmapFilterMode = between;
        description.filterMode = within;
        observe(
            fmt::format(", {} within and {} between levels", filter_names[within], filter_names[between]));
      }
    }
    description.filterMode = CU_TR_FILTER_MODE_POINT;
    description.mipmapLevelBias = 1;
    observe(", biased");
    description.mipmapLevelBias = 0;
    description.minMipmapLevelClamp = 0.5F;
    description.maxMipmapLevelClamp = 1.5F;
    const CUtexObject texture = observe(", clamped");
    for (const std::string& query : queries) {
      compat::observe(query + " of " + geometry.name, probe.run(query, texture, {Row{}})[0]);
    }
    for (const std::string& query : level_queries) {
      compat::observe(query + " of " + geometry.name, probe.run(query, texture, {Row{1}})[0]);
    }
  }
}

}  // namespace

COMPAT_CASE("texture/every geometry under every address mode and filter") {
  Probe::Forms forms;
  add_texture_forms(forms, "tex." + all_geometries + ".v4.f32.f32");
  add_texture_forms(forms, "tex.{1d,2d,3d,a1d,a2d}.v4.f32.{f32 with an offset,s32}");
  add_texture_forms(forms, "{tex{,.base},tld4.r}.2d.v4.f32.f32{, with residency}");
  add_texture_forms(forms, "tld4.{r,g,b,a}.{2d,a2d,cube,acube}.v4.f32.f32");
  add_texture_forms(forms, "tex.base." + all_geometries + ".v2.f16x2.f32");
  add_texture_forms(forms, "tld4.g.2d.v4.f32.f32 with an offset");
  const Probe probe{forms};
  Random random{"addressing"};

  for (const TextureGeometry& geometry : texture_geometries()) {
    const CUDA_RESOURCE_DESC resource = whole_array(geometry.shape, random);
    const std::string form = "tex." + geometry.name + ".v4.f32.f32";
    observe_modes(probe, form, geometry, resource, "", random);
    const auto observe = [&](const std::string& name, const CUDA_TEXTURE_DESC& description, const char* note,
                             Lattice lattice) {
      observe_digest(name + note, probe.run(name, make_texture(resource, description),
                                            lattice_rows(geometry, geometry.shape, lattice, random)));
    };
    observe("tex.base." + geometry.name + ".v2.f16x2.f32",
            sampling(CU_TR_ADDRESS_MODE_CLAMP, CU_TR_FILTER_MODE_POINT, normalized), "",
            {0.25F, 0.125F, true});
    if (geometry.cube()) {
      observe(
          form,
          sampling(CU_TR_ADDRESS_MODE_CLAMP, CU_TR_FILTER_MODE_LINEAR, normalized | CU_TRSF_SEAMLESS_CUBEMAP),
          ", seamless", {0.25F, 0, true});
    } else {
      CUDA_TEXTURE_DESC mixed = sampling(CU_TR_ADDRESS_MODE_MIRROR, CU_TR_FILTER_MODE_LINEAR, normalized);
      mixed.addressMode[1] = CU_TR_ADDRESS_MODE_BORDER;
      mixed.addressMode[2] = CU_TR_ADDRESS_MODE_WRAP;
      observe(form, mixed, ", a mode for each axis", {0.25F, 0, true});
      observe(form + " with an offset", mixed, "", {0.25F, 0, true});

      std::vector<Row> rows = lattice_rows(geometry, geometry.shape, {1, 0, false}, random);
      for (Row& row : rows) {
        for (unsigned axis = 0; axis < 3; ++axis) row[axis] = static_cast<int>(float_of(row[axis]));
      }
      const std::string by_index = "tex." + geometry.name + ".v4.f32.s32";
      observe_digest(
          by_index,
          probe.run(by_index,
                    make_texture(resource, sampling(CU_TR_ADDRESS_MODE_CLAMP, CU_TR_FILTER_MODE_POINT)),
                    rows));
    }
    if (geometry.cube() || geometry.name == "a2d") {
      for (const std::string& gather : expand("tld4.{r,g,b,a}." + geometry.name + ".v4.f32.f32")) {
        observe(gather, sampling(CU_TR_ADDRESS_MODE_CLAMP, CU_TR_FILTER_MODE_POINT, normalized), "",
                {0.25F, 0.125F, true});
      }
    }
  }

  const TextureGeometry& plane = texture_geometry("2d");
  const Shape gathered{plane.shape.width, plane.shape.height, 0, CUDA_ARRAY3D_TEXTURE_GATHER};
  const CUDA_RESOURCE_DESC resource = whole_array(gathered, random);
  observe_modes(probe, "tld4.r.2d.v4.f32.f32", plane, resource, "", random);
  const CUtexObject clamped =
      make_texture(resource, sampling(CU_TR_ADDRESS_MODE_CLAMP, CU_TR_FILTER_MODE_POINT));
  for (const std::string& form :
       expand("{tld4.{g,b,a}.2d.v4.f32.f32,tld4.g.2d.v4.f32.f32 with an offset,"
              "tex.base.2d.v4.f32.f32,{tex,tld4.r}.2d.v4.f32.f32 with residency}")) {
    observe_digest(form,
                   probe.run(form, clamped, lattice_rows(plane, plane.shape, {0.25F, 0, false}, random)));
  }

  constexpr float infinity = std::numeric_limits<float>::infinity();
  std::vector<Row> extremes;
  for (const float x : {infinity, -infinity, std::nanf(""), 1e30F, -1e30F, 3e9F, -0.F, 1e-40F}) {
    extremes.push_back({word_of(x), word_of(0.5F)});
  }
  for (unsigned address = 0; address < address_names.size(); ++address) {
    const auto description =
        sampling(static_cast<CUaddress_mode>(address), CU_TR_FILTER_MODE_POINT, normalized);
    observe_digest(fmt::format("extreme coordinates, {}", address_names[address]),
                   probe.run("tex.2d.v4.f32.f32", make_texture(resource, description), extremes));
  }

  const Shape padded{32, plane.shape.height};
  CUDA_RESOURCE_DESC pitched{};
  pitched.resType = CU_RESOURCE_TYPE_PITCH2D;
  pitched.res.pitch2D = {DeviceArray{whole_texels(padded, random)}.address(),
                         CU_AD_FORMAT_FLOAT,
                         4,
                         plane.shape.width,
                         plane.shape.height,
                         padded.width * 16};
  observe_modes(probe, "tex.2d.v4.f32.f32", plane, pitched, " of pitched memory", random);
}

COMPAT_CASE("texture/mipmap levels are chosen, biased, clamped and blended") {
  observe_mipmaps("tex{,.level}.");
}

COMPAT_CASE("texture/gradients choose the mipmap level") { observe_mipmaps("tex.grad."); }
