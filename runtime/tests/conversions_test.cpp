// Each structure goes to the driver's form and back with every field set to a value of its own, so that a
// field dropped or swapped shows. The conformance suite shows that the driver's form is the right one.
#include <doctest/doctest.h>

#include <cstring>

#include "runtime/convert/copies.hpp"
#include "runtime/convert/egl_frames.hpp"
#include "runtime/convert/launches.hpp"
#include "runtime/convert/textures.hpp"
#include "runtime/registry/registry.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

namespace {

template <typename T>
T value_of(const Result<T>& result) {
  REQUIRE(static_cast<bool>(result));
  return *result;
}

// For structures, and parts of them, that have no padding.
template <typename T>
bool same(const T& left, const T& right) {
  return std::bit_cast<std::array<char, sizeof(T)>>(left) ==
         std::bit_cast<std::array<char, sizeof(T)>>(right);
}

template <typename Pointer>
Pointer handle(uintptr_t number) {
  return reinterpret_cast<Pointer>(number);
}

constexpr cudaChannelFormatDesc two_shorts{16, 16, 0, 0, cudaChannelFormatKindSigned};

// Its arrays hold two_shorts, and its current context is 0xC0.
const Driver cu{
    .CtxGetCurrent =
        [](CUcontext* context) {
          *context = handle<CUcontext>(0xC0);
          return CUDA_SUCCESS;
        },
    .Array3DGetDescriptor =
        [](CUDA_ARRAY3D_DESCRIPTOR* shape, CUarray) {
          *shape = {64, 64, 64, CU_AD_FORMAT_SIGNED_INT16, 2};
          return CUDA_SUCCESS;
        },
};

void check_round_trip(const cudaMemcpy3DParms& copy) {
  const cudaMemcpy3DParms back = value_of(to_runtime(cu, value_of(to_driver(cu, copy))));
  CHECK(back.srcArray == copy.srcArray);
  CHECK(same(back.srcPos, copy.srcPos));
  CHECK(same(back.srcPtr, copy.srcPtr));
  CHECK(back.dstArray == copy.dstArray);
  CHECK(same(back.dstPos, copy.dstPos));
  CHECK(same(back.dstPtr, copy.dstPtr));
  CHECK(same(back.extent, copy.extent));
  CHECK(back.kind == copy.kind);
}

}  // namespace

TEST_CASE("every channel descriptor that has a format comes back from it") {
  int formats = 0;
  for (int kind = 0; kind <= cudaChannelFormatKindUnsignedNormalized1010102; ++kind) {
    for (const int bits : {8, 10, 16, 32}) {
      for (int channels = 1; channels <= 4; ++channels) {
        const int last = bits == 10 ? 2 : bits;
        const cudaChannelFormatDesc descriptor{bits, channels > 1 ? bits : 0, channels > 2 ? bits : 0,
                                               channels > 3 ? last : 0,
                                               static_cast<cudaChannelFormatKind>(kind)};
        const auto format = to_driver(descriptor);
        if (!format) continue;
        ++formats;
        CHECK(same(value_of(to_runtime(*format)), descriptor));
      }
    }
  }
  CHECK(formats == 52);
}

TEST_CASE("an array's description") {
  const auto shape = value_of(to_driver(two_shorts, {3, 4, 5}, cudaArrayLayered));
  CHECK(same(cudaExtent{shape.Width, shape.Height, shape.Depth}, cudaExtent{3, 4, 5}));
  CHECK(same(value_of(to_runtime(Format{shape.Format, shape.NumChannels})), two_shorts));
  CHECK(shape.Flags == CUDA_ARRAY3D_LAYERED);
}

TEST_CASE("3D copies") {
  // The driver keeps no xsize.
  const cudaPitchedPtr from{handle<void*>(0x1000), 512, 0, 30};
  const cudaPitchedPtr to{handle<void*>(0x2000), 256, 0, 20};
  for (int kind = cudaMemcpyHostToHost; kind <= cudaMemcpyDefault; ++kind) {
    check_round_trip(
        {nullptr, {1, 2, 3}, from, nullptr, {4, 5, 6}, to, {7, 8, 9}, static_cast<cudaMemcpyKind>(kind)});
  }
  auto* const array = handle<cudaArray_t>(0xA0);
  check_round_trip({array, {1, 2, 3}, {}, nullptr, {4, 5, 6}, to, {7, 8, 9}, cudaMemcpyDeviceToHost});
  check_round_trip({nullptr, {1, 2, 3}, from, array, {4, 5, 6}, {}, {7, 8, 9}, cudaMemcpyHostToDevice});
  check_round_trip(
      {array, {1, 2, 3}, {}, handle<cudaArray_t>(0xB0), {4, 5, 6}, {}, {7, 8, 9}, cudaMemcpyDeviceToDevice});
}

