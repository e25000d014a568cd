// Arrays, mipmapped arrays, and the texture and surface objects over them.
#include "compat_tests/cases/driver/fixture.hpp"

using namespace fixture;

namespace {

std::string shape_of(CUarray array) {
  CUDA_ARRAY3D_DESCRIPTOR d{};
  PREPARE(cuArray3DGetDescriptor(&d, array));
  return compat::words(d.Width, d.Height, d.Depth, d.Format, d.NumChannels, d.Flags);
}

}  // namespace

COMPAT_CASE("array/which shapes, formats and flags make an array") {
  start();
  CUarray array = nullptr;
  const auto create = [&](const CUDA_ARRAY3D_DESCRIPTOR& descriptor) {
    const CUresult result = cuArray3DCreate(&array, &descriptor);
    if (result == CUDA_SUCCESS) PREPARE(cuArrayDestroy(array));
    return static_cast<int>(result);
  };
  const CUextent3D shapes[] = {{0, 0, 0},     {4, 0, 0},      {4, 4, 0},     {4, 0, 4},      {4, 4, 4},
                               {4, 4, 6},     {4, 4, 12},     {4, 8, 6},     {131072, 0, 0}, {131073, 0, 0},
                               {32769, 0, 0}, {131073, 1, 0}, {32769, 1, 0}, {1, 65537, 0},  {16385, 1, 1},
                               {32769, 1, 1}, {1, 1, 2049},   {1, 1, 16385}, {1, 1, 32769},  {32769, 0, 1}};
  for (const auto& [width, height, depth] : shapes) {
    std::string results;
    for (const unsigned flags : {0, 1, 2, 3, 4, 5, 8, 9, 0x100}) {
      results = compat::words(results, create({width, height, depth, CU_AD_FORMAT_UNSIGNED_INT8, 1, flags}));
    }
    compat::observe(compat::words("shape", width, height, depth, "by flags"), results);
  }
  for (const int format : {0, 1, 3, 4, 0x10, 0x20, 0x50, 0x91, 0x97, 0x99, 0x9b, 0xc0, 0xc4, 0xcb}) {
    std::string results;
    for (unsigned channels = 0; channels <= 5; ++channels) {
      results = compat::words(results, create({8, 8, 0, static_cast<CUarray_format>(format), channels, 0}));
    }
    compat::observe(compat::words("format", format, "by channels"), results);
  }
  CUDA_ARRAY_DESCRIPTOR flat{5, 0, CU_AD_FORMAT_HALF, 2};
  CUarray plane = nullptr;
  CUDA_ARRAY_SPARSE_PROPERTIES sparse{};
  CUDA_ARRAY_MEMORY_REQUIREMENTS requirements{};
  OBSERVE(cuArrayCreate(&array, &flat));
  OBSERVE(shape_of(array));
  OBSERVE(cuArrayGetDescriptor(&flat, array));
  OBSERVE(compat::words(flat.Width, flat.Height));
  OBSERVE(cuArrayGetDescriptor(&flat, new_array({4, 4, 4, CU_AD_FORMAT_FLOAT, 1, 0})));
  OBSERVE(cuArrayGetPlane(&plane, array, 0));
  OBSERVE(cuArrayGetSparseProperties(&sparse, array));
  OBSERVE(cuArrayGetMemoryRequirements(&requirements, array, 0));
  OBSERVE(cuArrayCreate(nullptr, &flat));
  OBSERVE(cuArrayCreate(&array, nullptr));
  OBSERVE(cuArrayGetDescriptor(nullptr, array));
  OBSERVE(cuArrayGetDescriptor(&flat, nullptr));
  OBSERVE(cuArrayDestroy(nullptr));
}

