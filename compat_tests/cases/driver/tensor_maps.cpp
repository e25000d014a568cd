// Which descriptions of a tensor can be encoded.
#include <array>

#include "compat_tests/cases/driver/fixture.hpp"

using namespace fixture;

namespace {

struct Description {
  CUdeviceptr address = 0;
  int type = CU_TENSOR_MAP_DATA_TYPE_FLOAT16;
  unsigned rank = 3;
  std::array<cuuint64_t, 6> sizes{32, 8, 4, 2, 2, 2};
  std::array<cuuint64_t, 5> strides{64, 512, 2048, 4096, 8192};
  std::array<cuuint32_t, 6> box{16, 4, 1, 1, 1, 1};
  std::array<cuuint32_t, 6> steps{1, 1, 1, 1, 1, 1};
  int interleave = 0;
  int swizzle = 0;
  int promotion = 0;
  int fill = 0;
  std::array<int, 4> lower{};
  std::array<int, 4> upper{};
  unsigned pixels = 0;  // For im2col.
  unsigned misalignment = 0;
};

CUresult encode(const Description& it, bool is_im2col) {
  alignas(128) std::array<char, 256> room{};
  auto* map = reinterpret_cast<CUtensorMap*>(room.data() + it.misalignment);
  const auto type = static_cast<CUtensorMapDataType>(it.type);
  auto* first = reinterpret_cast<void*>(it.address);
  const auto interleave = static_cast<CUtensorMapInterleave>(it.interleave);
  const auto swizzle = static_cast<CUtensorMapSwizzle>(it.swizzle);
  const auto promotion = static_cast<CUtensorMapL2promotion>(it.promotion);
  const auto fill = static_cast<CUtensorMapFloatOOBfill>(it.fill);
  return is_im2col
             ? cuTensorMapEncodeIm2col(map, type, it.rank, first, it.sizes.data(), it.strides.data(),
                                       it.lower.data(), it.upper.data(), it.box[0], it.pixels,
                                       it.steps.data(), interleave, swizzle, promotion, fill)
             : cuTensorMapEncodeTiled(map, type, it.rank, first, it.sizes.data(), it.strides.data(),
                                      it.box.data(), it.steps.data(), interleave, swizzle, promotion, fill);
}

}  // namespace

#define OBSERVE_BOTH(...) OBSERVE_CHANGED(compat::words(encode(p, false), encode(p, true)), good, __VA_ARGS__)

COMPAT_CASE("tensor_map/tiled and im2col descriptions are checked") {
  start();
  const Description good{.address = zeroed(mib), .pixels = 8};
  OBSERVE_BOTH();
  OBSERVE_BOTH(p.misalignment = 16);
  OBSERVE_BOTH(p.address = 0);
  OBSERVE_BOTH(p.address += 8);
  OBSERVE_BOTH(p.address += 16);
  OBSERVE_BOTH(p.address = 4096);
  OBSERVE_BOTH(p.address = CUdeviceptr{1} << 60);
  OBSERVE_BOTH(p.type = 13);
  OBSERVE_BOTH(p.type = 99);
  OBSERVE_BOTH(p.rank = 0);
  OBSERVE_BOTH(p.rank = 2);
  OBSERVE_BOTH(p.rank = 5);
  OBSERVE_BOTH(p.rank = 6);
  OBSERVE_BOTH(p.sizes[2] = 0);
  OBSERVE_BOTH(p.sizes[2] = cuuint64_t{1} << 32);
  OBSERVE_BOTH(p.sizes[2] = (cuuint64_t{1} << 32) + 1);
  OBSERVE_BOTH(p.strides[0] = 0);
  OBSERVE_BOTH(p.strides[0] = 16);
  OBSERVE_BOTH(p.strides[0] = 72);
  OBSERVE_BOTH(p.strides[1] = cuuint64_t{1} << 40);
  OBSERVE_BOTH(p.box[0] = 0);
  OBSERVE_BOTH(p.box[0] = 4);
  OBSERVE_BOTH(p.box[0] = 256);
  OBSERVE_BOTH(p.box[0] = 264);
  OBSERVE_BOTH(p.box[1] = 0, p.pixels = 0);
  OBSERVE_BOTH(p.box[1] = 256, p.pixels = 1024);
  OBSERVE_BOTH(p.box[1] = 257, p.pixels = 1025);
  OBSERVE_BOTH(p.box = {256, 228, 2}, p.pixels = 456);
  OBSERVE_BOTH(p.box = {256, 229, 2}, p.pixels = 457);
  OBSERVE_BOTH(p.box = {256, 256, 256}, p.pixels = 1024);
  OBSERVE_BOTH(p.steps[0] = 0);
  OBSERVE_BOTH(p.steps[0] = 3);
  OBSERVE_BOTH(p.steps[1] = 8);
  OBSERVE_BOTH(p.steps[1] = 9);
  OBSERVE_BOTH(p.swizzle = 1);
  OBSERVE_BOTH(p.swizzle = 1, p.box[0] = 24);
  OBSERVE_BOTH(p.swizzle = 3, p.address += 16);
  OBSERVE_BOTH(p.swizzle = 4);
  OBSERVE_BOTH(p.swizzle = 99);
  OBSERVE_BOTH(p.interleave = 1);
  OBSERVE_BOTH(p.interleave = 1, p.box[0] = 3);
  OBSERVE_BOTH(p.interleave = 1, p.box[0] = 64, p.swizzle = 1);
  OBSERVE_BOTH(p.interleave = 1, p.rank = 2);
  OBSERVE_BOTH(p.interleave = 2);
  OBSERVE_BOTH(p.interleave = 2, p.swizzle = 1);
  OBSERVE_BOTH(p.interleave = 2, p.swizzle = 2);
  OBSERVE_BOTH(p.interleave = 2, p.swizzle = 1, p.address += 16);
  OBSERVE_BOTH(p.interleave = 2, p.swizzle = 1, p.strides[0] = 80);
  OBSERVE_BOTH(p.interleave = 3);
  OBSERVE_BOTH(p.promotion = 3);
  OBSERVE_BOTH(p.promotion = 4);
  OBSERVE_BOTH(p.fill = 1);
  OBSERVE_BOTH(p.fill = 1, p.type = CU_TENSOR_MAP_DATA_TYPE_UINT16);
  OBSERVE_BOTH(p.fill = 2);
  OBSERVE_BOTH(p.lower[0] = -32768);
  OBSERVE_BOTH(p.upper[0] = 32768);
  OBSERVE_BOTH(p.rank = 4, p.lower[1] = -129);
  OBSERVE_BOTH(p.rank = 5, p.upper[2] = 15);
  OBSERVE_BOTH(p.rank = 5, p.upper[2] = 16);
  OBSERVE_BOTH(p.lower[0] = 4, p.upper[0] = -3);
  OBSERVE_BOTH(p.lower[0] = 4, p.upper[0] = -4);

  CUtensorMap map;
  auto* first = reinterpret_cast<char*>(good.address);
  PREPARE(cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_UINT8, 2, first, good.sizes.data(),
                                 good.strides.data(), good.box.data(), good.steps.data(), {}, {}, {}, {}));
  OBSERVE(cuTensorMapReplaceAddress(&map, first + 16));
  OBSERVE(cuTensorMapReplaceAddress(&map, first + 8));
  OBSERVE(cuTensorMapReplaceAddress(&map, nullptr));
  PREPARE(cuCtxSetCurrent(nullptr));
  OBSERVE_BOTH(p.fill = 0);
}
