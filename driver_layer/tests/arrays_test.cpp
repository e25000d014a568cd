// Regions, pitched memory, arrays, textures, surfaces and tensor maps.
#include <vector_types.h>

#include "driver_layer/tests/fixture.hpp"
#include "driver_layer/tests/spy.hpp"

namespace {

struct Half {
  std::uint16_t bits;
};

template <typename... Arguments>
float read_by(const char* name, const Texture& texture, Arguments... arguments) {
  const auto out = *DeviceBuffer<float>::allocate(primary(), 1);
  launch(kernel(name), {}, texture, arguments..., out).value();
  return out.to_vector()->front();
}

}  // namespace

template <>
constexpr Format opencudart::driver::format_of<Half>{CU_AD_FORMAT_HALF, 1};

static_assert(format_of<uchar4> == Format{CU_AD_FORMAT_UNSIGNED_INT8, 4});
static_assert(format_of<float2> == Format{CU_AD_FORMAT_FLOAT, 2});
static_assert(format_of<std::array<short, 2>> == Format{CU_AD_FORMAT_SIGNED_INT16, 2});
static_assert(format_of<unsigned> == Format{CU_AD_FORMAT_UNSIGNED_INT32, 1});

TEST_SUITE_BEGIN("arrays");

TEST_CASE("a kernel writes padded rows, which come back dense") {
  const auto rows = *PitchedBuffer<int>::allocate(primary(), {3, 2, 2});
  CHECK(rows.pitch_bytes() > 3 * sizeof(int));
  OK(launch(kernel("number_rows"), {.grid = 4, .block = 3}, rows, rows.pitch_bytes()));
  CHECK(*rows.to_vector() == Ints{0, 1, 2, 100, 101, 102, 200, 201, 202, 300, 301, 302});
  CHECK(*rows.region({1, 0, 1}, {2, 2})->region({1, 1}, 1)->to_vector() == Ints{302});
}

TEST_CASE("a box passes from part of the host through each kind of memory, and back to another part") {
  const Stream stream = *Stream::create(primary());
  const Extent box{2, 2, 2};
  const Ints source = counting(64);
  const auto pitched = *PitchedBuffer<int>::allocate(primary(), {5, 3, 4})->region({3, 1, 2}, box);
  const auto array = *Array<int>::allocate(primary(), {3, 3, 3})->region({1, 0, 1}, box);
  const auto second = *Array<int>::allocate(primary(), box);
  const auto dense = counting_buffer(8);
  Ints target(12, -1);

  OK(pitched.copy_from({source, {4, 4, 4}, {1, 2, 1}}, stream));
  OK(array.copy_from(pitched, stream));
  OK(array.copy_to(second, stream));
  OK(second.copy_to(*Region<int>::over(dense, box), stream));
  OK(second.copy_to({target, {3, 2, 2}, 1}));
  CHECK(*dense.to_vector() == Ints{25, 26, 29, 30, 41, 42, 45, 46});
  CHECK(target == Ints{-1, 25, 26, -1, 29, 30, -1, 41, 42, -1, 45, 46});
}

TEST_CASE("bad regions and arrays are refused before the driver sees them") {
  const auto rows = *PitchedBuffer<int>::allocate(primary(), {4, 3});
  const auto array = *Array<int>::allocate(primary(), {3, 4});
  const auto copies = SPY(table().Memcpy3DAsync);
  const auto made = SPY(table().Array3DCreate);
  const Ints host(16);
  REFUSED(rows.region({3, 0}, {2, 1}), "a region of 2 x 1 x 1 at (3, 0, 0) does not lie within 4 x 3 x 1");
  REFUSED(rows.region({0, -1}, {1, 2}), "does not lie within");
  REFUSED(rows.region({0, 0, 1}, 1), "does not lie within");
  REFUSED(rows.copy_from(array), "cannot copy a box of 3 x 4 x 1 to one of 4 x 3 x 1");
  REFUSED(rows.copy_from(host), "16 elements do not make a box of 4 x 3 x 1");
  REFUSED(rows.copy_from({host, {4, 4}, {0, 2}}), "does not lie within 4 x 4 x 1");
  REFUSED(rows.copy_from({host, {4, 5}}), "16 elements do not make a box");
  REFUSED(PitchedBuffer<int>::allocate(primary(), {-1, 8}), "overflows");
  REFUSED(Array<int>::allocate(primary(), {8, 0}), "cannot be 8 x 0 x 1");
  REFUSED(Array<float3>::allocate(primary(), 8), "1, 2 or 4 channels, not 3");
  REFUSED(Array<float>::adopt(primary(), array.raw()), "channels of format");
  OK(rows.region({4, 3}, {0, 0})->to_vector());
  CHECK(copies.calls + made.calls == 0);
  CHECK(Array<int>::borrow(primary(), array.raw())->extent() == Extent{3, 4});
}

TEST_CASE("an array that cannot be described is destroyed if it was ours, and not if it was to be adopted") {
  CUarray theirs = Array<int>::allocate(primary(), 4)->release();
  const auto destroyed = SPY(table().ArrayDestroy);
  {
    auto described = SPY(table().Array3DGetDescriptor);
    described.answer = CUDA_ERROR_UNKNOWN;
    CHECK(!Array<int>::adopt(primary(), theirs));
    CHECK(destroyed.calls == 0);
    CHECK(!Array<int>::allocate(primary(), 4));
    CHECK(destroyed.successes == 1);
  }
  OK(Array<int>::adopt(primary(), theirs));
}