COMPAT_CASE("array/mipmap levels halve each dimension but not the layers") {
  start();
  const CUDA_ARRAY3D_DESCRIPTOR descriptors[] = {{10, 0, 0, CU_AD_FORMAT_FLOAT, 1, 0},
                                                 {16, 5, 0, CU_AD_FORMAT_FLOAT, 1, 0},
                                                 {4, 4, 16, CU_AD_FORMAT_FLOAT, 1, 0},
                                                 {4, 4, 16, CU_AD_FORMAT_FLOAT, 1, CUDA_ARRAY3D_LAYERED},
                                                 {4, 4, 6, CU_AD_FORMAT_FLOAT, 1, CUDA_ARRAY3D_CUBEMAP}};
  CUmipmappedArray mipmap = nullptr;
  CUarray level = nullptr;
  CUarray again = nullptr;
  for (const auto& descriptor : descriptors) {
    OBSERVE(cuMipmappedArrayCreate(&mipmap, &descriptor, 20));
    for (unsigned i = 0; cuMipmappedArrayGetLevel(&level, mipmap, i) == CUDA_SUCCESS; ++i)
      OBSERVE(shape_of(level));
    OBSERVE(cuMipmappedArrayDestroy(mipmap));
  }
  OBSERVE(cuMipmappedArrayCreate(&mipmap, descriptors, 0));
  OBSERVE(cuMipmappedArrayCreate(&mipmap, descriptors, 2));
  OBSERVE(cuMipmappedArrayGetLevel(&level, mipmap, 2));
  OBSERVE(cuMipmappedArrayGetLevel(&level, mipmap, 1));
  OBSERVE(cuMipmappedArrayGetLevel(&again, mipmap, 1));
  OBSERVE(level == again);
  OBSERVE(cuMipmappedArrayGetLevel(&level, nullptr, 0));
  OBSERVE(cuMipmappedArrayDestroy(nullptr));
  OBSERVE(cuArrayDestroy(again));
}

