// What a recording from the GPU cannot show of textures, surfaces and matrices: reports, refusals, and that
// no coordinate leads outside an array.
#include <doctest/doctest.h>

#include <bit>
#include <limits>
#include <random>

#include "cpu_driver/interpreter/tests/rig.hpp"
#include "cpu_driver/interpreter/texture/interior.hpp"
#include "cpu_driver/interpreter/texture/sampler.hpp"

using namespace opencudart::cpu;
using namespace testing;

namespace {

// A texture of one float for each texel, in the middle of a buffer that is NaN elsewhere.
struct FencedTexture {
  FencedTexture(size_t width, size_t height, size_t depth, unsigned array_flags) {
    const TexelGrid grid{reinterpret_cast<std::byte*>(&buffer[buffer.size() / 2]),
                         sizeof(float),
                         width,
                         height,
                         depth,
                         (width + 2) * sizeof(float)};
    for (size_t index = 0; index < width * height * depth; ++index) {
      *reinterpret_cast<float*>(grid.at(index % width, index / width % height, index / width / height)) =
          static_cast<float>(index);
    }
    texture.array_flags = array_flags;
    texture.levels = {grid};
  }

  std::vector<float> buffer = std::vector<float>(4096, std::numeric_limits<float>::quiet_NaN());
  Texture texture;
};

CUDA_TEXTURE_DESC random_sampling(std::mt19937& random) {
  const auto mode = [&] { return static_cast<CUaddress_mode>(random() % 4); };
  const auto flag = [&](unsigned bit) { return random() % 2 == 0 ? bit : 0; };
  return {.addressMode = {mode(), mode(), mode()},
          .filterMode = static_cast<CUfilter_mode>(random() % 2),
          .flags = flag(CU_TRSF_NORMALIZED_COORDINATES) | flag(CU_TRSF_SEAMLESS_CUBEMAP)};
}

// Near the texture as a rule, but any bits at all now and then.
float random_coordinate(std::mt19937& random) {
  const auto bits = static_cast<uint32_t>(random());
  constexpr float infinity = std::numeric_limits<float>::infinity();
  if (bits % 16 == 0) return std::array{0.F, infinity, -infinity, infinity * 0}[random() % 4];
  if (bits % 4 == 0) return std::bit_cast<float>(bits);
  return std::uniform_real_distribution<float>{-0.25F, bits % 2 == 0 ? 1.25F : 8}(random);
}

bool is_number(const Texel& texel) {
  return std::ranges::none_of(std::bit_cast<Colour>(texel), [](float value) { return std::isnan(value); });
}

bool mentions(const LaunchResult& result, std::string_view text) {
  return result.report().find(text) != std::string::npos;
}

}  // namespace

TEST_CASE("no lookup leaves its texture, even one of another geometry") {
  std::mt19937 random{1};
  const std::array<Geometry, 7> geometries{
      {{1}, {2}, {3}, {1, true}, {2, true}, {3, false, true}, {3, true, true}}};
  size_t strays = 0;
  for (int trial = 0; trial < 20000; ++trial) {
    FencedTexture fenced{
        1 + random() % 6, 1 + random() % 6, 1 + random() % 13,
        std::array<unsigned, 3>{0, CUDA_ARRAY3D_LAYERED, CUDA_ARRAY3D_CUBEMAP}[random() % 3]};
    fenced.texture.sampling = random_sampling(random);
    const Sampler sampler{fenced.texture, geometries[random() % geometries.size()]};
    const auto small = [&] { return static_cast<int32_t>(random() % 16) - 8; };
    const Lookup lookup{{random_coordinate(random), random_coordinate(random), random_coordinate(random)},
                        static_cast<uint32_t>(small()),
                        {small(), small(), small()}};
    const bool stays = is_number(sampler.sample(lookup, random_coordinate(random))) &&
                       is_number(sampler.gather(lookup, 0)) &&
                       is_number(sampler.fetch(lookup.offset, lookup.layer, 0));
    strays += stays ? 0 : 1;
  }
  CHECK(strays == 0);
}

TEST_CASE("a texture of which its allocation holds nothing gives zeros") {
  FencedTexture fenced{0, 1, 1, 0};
  fenced.texture.resource = CU_RESOURCE_TYPE_PITCH2D;
  fenced.texture.sampling.flags = CU_TRSF_NORMALIZED_COORDINATES;
  const Sampler sampler{fenced.texture, {2}};
  CHECK(sampler.sample({{0.5F, 0.5F}}, std::nullopt) == Texel{});
  CHECK(sampler.gather({{0.5F, 0.5F}}, 0) == Texel{});
}