TEST_CASE("a 2D copy keeps every field of the 3D one") {
  const End from{.pointer = handle<void*>(0x1000), .pitch = 512, .start = {1, 2}};
  const CUDA_MEMCPY2D flat = flatten(value_of(describe_copy(End::in_array(handle<cudaArray_t>(0xA0), 3, 4),
                                                            from, {5, 6, 1}, cudaMemcpyHostToDevice)));
  CHECK((flat.srcXInBytes == 1 && flat.srcY == 2 && flat.srcPitch == 512));
  CHECK((flat.srcMemoryType == CU_MEMORYTYPE_HOST && flat.srcHost == from.pointer));
  CHECK((flat.dstXInBytes == 3 && flat.dstY == 4));
  CHECK((flat.dstMemoryType == CU_MEMORYTYPE_ARRAY && flat.dstArray == handle<CUarray>(0xA0)));
  CHECK((flat.WidthInBytes == 5 && flat.Height == 6));
}

TEST_CASE("resource descriptors") {
  const auto round_trip = [](const cudaResourceDesc& resource) {
    const cudaResourceDesc back = value_of(to_runtime(value_of(to_driver(resource))));
    CHECK(back.resType == resource.resType);
    return back.res;
  };
  CHECK(round_trip({cudaResourceTypeArray, {.array = {handle<cudaArray_t>(1)}}}).array.array ==
        handle<cudaArray_t>(1));
  auto* const mipmap = handle<cudaMipmappedArray_t>(2);
  CHECK(round_trip({cudaResourceTypeMipmappedArray, {.mipmap = {mipmap}}}).mipmap.mipmap == mipmap);

  const auto linear =
      round_trip({cudaResourceTypeLinear, {.linear = {handle<void*>(3), two_shorts, 4}}}).linear;
  CHECK((linear.devPtr == handle<void*>(3) && same(linear.desc, two_shorts) && linear.sizeInBytes == 4));
  const auto pitched =
      round_trip({cudaResourceTypePitch2D, {.pitch2D = {handle<void*>(5), two_shorts, 6, 7, 8}}}).pitch2D;
  CHECK((pitched.devPtr == handle<void*>(5) && same(pitched.desc, two_shorts)));
  CHECK((pitched.width == 6 && pitched.height == 7 && pitched.pitchInBytes == 8));
}

TEST_CASE("texture descriptors, with each combination of the fields that fold into flags") {
  const Format format = value_of(to_driver(two_shorts));
  for (int bits = 0; bits < 32; ++bits) {
    const auto read_mode = static_cast<cudaTextureReadMode>(bits & 1);
    const auto filter = read_mode == cudaReadModeElementType ? cudaFilterModePoint : cudaFilterModeLinear;
    const cudaTextureDesc texture{{cudaAddressModeBorder, cudaAddressModeMirror, cudaAddressModeClamp},
                                  filter,
                                  read_mode,
                                  bits >> 1 & 1,
                                  {1, 2, 3, 4},
                                  bits >> 2 & 1,
                                  5,
                                  cudaFilterModeLinear,
                                  6,
                                  7,
                                  8,
                                  bits >> 3 & 1,
                                  bits >> 4};
    CHECK(same(to_runtime(value_of(to_driver(texture, format)), format), texture));
  }
}

TEST_CASE("a launch configuration") {
  cudaLaunchAttribute attribute{};
  const CUlaunchConfig config =
      to_driver(cudaLaunchConfig_t{{1, 2, 3}, {4, 5, 6}, 7, handle<cudaStream_t>(8), &attribute, 9});
  CHECK(same(dim3{config.gridDimX, config.gridDimY, config.gridDimZ}, dim3{1, 2, 3}));
  CHECK(same(dim3{config.blockDimX, config.blockDimY, config.blockDimZ}, dim3{4, 5, 6}));
  CHECK((config.sharedMemBytes == 7 && config.hStream == handle<CUstream>(8)));
  CHECK((config.attrs == as_driver(&attribute) && config.numAttrs == 9));
}