COMPAT_CASE("array/texture and surface objects check and return their descriptions") {
  start();
  CUtexObject texture = 0;
  const CUDA_TEXTURE_DESC sampling{};
  const CUDA_RESOURCE_DESC floats{CU_RESOURCE_TYPE_ARRAY,
                                  {.array = {new_array({8, 8, 0, CU_AD_FORMAT_FLOAT, 1, 0})}}};
  const CUDA_RESOURCE_DESC bytes{
      CU_RESOURCE_TYPE_ARRAY,
      {.array = {new_array({8, 8, 0, CU_AD_FORMAT_UNSIGNED_INT8, 4, CUDA_ARRAY3D_SURFACE_LDST})}}};
  const CUDA_RESOURCE_DESC linear{CU_RESOURCE_TYPE_LINEAR,
                                  {.linear = {zeroed(4096), CU_AD_FORMAT_SIGNED_INT32, 1, 1024}}};
  const CUDA_RESOURCE_DESC pitched{CU_RESOURCE_TYPE_PITCH2D,
                                   {.pitch2D = {zeroed(4096), CU_AD_FORMAT_FLOAT, 1, 8, 8, 64}}};
  const auto over = [&](const CUDA_RESOURCE_DESC& resource, const CUDA_TEXTURE_DESC& how = {},
                        const CUDA_RESOURCE_VIEW_DESC* view = nullptr) {
    return cuTexObjectCreate(&texture, &resource, &how, view);
  };
  OBSERVE(over(linear));
  OBSERVE_CHANGED(over(p), linear, p.res.linear.devPtr += 4);
  OBSERVE_CHANGED(over(p), linear, p.res.linear.devPtr = 0);
  OBSERVE_CHANGED(over(p), linear, p.res.linear.sizeInBytes = 0);
  OBSERVE_CHANGED(over(p), linear, p.res.linear.sizeInBytes = 6);
  OBSERVE_CHANGED(over(p), linear, p.res.linear.sizeInBytes = 8192);
  OBSERVE_CHANGED(over(p), linear, p.res.linear.numChannels = 3);
  OBSERVE_CHANGED(over(p), linear, p.flags = 1);
  OBSERVE(over(pitched));
  OBSERVE_CHANGED(over(p), pitched, p.res.pitch2D.pitchInBytes = 40);
  OBSERVE_CHANGED(over(p), pitched, p.res.pitch2D.width = 17);
  OBSERVE_CHANGED(over(p), pitched, p.res.pitch2D.height = 0);
  OBSERVE_CHANGED(over(p), pitched, p.res.pitch2D.height = 100);
  OBSERVE_CHANGED(over(p), pitched, p.res.pitch2D.devPtr += 32);
  OBSERVE_CHANGED(over(p), floats, p.res.array.hArray = nullptr);
  OBSERVE_CHANGED(over(linear, p), sampling, p.filterMode = CU_TR_FILTER_MODE_LINEAR);
  OBSERVE_CHANGED(over(bytes, p), sampling, p.filterMode = CU_TR_FILTER_MODE_LINEAR);
  OBSERVE_CHANGED(over(bytes, p), sampling, p.filterMode = CU_TR_FILTER_MODE_LINEAR,
                  p.flags = CU_TRSF_READ_AS_INTEGER);
  OBSERVE_CHANGED(over(floats, p), sampling, p.flags = 0x1000);
  OBSERVE_CHANGED(over(floats, p), sampling, p.flags = CU_TRSF_SRGB);
  OBSERVE(cuTexObjectCreate(&texture, &floats, nullptr, nullptr));
  OBSERVE(cuTexObjectCreate(&texture, nullptr, &sampling, nullptr));
  OBSERVE(cuTexObjectCreate(nullptr, &floats, &sampling, nullptr));

  CUDA_RESOURCE_VIEW_DESC view{CU_RES_VIEW_FORMAT_UINT_1X32, 8, 8, 0};
  OBSERVE_CHANGED(over(floats, {}, &p), view, p.width = 4);
  OBSERVE_CHANGED(over(floats, {}, &p), view, p.format = CU_RES_VIEW_FORMAT_UINT_1X8);
  OBSERVE_CHANGED(over(floats, {}, &p), view, p.format = CU_RES_VIEW_FORMAT_NONE);
  OBSERVE_CHANGED(over(floats, {}, &p), view, p.lastMipmapLevel = 1);
  OBSERVE_CHANGED(over(floats, {}, &p), view, p.lastLayer = 1);
  OBSERVE(over(linear, {}, &view));
  OBSERVE(over(floats, {}, &view));
  view = {};
  OBSERVE(cuTexObjectGetResourceViewDesc(&view, texture));
  OBSERVE(compat::words(view.format, view.width, view.height, view.depth));

  CUDA_TEXTURE_DESC how{{CU_TR_ADDRESS_MODE_WRAP, CU_TR_ADDRESS_MODE_BORDER, CU_TR_ADDRESS_MODE_MIRROR},
                        CU_TR_FILTER_MODE_LINEAR,
                        0,
                        20,
                        CU_TR_FILTER_MODE_LINEAR,
                        0.5F,
                        1,
                        2,
                        {1, 2, 3, 4}};
  CUDA_RESOURCE_DESC resource{};
  OBSERVE(over(floats, how));
  OBSERVE(texture != 0);
  how = {};
  OBSERVE(cuTexObjectGetTextureDesc(&how, texture));
  OBSERVE(hex(&how, offsetof(CUDA_TEXTURE_DESC, reserved)));
  OBSERVE(cuTexObjectGetResourceDesc(&resource, texture));
  OBSERVE(resource.res.array.hArray == floats.res.array.hArray);
  OBSERVE(cuTexObjectGetResourceViewDesc(&view, texture));
  OBSERVE(compat::words(view.format, view.width, view.height, view.depth));
  OBSERVE(cuTexObjectDestroy(texture));
  OBSERVE(cuTexObjectDestroy(0));

  CUsurfObject surface = 0;
  OBSERVE(cuSurfObjectCreate(&surface, &floats));
  OBSERVE(cuSurfObjectCreate(&surface, &linear));
  OBSERVE(cuSurfObjectCreate(&surface, nullptr));
  OBSERVE(cuSurfObjectCreate(&surface, &bytes));
  OBSERVE(cuSurfObjectGetResourceDesc(&resource, surface));
  OBSERVE(resource.res.array.hArray == bytes.res.array.hArray);
  OBSERVE(cuSurfObjectDestroy(surface));
  OBSERVE(cuSurfObjectDestroy(0));
  OBSERVE(cuTexObjectGetResourceDesc(&resource, texture));
  OBSERVE(cuSurfObjectGetResourceDesc(&resource, surface));
  OBSERVE(cuTexObjectDestroy(texture));
  OBSERVE(cuSurfObjectDestroy(surface));
}