TEST_CASE("a texture filters and addresses as its sampling says") {
  const std::vector<float> texels{0, 10, 20, 30};
  const auto array = *Array<float>::allocate(primary(), {2, 2});
  const auto rows = *PitchedBuffer<float>::allocate(primary(), {2, 2});
  OK(array.copy_from(texels));
  OK(rows.copy_from(array));
  const auto read = [&](const Sampling& sampling, float x, float y) {
    return read_by("sample", *Texture::create(array, sampling), x, y);
  };
  CHECK(read({}, 9.f, 0.5f) == 10);
  CHECK(read({.filter = CU_TR_FILTER_MODE_LINEAR}, 1.f, 1.f) == 15);
  CHECK(read({.addressing{CU_TR_ADDRESS_MODE_BORDER}, .border{7}}, 9.f, 0.5f) == 7);
  CHECK(read({.addressing{CU_TR_ADDRESS_MODE_WRAP}, .normalized_coordinates = true}, 1.25f, 0.75f) == 20);
  CHECK(read_by("sample", *Texture::create(rows), 1.5f, 1.5f) == 30);
}

TEST_CASE("textures read bytes as fractions, halves, layers and mipmap levels") {
  const auto colours =
      *DeviceBuffer<uchar4>::from(primary(), std::array{uchar4{1, 2, 3, 4}, uchar4{0, 255, 0, 0}});
  CHECK(read_by("fetch_green", *Texture::create(colours, {.normalized_values = true}), 1) == 1);

  const auto halves = *Array<Half>::allocate(primary(), {1, 1});
  OK(halves.copy_from(std::array{Half{0x4100}}));
  CHECK(read_by("sample", *Texture::create(halves), 0.f, 0.f) == 2.5f);

  const auto layers = *Array<float>::allocate(primary(), {2, 3}, CUDA_ARRAY3D_LAYERED);
  CHECK(layers.extent() == Extent{2, 1, 3});
  OK(layers.copy_from(std::vector<float>{0, 1, 2, 3, 4, 5}));
  CHECK(read_by("sample_layer", *Texture::create(layers), 1.5f, 2) == 5);

  const auto mipmap = *Mipmap<float>::allocate(primary(), {4, 2}, 2);
  OK(mipmap.level(0)->copy_from(std::vector<float>(8, 10)));
  OK(mipmap.level(1)->copy_from(std::vector<float>(2, 20)));
  CHECK(read_by("sample_level", *Texture::create(mipmap), 1.f) == 20);
  CHECK(read_by("sample_level", *Texture::create(mipmap, {.level_filter = CU_TR_FILTER_MODE_LINEAR}), 0.5f) ==
        15);
  FAILS(mipmap.level(2), "cuMipmappedArrayGetLevel", CUDA_ERROR_INVALID_VALUE, "");
}

TEST_CASE("a kernel writes through a surface") {
  const auto array = *Array<int>::allocate(primary(), {3, 2}, CUDA_ARRAY3D_SURFACE_LDST);
  const Surface surface = *Surface::create(array);
  OK(launch(kernel("paint"), {.block = array.extent()}, surface));
  CHECK(*array.to_vector() == Ints{0, 1, 2, 10, 11, 12});
}

TEST_CASE("a tensor that does not fit its memory, or its own rank, is refused") {
  const auto buffer = counting_buffer(64);
  constexpr auto type = CU_TENSOR_MAP_DATA_TYPE_INT32;
  REFUSED(TensorMap::tiled(buffer, {type, {8, 9}}, {4, 2}), "spans 288 bytes, and the memory has 256");
  REFUSED(TensorMap::tiled(buffer, {type, {8, 5}, {64}}, {4, 2}), "spans 288 bytes");
  REFUSED(TensorMap::tiled(buffer, {type, {8, 8}}, {4}), "needs 2 sides of its box, and has 1");
  REFUSED(TensorMap::tiled(buffer, {type, {8, 8}, {32, 32}}, {4, 2}), "needs 1 strides, and has 2");
  REFUSED(TensorMap::tiled(buffer, {type, {}}, {}), "1 to 5 dimensions");
  REFUSED(TensorMap::im2col(buffer, {type, {4, 4, 4}}, {{}, {0}, 4, 2}), "lower corner");
}

TEST_CASE("the bulk copy engine loads tiles and columns through tensor maps") {
  SKIP_UNLESS(*primary().device()->get(attribute::has_tensor_maps), "tensor maps");
  constexpr auto type = CU_TENSOR_MAP_DATA_TYPE_INT32;
  const auto out = counting_buffer(8);
  const TensorMap map = *TensorMap::tiled(counting_buffer(64), {type, {8, 8}}, {4, 2});
  OK(launch(kernel("load_tile"), {}, map, 4, 3, out, 8));
  CHECK(*out.to_vector() == Ints{28, 29, 30, 31, 36, 37, 38, 39});

  const TensorMap moved = *map.over(counting_buffer(64, 100));
  OK(launch(kernel("load_tile"), {}, moved, 0, 7, out, 8));
  CHECK(*out.to_vector() == Ints{156, 157, 158, 159, 0, 0, 0, 0});
  REFUSED(map.over(out), "spans 256 bytes");
  OK(TensorMap::tiled(out, {type, {8}}, {4}));

  const TensorMap columns = *TensorMap::im2col(counting_buffer(64), {type, {8, 4, 2}}, {{0}, {0}, 4, 2});
  OK(launch(kernel("load_column"), {}, columns, 1, out, 8));
  CHECK(*out.to_vector() == Ints{8, 9, 10, 11, 16, 17, 18, 19});
}

TEST_SUITE_END;