TEST_CASE("the longest texture over linear memory overflows no index") {
  Texture texture{
      .resource = CU_RESOURCE_TYPE_LINEAR,
      .sampling = {.addressMode = {CU_TR_ADDRESS_MODE_MIRROR}, .flags = CU_TRSF_NORMALIZED_COORDINATES},
      .levels = {{.element_size = 4, .width = 1 << 30}}};
  CHECK(Sampler{texture, {2}}.gather({{-0.5F}}, 0) == Texel{});
  texture.format = CU_AD_FORMAT_BC4_UNORM;
  texture.levels = {{.element_size = 8, .width = 1 << 29}};
  CHECK(Sampler{texture, {1}}.size_of(0)[0] == 1 << 30);
}

TEST_CASE("the short way for interior texels gives the sampler's bits") {
  std::mt19937 random{2};
  FencedTexture fenced{7, 6, 1, 0};
  int sampled = 0;
  for (int trial = 0; trial < 500; ++trial) {
    fenced.texture.sampling = random_sampling(random);
    Lanes<float> xs;
    Lanes<float> ys;
    for (Lanes<float>* row : {&xs, &ys})
      std::ranges::generate(*row, [&] { return random_coordinate(random); });
    Lanes<Texel> texels{};
    for (const unsigned lane :
         LanesOf{sample_interior(fenced.texture, xs.data(), ys.data(), all_lanes, texels)}) {
      REQUIRE(texels[lane] == Sampler{fenced.texture, {2}}.sample({{xs[lane], ys[lane]}}, std::nullopt));
      ++sampled;
    }
  }
  CHECK(sampled > 1000);
}

TEST_CASE("each lane may name its own texture, and a destroyed one is reported") {
  const FencedTexture narrow{3, 1, 1, 0};
  const FencedTexture wide{5, 1, 1, 0};
  const std::array handles{textures().insert(narrow.texture), textures().insert(wide.texture)};
  const Rig rig{
      "ld.u32 r, [own]; cvt.u64.u32 x, r; tex.2d.v4.u32.f32 {r, _, _, _}, [x, {100.0, 0.5}]; st.u32 [own], "
      "r;"};
  const auto run = [&] {
    for (size_t lane = 0; lane < warp_size; ++lane) rig.cell(lane) = handles[lane % 2];
    return rig.run({.block = {warp_size, 1, 1}});
  };
  REQUIRE(run().status == CUDA_SUCCESS);
  CHECK(std::bit_cast<float>(rig.cell(30)) == 2);
  CHECK(std::bit_cast<float>(rig.cell(31)) == 4);

  textures().remove(handles[1]);
  const LaunchResult result = run();
  CHECK(result.status == CUDA_ERROR_ILLEGAL_ADDRESS);
  CHECK(mentions(result, "invalid texture object"));
  CHECK(mentions(result, "thread (1,0,0)"));
  textures().remove(handles[0]);
}

TEST_CASE("a surface access that is out of range or misaligned is reported") {
  const auto handle = surfaces().insert({ArrayStorage::create({8, 2, 0, CU_AD_FORMAT_FLOAT, 1, 0})});
  const Rig rig{"ld.u32 r, [cells]; mov.u64 x, " + std::to_string(handle) +
                "; sust.b.2d.b32.trap [x, {r, 1}], {r};"};
  const auto store_at = [&](uint32_t x) {
    rig.cell(0) = x;
    return rig.run({});
  };
  CHECK(store_at(28).status == CUDA_SUCCESS);
  CHECK(mentions(store_at(32),
                 "write of 4 bytes at x = 32 bytes, y = 1, z = 0\n  the surface has 32 bytes x 2 x 1"));
  CHECK(store_at(3).status == CUDA_ERROR_MISALIGNED_ADDRESS);
  surfaces().remove(handle);
}

TEST_CASE("every row of a matrix is checked") {
  const Rig rig{
      "ld.u32 s, [cells]; .reg .b32 f<8>; "
      "wmma.load.c.sync.aligned.row.m16n16k16.f32 {f0, f1, f2, f3, f4, f5, f6, f7}, [cells], s;"};
  rig.cell(0) = 16;
  CHECK(rig.run({.block = {warp_size, 1, 1}}).status == CUDA_SUCCESS);
  rig.cell(0) = 20;
  CHECK(rig.run({.block = {warp_size, 1, 1}}).status == CUDA_ERROR_ILLEGAL_ADDRESS);
}

TEST_CASE("texture and matrix operands of the wrong shape are refused") {
  const auto complaint = [](const std::string& body) { return refusal_of([&] { Rig{body}; }).message; };
  CHECK(complaint("tex.2d.v4.f32.f32 {r, r, r, r}, [x, {r}];").ends_with("must have 2 coordinates"));
  CHECK(complaint("tex.2d.v4.f32.f32 {r, r, r, r}, [x];").ends_with("an object and its coordinates"));
  CHECK(Rig{"tex.cube.v4.f32.s32 {r, r, r, r}, [x, {r, r, r, r}];"}.run({}).status ==
        CUDA_ERROR_NOT_SUPPORTED);
  CHECK(complaint("suld.b.1d.b32.trap {r}, x;").ends_with("must be in brackets"));
  CHECK(complaint("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {r, s}, {r}, {r}, {r, s};")
            .ends_with("must have 2 elements"));
}
