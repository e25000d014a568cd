// Textures of known content, the coordinates to sample them at, and the instructions that do it.
#include "compat_tests/cases/kernel/support/texture_fixture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "compat_tests/cases/kernel/support/patterns.hpp"

namespace corpus {
namespace {

// An operand with a component for each dimension; PTX pads three to four.
std::string vector_at(unsigned word, unsigned dimensions) {
  if (dimensions < 3) return register_list("w", dimensions, word);
  return fmt::format("{{w{0}, w{1}, w{2}, w{2}}}", word, word + 1, word + 2);
}

std::string texture_code(const std::string& label) {
  const std::string form = label.substr(0, label.find(' '));
  const auto has = [&](std::string_view part) { return label.find(part) != std::string::npos; };
  const auto& geometry = *std::ranges::find_if(texture_geometries(), [&](const TextureGeometry& candidate) {
    return has('.' + candidate.name + '.');
  });
  std::string code =
      form + ' ' + (has(".f16x2") ? register_list("d", 2) : register_list(has(".f16") ? "h" : "d", 4));
  code += fmt::format("{}, [object, {}]", has("residency") ? "|p" : "", geometry.coordinates);
  if (has(".level")) code += fmt::format(", w{}", int{level_word});
  if (has(".grad")) {
    code += ", " + vector_at(x_slope_word, geometry.dimensions) + ", " +
            vector_at(y_slope_word, geometry.dimensions);
  }
  if (has("offset")) code += ", " + vector_at(offset_word, geometry.dimensions);
  return code + (has("residency") ? "; selp.b32 d3, 1, 0, p;" : ";");
}

// A direction that meets a face on the lattice. One coordinate stays off the face's edges, since the weights
// at a seamless corner are thirds.
void aim_at_cube(Row& row, std::size_t side, Lattice lattice, Random& random) {
  const auto texels = static_cast<float>(side);
  const auto on_face = [&](int margin) {
    const int steps = static_cast<int>(texels / lattice.step);
    const float texel =
        lattice.phase + lattice.step * static_cast<float>(random.between(margin, steps - 1 - margin));
    return 2 * texel / texels - 1;
  };
  std::array direction{random.one_in(2) ? 1.F : -1.F, on_face(1), on_face(2)};
  if (random.one_in(2)) std::swap(direction[1], direction[2]);
  std::ranges::rotate(direction, direction.begin() + random.between(0, 2));
  const float length = random.one_in(2) ? 1 : 4;
  for (unsigned axis = 0; axis < 3; ++axis) row[x_word + axis] = word_of(direction[axis] * length);
}

}  // namespace

const std::vector<TextureGeometry>& texture_geometries() {
  constexpr unsigned layered = CUDA_ARRAY3D_LAYERED;
  constexpr unsigned cube = CUDA_ARRAY3D_CUBEMAP;
  static const std::vector<TextureGeometry> all{
      {"1d", 1, "{w0}", {11}, {16}},
      {"2d", 2, "{w0, w1}", {7, 5}, {16, 8}},
      {"3d", 3, "{w0, w1, w2, w2}", {5, 6, 3}, {8, 4, 4}},
      {"a1d", 1, "{w3, w0}", {7, 0, 3, layered}, {16, 0, 3, layered}},
      {"a2d", 2, "{w3, w0, w1, w1}", {5, 6, 3, layered}, {8, 16, 3, layered}},
      {"cube", 3, "{w0, w1, w2, w2}", {4, 4, 6, cube}, {16, 16, 6, cube}},
      {"acube", 3, "{w3, w0, w1, w2}", {4, 4, 18, cube | layered}, {16, 16, 18, cube | layered}},
  };
  return all;
}

const TextureGeometry& texture_geometry(std::string_view name) {
  return *std::ranges::find(texture_geometries(), name, &TextureGeometry::name);
}

void add_texture_forms(Probe::Forms& forms, std::string_view pattern) {
  for (const std::string& label : expand(pattern)) forms[label] = texture_code(label);
}

std::vector<std::uint8_t> whole_texels(const Shape& shape, Random& random) {
  std::vector<float> values(4 * shape.texels());
  for (float& value : values) value = static_cast<float>(random.below(256));
  std::vector<std::uint8_t> bytes(values.size() * sizeof(float));
  std::memcpy(bytes.data(), values.data(), bytes.size());
  return bytes;
}

CUDA_RESOURCE_DESC array_resource(CUarray array) {
  CUDA_RESOURCE_DESC resource{};
  resource.resType = CU_RESOURCE_TYPE_ARRAY;
  resource.res.array.hArray = array;
  return resource;
}

CUDA_TEXTURE_DESC sampling(CUaddress_mode address, CUfilter_mode filter, unsigned flags) {
  return {.addressMode = {address, address, address}, .filterMode = filter, .flags = flags};
}

CUtexObject make_texture(const CUDA_RESOURCE_DESC& resource, const CUDA_TEXTURE_DESC& description,
                         const CUDA_RESOURCE_VIEW_DESC* view) {
  CUtexObject texture = 0;
  PREPARE(cuTexObjectCreate(&texture, &resource, &description, view));
  return texture;
}

std::vector<Row> lattice_rows(const TextureGeometry& geometry, const Shape& shape, Lattice lattice,
                              Random& random) {
  const std::array sizes{shape.width, shape.height, shape.depth};
  std::vector<Row> rows(96);
  for (Row& row : rows) {
    row[layer_word] = random.below(4);  // One past the last layer too.
    for (unsigned axis = 0; axis < geometry.dimensions; ++axis) {
      const auto size = static_cast<float>(sizes[axis]);
      const int steps = static_cast<int>(size / lattice.step);
      const int step =
          random.one_in(3) ? random.between(-2 * steps, 3 * steps) : random.between(-2, steps + 1);
      const float texel = lattice.phase + lattice.step * static_cast<float>(step);
      row[x_word + axis] = word_of(lattice.normalized ? texel / size : texel);
      row[offset_word + axis] = random.between(-8, 7);
    }
    if (geometry.cube()) aim_at_cube(row, shape.width, lattice, random);
  }
  return rows;
}

std::uint32_t word_of(float value) { return std::bit_cast<std::uint32_t>(value); }

float float_of(Bits word) { return std::bit_cast<float>(static_cast<std::uint32_t>(word)); }

}  // namespace corpus
