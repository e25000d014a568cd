// Memory management: arrays and mipmapped arrays.
#include "runtime/api/gate.hpp"
#include "runtime/convert/formats.hpp"
#include "runtime/memory/allocations.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

namespace {

Status allocate_array(const Driver& cu, cudaArray_t* array, const cudaChannelFormatDesc* desc,
                      cudaExtent extent, unsigned flags) {
  *array = nullptr;
  return to_driver(*desc, extent, flags).then([&](const auto& shape) {
    return making_room(cu, [&] { return cu.Array3DCreate(as_driver(array), &shape); });
  });
}

Status describe_array(const Driver& cu, cudaArray_const_t array, cudaChannelFormatDesc* desc,
                      cudaExtent* extent, unsigned* flags) {
  if (desc != nullptr) *desc = {};
  if (extent != nullptr) *extent = {};
  if (flags != nullptr) *flags = 0;
  return shape_of(cu, as_driver(array)).then([&](const ArrayShape& shape) {
    if (extent != nullptr) *extent = shape.extent;
    if (flags != nullptr) *flags = shape.flags;
    return desc != nullptr ? to_runtime(shape.format).store(desc) : ok;
  });
}

}  // namespace

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind f) {
  serve_caller();
  return {x, y, z, w, f};
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* desc, size_t width,
                            size_t height, unsigned flags) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{array}, desc, width, height, Flags{flags, array_flags},
                                               allocates_array(array, desc, {width, height, 1}, flags)),
                               OPENCUDART_NOT_NULL(array, desc), [&](const Driver& cu) {
                                 return allocate_array(cu, array, desc, {width, height, 0}, flags);
                               });
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* desc, cudaExtent extent,
                              unsigned flags) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{array}, desc, extent, Flags{flags, array_flags},
                                               allocates_array(array, desc, extent, flags)),
                               OPENCUDART_NOT_NULL(array, desc), [&](const Driver& cu) {
                                 return allocate_array(cu, array, desc, extent, flags);
                               });
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return enter<Needs::context>(
      OPENCUDART_CALL(array, Releases{Resource::array, array}),
      [&](const Driver& cu) { return array == nullptr ? ok : cu.ArrayDestroy(as_driver(array)); });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* desc, cudaExtent* extent, unsigned* flags,
                             cudaArray_t array) {
  return enter<Needs::context_if_asked>(
      OPENCUDART_CALL(Out{desc}, Out{extent}, Out{flags, array_flags}, array),
      [&](const Driver& cu) { return describe_array(cu, array, desc, extent, flags); });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* desc, cudaArray_const_t array) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{desc}, array), OPENCUDART_NOT_NULL(desc),
                               [&](const Driver& cu) -> Status {
                                 return shape_of(cu, as_driver(array)).then([&](const ArrayShape& shape) {
                                   return to_runtime(shape.format).store(desc);
                                 });
                               });
}

cudaError_t cudaArrayGetPlane(cudaArray_t* pPlaneArray, cudaArray_t hArray, unsigned planeIdx) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{pPlaneArray}, hArray, planeIdx), [&](const Driver& cu) {
    return cu.ArrayGetPlane(as_driver(pPlaneArray), as_driver(hArray), planeIdx);
  });
}

cudaError_t cudaArrayGetMemoryRequirements(cudaArrayMemoryRequirements* memoryRequirements, cudaArray_t array,
                                           int device) {
  return enter<Needs::driver>(OPENCUDART_CALL(Out{memoryRequirements}, array, device), [&](const Driver& cu) {
    return cu.ArrayGetMemoryRequirements(as_driver(memoryRequirements), as_driver(array), device);
  });
}

cudaError_t cudaArrayGetSparseProperties(cudaArraySparseProperties* sparseProperties, cudaArray_t array) {
  return enter<Needs::driver>(OPENCUDART_CALL(Out{sparseProperties}, array), [&](const Driver& cu) {
    return cu.ArrayGetSparseProperties(as_driver(sparseProperties), as_driver(array));
  });
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t* mipmappedArray, const cudaChannelFormatDesc* desc,
                                     cudaExtent extent, unsigned numLevels, unsigned flags) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{mipmappedArray}, desc, extent, numLevels, Flags{flags, array_flags},
                      allocates_array(mipmappedArray, desc, extent, flags, numLevels)),
      OPENCUDART_NOT_NULL(mipmappedArray, desc), [&](const Driver& cu) -> Status {
        *mipmappedArray = nullptr;
        return to_driver(*desc, extent, flags).then([&](const auto& shape) {
          return making_room(
              cu, [&] { return cu.MipmappedArrayCreate(as_driver(mipmappedArray), &shape, numLevels); });
        });
      });
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t mipmappedArray) {
  return enter<Needs::context>(
      OPENCUDART_CALL(mipmappedArray, Releases{Resource::array, mipmappedArray}), [&](const Driver& cu) {
        return mipmappedArray == nullptr ? ok : cu.MipmappedArrayDestroy(as_driver(mipmappedArray));
      });
}

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t* levelArray, cudaMipmappedArray_const_t mipmappedArray,
                                       unsigned level) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{levelArray}, mipmappedArray, level), [&](const Driver& cu) {
        return cu.MipmappedArrayGetLevel(as_driver(levelArray), as_driver(mipmappedArray), level);
      });
}

cudaError_t cudaMipmappedArrayGetMemoryRequirements(cudaArrayMemoryRequirements* memoryRequirements,
                                                    cudaMipmappedArray_t mipmap, int device) {
  return enter<Needs::driver>(OPENCUDART_CALL(Out{memoryRequirements}, mipmap, device),
                              [&](const Driver& cu) {
                                return cu.MipmappedArrayGetMemoryRequirements(as_driver(memoryRequirements),
                                                                              as_driver(mipmap), device);
                              });
}

cudaError_t cudaMipmappedArrayGetSparseProperties(cudaArraySparseProperties* sparseProperties,
                                                  cudaMipmappedArray_t mipmap) {
  return enter<Needs::driver>(OPENCUDART_CALL(Out{sparseProperties}, mipmap), [&](const Driver& cu) {
    return cu.MipmappedArrayGetSparseProperties(as_driver(sparseProperties), as_driver(mipmap));
  });
}