COMPAT_CASE("array/sparse and deferred arrays are mapped from a tile pool") {
  start();
  constexpr size_t tile = size_t{64} << 10;
  CUDA_ARRAY_SPARSE_PROPERTIES layout{};
  for (const size_t depth : {0, 256}) {
    for (const auto format : {CU_AD_FORMAT_UNSIGNED_INT8, CU_AD_FORMAT_HALF, CU_AD_FORMAT_FLOAT}) {
      for (const unsigned channels : {1, 4}) {
        PREPARE(cuArrayGetSparseProperties(
            &layout, new_array({512, 512, depth, format, channels, CUDA_ARRAY3D_SPARSE})));
        compat::observe(
            compat::words("tile for depth", depth, "format", format, channels),
            compat::words(layout.tileExtent.width, layout.tileExtent.height, layout.tileExtent.depth));
      }
    }
  }
  CUmemAllocationProp properties{.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                 .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  CUmemGenericAllocationHandle plain = 0;
  CUmemGenericAllocationHandle pool = 0;
  PREPARE(cuMemCreate(&plain, 2 * mib, &properties, 0));
  properties.allocFlags.usage = CU_MEM_CREATE_USAGE_TILE_POOL;
  PREPARE(cuMemCreate(&pool, 2 * mib, &properties, 0));
  CUarrayMapInfo mapping{
      .resourceType = CU_RESOURCE_TYPE_ARRAY,
      .resource = {.array = new_array({512, 512, 0, CU_AD_FORMAT_FLOAT, 1, CUDA_ARRAY3D_SPARSE})},
      .subresource = {.sparseLevel = {.extentWidth = 128, .extentHeight = 128, .extentDepth = 1}},
      .memOperationType = CU_MEM_OPERATION_TYPE_MAP,
      .memHandle = {pool},
      .deviceBitMask = 1};
  const auto map = [](CUarrayMapInfo one) { return cuMemMapArrayAsync(&one, 1, nullptr); };
  const auto round_trip = [&] {
    const uint32_t sent = 77;
    uint32_t back = 0;
    PREPARE(cuMemcpyHtoA(mapping.resource.array, 0, &sent, sizeof sent));
    PREPARE(cuMemcpyAtoH(&back, mapping.resource.array, 0, sizeof back));
    return back;
  };
  OBSERVE_CHANGED(map(p), mapping, p.memHandle.memHandle = plain);
  OBSERVE_CHANGED(map(p), mapping, p.deviceBitMask = 0);
  OBSERVE_CHANGED(map(p), mapping, p.offset = tile / 2);
  OBSERVE_CHANGED(map(p), mapping, p.offset = 2 * mib);
  OBSERVE_CHANGED(map(p), mapping, p.subresource.sparseLevel.offsetX = 64);
  OBSERVE_CHANGED(map(p), mapping, p.subresource.sparseLevel.offsetX = 512);
  OBSERVE_CHANGED(map(p), mapping, p.resource.array = new_array({512, 512, 0, CU_AD_FORMAT_FLOAT, 1, 0}));
  OBSERVE(map(mapping));
  OBSERVE(round_trip());
  OBSERVE_CHANGED(map(p), mapping, p.memOperationType = CU_MEM_OPERATION_TYPE_UNMAP, p.memHandle = {});
  mapping.resource.array = new_array({512, 512, 0, CU_AD_FORMAT_FLOAT, 1, CUDA_ARRAY3D_DEFERRED_MAPPING});
  OBSERVE(map(mapping));
  OBSERVE(round_trip());
}

COMPAT_CASE("array/a planar array lends its planes") {
  start();
  for (const auto format : {CU_AD_FORMAT_NV12, CU_AD_FORMAT_P010, CU_AD_FORMAT_NV16, CU_AD_FORMAT_P216}) {
    const CUDA_ARRAY3D_DESCRIPTOR descriptor{64, 32, 0, format, 3, CUDA_ARRAY3D_VIDEO_ENCODE_DECODE};
    CUarray array = nullptr;
    CUarray plane = nullptr;
    OBSERVE(cuArray3DCreate(&array, &descriptor));
    if (array == nullptr) continue;
    OBSERVE(shape_of(array));
    for (unsigned i = 0; i < 4 && cuArrayGetPlane(&plane, array, i) == CUDA_SUCCESS; ++i)
      OBSERVE(shape_of(plane));
    OBSERVE(cuArrayDestroy(array));
  }
}
