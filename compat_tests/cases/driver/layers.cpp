// Copies to and from the layers of an array that has one dimension.
#include <numeric>

#include "compat_tests/cases/driver/fixture.hpp"

using namespace fixture;

namespace {

constexpr size_t width = 2;
constexpr size_t layers = 4;
constexpr size_t linear_bytes = 48;

// Copies one layer, on which there is no room for doubt.
void copy_layer(CUarray array, size_t layer, unsigned char* row, bool into_array) {
  CUDA_MEMCPY3D copy{.WidthInBytes = width, .Height = 1, .Depth = 1};
  if (into_array) {
    std::tie(copy.srcMemoryType, copy.srcHost) = std::pair{CU_MEMORYTYPE_HOST, row};
    std::tie(copy.dstMemoryType, copy.dstArray, copy.dstZ) = std::tuple{CU_MEMORYTYPE_ARRAY, array, layer};
  } else {
    std::tie(copy.srcMemoryType, copy.srcArray, copy.srcZ) = std::tuple{CU_MEMORYTYPE_ARRAY, array, layer};
    std::tie(copy.dstMemoryType, copy.dstHost) = std::pair{CU_MEMORYTYPE_HOST, row};
  }
  PREPARE(cuMemcpy3D(&copy));
}

// Its bytes count up from `first`.
CUarray layered_array(unsigned char first, size_t height = 0, unsigned flags = CUDA_ARRAY3D_LAYERED) {
  CUarray array = new_array({width, height, layers, CU_AD_FORMAT_UNSIGNED_INT8, 1, flags});
  unsigned char bytes[layers * width];
  std::iota(std::begin(bytes), std::end(bytes), first);
  for (size_t layer = 0; layer < layers; ++layer) copy_layer(array, layer, bytes + layer * width, true);
  return array;
}

std::string contents(CUarray array) {
  unsigned char bytes[layers * width];
  for (size_t layer = 0; layer < layers; ++layer) copy_layer(array, layer, bytes + layer * width, false);
  return hex(bytes, sizeof bytes);
}

// The linear end of a copy, and the part of the array that it is for.
struct Shape {
  size_t pitch;
  size_t slice_height;
  size_t y;
  size_t z;
  size_t first_layer;
  size_t height;
  size_t depth;
  size_t array_y = 0;
};

constexpr Shape shapes[] = {
    {2, 1, 0, 0, 0, 1, 4}, {2, 0, 0, 0, 0, 1, 4}, {3, 1, 0, 0, 0, 1, 4},    {3, 0, 0, 0, 0, 1, 4},
    {0, 0, 0, 0, 0, 1, 4}, {2, 2, 0, 0, 0, 1, 4}, {3, 3, 0, 0, 0, 1, 4},    {3, 3, 0, 0, 1, 1, 2},
    {3, 3, 1, 0, 0, 1, 3}, {3, 3, 0, 1, 0, 1, 3}, {3, 3, 2, 1, 1, 1, 3},    {3, 3, 2, 1, 1, 1, 1},
    {3, 0, 0, 1, 0, 1, 3}, {3, 1, 0, 1, 0, 1, 3}, {2, 4, 0, 0, 0, 4, 1},    {2, 2, 0, 0, 0, 2, 2},
    {2, 1, 0, 0, 0, 0, 4}, {2, 1, 0, 0, 2, 1, 3}, {2, 1, 0, 0, 0, 1, 2, 1},
};

enum class Way { call, stream, graph };

CUresult perform(const CUDA_MEMCPY3D& copy, Way way) {
  static CUstream stream = new_stream();
  if (way == Way::call) return cuMemcpy3D(&copy);
  if (way == Way::stream) return cuMemcpy3DAsync(&copy, stream);
  CUgraph graph = new_graph();
  CUgraphNode node = nullptr;
  const CUresult result = cuGraphAddMemcpyNode(&node, graph, nullptr, 0, &copy, current());
  return result == CUDA_SUCCESS ? cuGraphLaunch(instantiate(graph), stream) : result;
}

// Copies into an array and out of another, with `linear` for the other end.
std::string both_ways(const Shape& shape, CUdeviceptr linear, Way way, size_t array_height, unsigned flags) {
  unsigned char counting[linear_bytes];
  const unsigned char zeros[linear_bytes] = {};
  std::iota(std::begin(counting), std::end(counting), 0);
  CUarray target = layered_array(0xf0, array_height, flags);
  PREPARE(cuMemcpy(linear, address(counting), linear_bytes));
  const CUresult in = perform({.srcY = shape.y,
                               .srcZ = shape.z,
                               .srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                               .srcDevice = linear,
                               .srcPitch = shape.pitch,
                               .srcHeight = shape.slice_height,
                               .dstY = shape.array_y,
                               .dstZ = shape.first_layer,
                               .dstMemoryType = CU_MEMORYTYPE_ARRAY,
                               .dstArray = target,
                               .WidthInBytes = width,
                               .Height = shape.height,
                               .Depth = shape.depth},
                              way);
  PREPARE(cuCtxSynchronize());
  PREPARE(cuMemcpy(linear, address(zeros), linear_bytes));
  const CUresult out = perform({.srcY = shape.array_y,
                                .srcZ = shape.first_layer,
                                .srcMemoryType = CU_MEMORYTYPE_ARRAY,
                                .srcArray = layered_array(0xa0, array_height, flags),
                                .dstY = shape.y,
                                .dstZ = shape.z,
                                .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                                .dstDevice = linear,
                                .dstPitch = shape.pitch,
                                .dstHeight = shape.slice_height,
                                .WidthInBytes = width,
                                .Height = shape.height,
                                .Depth = shape.depth},
                               way);
  PREPARE(cuCtxSynchronize());
  PREPARE(cuMemcpy(address(counting), linear, linear_bytes));
  std::string written;
  for (size_t i = 0; i < linear_bytes; ++i) {
    if (counting[i] != 0) written += ' ' + std::to_string(i) + '=' + hex(counting + i, 1);
  }
  return compat::words("in", in, contents(target), "out", out) + written;
}

std::string label_of(const Shape& s) {
  return compat::words("pitch", s.pitch, "slice", s.slice_height, "y", s.y, "z", s.z, "array y", s.array_y,
                       "layer", s.first_layer, "height", s.height, "depth", s.depth);
}

}  // namespace