TEST_CASE("graph nodes") {
  this_thread().context = ContextId{1};  // None would mean that it has faulted.
  char stub = 0;
  FatBinary& binary = registry().add_binary(&stub);
  registry().add_symbol(binary, Symbol::Kind::kernel, &stub, "kernel");
  binary.library = handle<CUlibrary>(0x10);
  registry().find(&stub)->functions =
      new BoundFunction{this_thread().context, handle<CUfunction>(0xF0), nullptr};

  const cudaKernelNodeParams kernel{&stub, {1, 2, 3}, {4, 5, 6}, 7, handle<void**>(8), handle<void**>(9)};
  const cudaKernelNodeParams back = value_of(to_runtime(cu, value_of(to_driver(cu, kernel))));
  CHECK((back.func == &stub && same(back.gridDim, kernel.gridDim) && same(back.blockDim, kernel.blockDim)));
  CHECK((back.sharedMemBytes == 7 && back.kernelParams == kernel.kernelParams && back.extra == kernel.extra));

  cudaGraphNodeParams node{cudaGraphNodeTypeKernel};
  node.kernel = {&stub, {1, 2, 3}, {4, 5, 6}, 7, handle<void**>(8), handle<void**>(9)};
  const auto generic = value_of(to_driver(cu, node)).kernel;
  CHECK((generic.func == handle<CUfunction>(0xF0) && generic.gridDimZ == 3 && generic.blockDimX == 4));
  CHECK((generic.sharedMemBytes == 7 && generic.extra == kernel.extra && !generic.kern && !generic.ctx));

  cudaGraphNodeParams set{cudaGraphNodeTypeMemset};
  set.memset = {handle<void*>(1), 2, 3, 4, 5, 6};
  const auto setting = value_of(to_driver(cu, set)).memset;
  CHECK((setting.dst == 1 && setting.pitch == 2 && setting.value == 3 && setting.elementSize == 4));
  CHECK((setting.width == 5 && setting.height == 6 && setting.ctx == handle<CUcontext>(0xC0)));

  cudaGraphNodeParams choice{cudaGraphNodeTypeConditional};
  choice.conditional = {1, cudaGraphCondTypeSwitch, 3};
  CUgraphNodeParams added = value_of(to_driver(cu, choice));
  CHECK((added.conditional.handle == 1 && added.conditional.type == CU_GRAPH_COND_TYPE_SWITCH));
  CHECK((added.conditional.size == 3 && added.conditional.ctx == handle<CUcontext>(0xC0)));
  added.conditional.phGraph_out = handle<CUgraph*>(4);
  copy_outputs(added, choice);
  CHECK(choice.conditional.phGraph_out == handle<CUgraph*>(4));
}

TEST_CASE("EGL frames") {
  constexpr cudaChannelFormatDesc one_byte{8, 0, 0, 0, cudaChannelFormatKindUnsigned};
  cudaEglFrame frame{
      .planeCount = 3, .frameType = cudaEglFrameTypePitch, .eglColorFormat = cudaEglColorFormatYUV422Planar};
  for (unsigned plane = 0; plane < 3; ++plane) {
    const unsigned width = plane == 0 ? 64 : 32;
    frame.planeDesc[plane] = {width, 20, 1, width * 4, 1, one_byte};
    frame.frame.pPitch[plane] = {handle<void*>(plane + 1), size_t{width} * 4, width, 20};
  }
  cudaEglFrame back = value_of(to_runtime(value_of(to_driver(frame))));
  for (unsigned plane = 0; plane < 3; ++plane) {
    CHECK(same(back.planeDesc[plane], frame.planeDesc[plane]));
    CHECK(same(back.frame.pPitch[plane], frame.frame.pPitch[plane]));
  }
  CHECK((back.planeCount == 3 && back.frameType == frame.frameType &&
         back.eglColorFormat == frame.eglColorFormat));

  frame.frameType = cudaEglFrameTypeArray;
  frame.frame.pArray[2] = handle<cudaArray_t>(7);
  CHECK(value_of(to_runtime(value_of(to_driver(frame)))).frame.pArray[2] == handle<cudaArray_t>(7));
  frame.planeCount = 4;
  CHECK(to_driver(frame).status().code() == cudaErrorInvalidValue);
}