COMPAT_CASE("copy/several layers of a 1D layered array, and linear memory") {
  start();
  unsigned char plain[linear_bytes];
  const std::pair<const char*, CUdeviceptr> ends[] = {{"pageable", address(plain)},
                                                      {"pinned", address(pinned(linear_bytes))},
                                                      {"device", zeroed(linear_bytes)}};
  for (const auto& [name, linear] : ends) {
    for (const Shape& shape : shapes)
      compat::observe(compat::words(name, label_of(shape)),
                      both_ways(shape, linear, Way::call, 0, CUDA_ARRAY3D_LAYERED));
    const Shape spaced{3, 3, 2, 1, 1, 1, 3};
    compat::observe(compat::words(name, "in a stream"),
                    both_ways(spaced, linear, Way::stream, 0, CUDA_ARRAY3D_LAYERED));
    compat::observe(compat::words(name, "in a graph"),
                    both_ways(spaced, linear, Way::graph, 0, CUDA_ARRAY3D_LAYERED));
    compat::observe(compat::words(name, "2D layers of one row"),
                    both_ways(spaced, linear, Way::call, 1, CUDA_ARRAY3D_LAYERED));
    compat::observe(compat::words(name, "3D slices of one row"), both_ways(spaced, linear, Way::call, 1, 0));
  }
}

COMPAT_CASE("copy/several layers of a 1D layered array, and another array") {
  start();
  const auto between = [](CUarray to, CUarray from) {
    const CUDA_MEMCPY3D copy{.srcZ = 1,
                             .srcMemoryType = CU_MEMORYTYPE_ARRAY,
                             .srcArray = from,
                             .dstMemoryType = CU_MEMORYTYPE_ARRAY,
                             .dstArray = to,
                             .WidthInBytes = width,
                             .Height = 1,
                             .Depth = 3};
    const CUresult result = cuMemcpy3D(&copy);
    return compat::words(result, contents(to));
  };
  OBSERVE(between(layered_array(0xf0), layered_array(0xa0)));
  OBSERVE(between(layered_array(0xf0), layered_array(0xa0, 1)));
  OBSERVE(between(layered_array(0xf0, 1), layered_array(0xa0)));
  OBSERVE(between(layered_array(0xf0, 4, 0), layered_array(0xa0)));
}
