// Good calls about memory, arrays, textures and surfaces.
#include "compat_tests/cases/runtime/support/cuda13_names.hpp"
#include "compat_tests/cases/runtime/sweeps/calls.hpp"

namespace compat {
namespace {

constexpr size_t bytes = usual_count * sizeof(int);
constexpr cudaMemcpyKind up = cudaMemcpyHostToDevice;
constexpr cudaMemcpyKind down = cudaMemcpyDeviceToHost;
constexpr cudaMemcpyKind across = cudaMemcpyDeviceToDevice;
constexpr cudaMemAllocationType pinned = cudaMemAllocationTypePinned;
constexpr cudaMemRangeAttribute read_mostly = cudaMemRangeAttributeReadMostly;

cudaPitchedPtr a_volume() { return {device_ints(), 32, 32, 4}; }
cudaMemcpy3DParms* a_copy() { return kept(copying(device_ints(), pinned_ints(), bytes)); }

cudaMemcpy3DPeerParms* a_peer_copy() {
  return kept(cudaMemcpy3DPeerParms{.srcPtr = a_volume(), .dstPtr = a_volume(), .extent = {16, 2, 2}});
}

void* pool_memory() {
  void* memory = nullptr;
  PREPARE(cudaMallocAsync(&memory, bytes, nullptr));
  PREPARE(cudaStreamSynchronize(nullptr));
  return memory;
}

cudaArray_t a_flagged_array(unsigned flags) { return an_array({256, 256, 0}, int_channel, flags); }

cudaArray_t a_planar_array() {
  return an_array({256, 128, 0}, {8, 8, 8, 0, cudaChannelFormatKindNV12}, CUDA_ARRAY3D_VIDEO_ENCODE_DECODE);
}

cudaResourceDesc* a_resource() {
  return kept(resource_of(an_array({8, 8, 0}, int_channel, cudaArraySurfaceLoadStore)));
}
cudaResourceViewDesc* a_view() { return kept(cudaResourceViewDesc{cudaResViewFormatSignedInt1, 8, 8}); }

cudaTextureObject_t a_texture() {
  cudaTextureObject_t texture = 0;
  PREPARE(cudaCreateTextureObject(&texture, a_resource(), kept<cudaTextureDesc>(), a_view()));
  return texture;
}

cudaSurfaceObject_t a_surface() {
  cudaSurfaceObject_t surface = 0;
  PREPARE(cudaCreateSurfaceObject(&surface, a_resource()));
  return surface;
}

std::vector<Row> memory_calls() {
  return {
      CALL(cudaMalloc, kept<void*>(), bytes),
      CALL(cudaMallocManaged, kept<void*>(), bytes, cudaMemAttachGlobal),
      CALL(cudaMallocPitch, kept<void*>(), kept<size_t>(), 100, 4),
      CALL(cudaMalloc3D, kept<cudaPitchedPtr>(), {100, 4, 2}),
      CALL(cudaFree, device_ints()),
      CALL(cudaMallocHost, kept<void*>(), bytes),
      CALL(cudaHostAlloc, kept<void*>(), bytes, cudaHostAllocMapped),
      CALL(cudaFreeHost, pinned_ints()),
      CALL(cudaHostRegister, pageable_ints(), bytes, cudaHostRegisterDefault),
      CALL(cudaHostUnregister, registered_ints()),
      CALL(cudaHostGetDevicePointer, kept<void*>(), pinned_ints(), 0),
      CALL(cudaHostGetFlags, kept<unsigned>(), pinned_ints()),
      CALL(cudaMemGetInfo, kept<size_t>(), kept<size_t>()),
      CALL(cudaPointerGetAttributes, kept<cudaPointerAttributes>(), device_ints()),
      CALL(cudaGetSymbolAddress, kept<void*>(), kernels::table),
      CALL(cudaGetSymbolSize, kept<size_t>(), kernels::table),

      CALL(cudaMemcpy, device_ints(), pinned_ints(), bytes, up),
      CALL(cudaMemcpyAsync, device_ints(), pinned_ints(), bytes, up, the_stream()),
      CALL(cudaMemcpy2D, device_ints(), 64, pinned_ints(), 32, 16, 4, up),
      CALL(cudaMemcpy2DAsync, device_ints(), 64, pinned_ints(), 32, 16, 4, up, the_stream()),
      CALL(cudaMemcpy3D, a_copy()),
      CALL(cudaMemcpy3DAsync, a_copy(), the_stream()),
      CALL(cudaMemcpyPeer, device_ints(), 0, device_ints(), 0, bytes),
      CALL(cudaMemcpyPeerAsync, device_ints(), 0, device_ints(), 0, bytes, the_stream()),
      CALL(cudaMemcpy3DPeer, a_peer_copy()),
      CALL(cudaMemcpy3DPeerAsync, a_peer_copy(), the_stream()),
      CALL(cudaMemcpyToSymbol, kernels::table, pinned_ints(), 8, 4, up),
      CALL(cudaMemcpyToSymbolAsync, kernels::table, pinned_ints(), 8, 4, up, the_stream()),
      CALL(cudaMemcpyFromSymbol, pinned_ints(), kernels::table, 8, 4, down),
      CALL(cudaMemcpyFromSymbolAsync, pinned_ints(), kernels::table, 8, 4, down, the_stream()),
      CALL(cudaMemset, device_ints(), 1, bytes),
      CALL(cudaMemsetAsync, device_ints(), 1, bytes, the_stream()),
      CALL(cudaMemset2D, device_ints(), 64, 1, 16, 4),
      CALL(cudaMemset2DAsync, device_ints(), 64, 1, 16, 4, the_stream()),
      CALL(cudaMemset3D, a_volume(), 1, {16, 2, 3}),
      CALL(cudaMemset3DAsync, a_volume(), 1, {16, 2, 3}, the_stream()),

      CALL(cudaMemAdvise, managed_ints(), bytes, cudaMemAdviseSetPreferredLocation, first_device),
      CALL(cudaMemPrefetchAsync, managed_ints(), bytes, first_device, 0, the_stream()),
      CALL(cudaMemRangeGetAttribute, kept<int>(), sizeof(int), read_mostly, managed_ints(), bytes),
      CALL(cudaMemRangeGetAttributes, kept<void*>(kept<int>()), kept(sizeof(int)), kept(read_mostly), 1,
           managed_ints(), bytes),
      CALL(cudaStreamAttachMemAsync, the_stream(), managed_ints(), bytes, cudaMemAttachSingle),

      CALL(cudaMallocAsync, kept<void*>(), bytes, the_stream()),
      CALL(cudaMallocFromPoolAsync, kept<void*>(), bytes, the_default_pool(), the_stream()),
      CALL(cudaFreeAsync, pool_memory(), the_stream()),
      CALL(cudaDeviceGetDefaultMemPool, kept<cudaMemPool_t>(), 0),
      CALL(cudaDeviceGetMemPool, kept<cudaMemPool_t>(), 0),
      CALL(cudaDeviceSetMemPool, 0, the_default_pool()),
      CALL(cudaMemPoolCreate, kept<cudaMemPool_t>(),
           kept(cudaMemPoolProps{pinned, cudaMemHandleTypeNone, first_device})),
      CALL(cudaMemPoolDestroy, a_pool()),
      CALL(cudaMemPoolTrimTo, a_pool(), bytes),
      CALL(cudaMemPoolGetAttribute, a_pool(), cudaMemPoolAttrReleaseThreshold, kept<size_t>()),
      CALL(cudaMemPoolSetAttribute, a_pool(), cudaMemPoolAttrReleaseThreshold, kept(bytes)),
      CALL(cudaMemPoolGetAccess, kept<cudaMemAccessFlags>(), a_pool(), kept(first_device)),
      CALL(cudaMemPoolSetAccess, a_pool(),
           kept(cudaMemAccessDesc{first_device, cudaMemAccessFlagsProtReadWrite}), 1),

      CALL(cudaMallocArray, kept<cudaArray_t>(), &int_channel, 8, 8, 0),
      CALL(cudaMalloc3DArray, kept<cudaArray_t>(), &int_channel, {8, 8, 8}, 0),
      CALL(cudaFreeArray, an_array()),
      CALL(cudaArrayGetInfo, kept<cudaChannelFormatDesc>(), kept<cudaExtent>(), kept<unsigned>(), an_array()),
      CALL(cudaGetChannelDesc, kept<cudaChannelFormatDesc>(), an_array()),
      CALL(cudaMallocMipmappedArray, kept<cudaMipmappedArray_t>(), &int_channel, {8, 8, 0}, 3, 0),
      CALL(cudaFreeMipmappedArray, a_mipmap()),
      CALL(cudaGetMipmappedArrayLevel, kept<cudaArray_t>(), a_mipmap(), 1),
      CALL(cudaArrayGetPlane, kept<cudaArray_t>(), a_planar_array(), 1),
      CALL(cudaArrayGetMemoryRequirements, kept<cudaArrayMemoryRequirements>(),
           a_flagged_array(cudaArrayDeferredMapping), 0),
      CALL(cudaArrayGetSparseProperties, kept<cudaArraySparseProperties>(), a_flagged_array(cudaArraySparse)),
      CALL(cudaMipmappedArrayGetMemoryRequirements, kept<cudaArrayMemoryRequirements>(),
           a_mipmap(cudaArrayDeferredMapping), 0),
      CALL(cudaMipmappedArrayGetSparseProperties, kept<cudaArraySparseProperties>(),
           a_mipmap(cudaArraySparse)),
      CALL(cudaMemcpy2DToArray, an_array(), 4, 1, pinned_ints(), 32, 16, 4, up),
      CALL(cudaMemcpy2DToArrayAsync, an_array(), 4, 1, pinned_ints(), 32, 16, 4, up, the_stream()),
      CALL(cudaMemcpy2DFromArray, pinned_ints(), 32, an_array(), 4, 1, 16, 4, down),
      CALL(cudaMemcpy2DFromArrayAsync, pinned_ints(), 32, an_array(), 4, 1, 16, 4, down, the_stream()),
      CALL(cudaMemcpy2DArrayToArray, an_array(), 4, 1, an_array(), 8, 2, 16, 4, across),
      CALL(cudaMemcpyToArray, an_array(), 4, 1, pinned_ints(), 100, up),
      CALL(cudaMemcpyToArrayAsync, an_array(), 4, 1, pinned_ints(), 100, up, the_stream()),
      CALL(cudaMemcpyFromArray, pinned_ints(), an_array(), 4, 1, 100, down),
      CALL(cudaMemcpyFromArrayAsync, pinned_ints(), an_array(), 4, 1, 100, down, the_stream()),
      CALL(cudaMemcpyArrayToArray, an_array(), 4, 1, an_array(), 8, 2, 100, across),

      CALL(cudaCreateTextureObject, kept<cudaTextureObject_t>(), a_resource(), kept<cudaTextureDesc>(),
           a_view()),
      CALL(cudaDestroyTextureObject, a_texture()),
      CALL(cudaGetTextureObjectResourceDesc, kept<cudaResourceDesc>(), a_texture()),
      CALL(cudaGetTextureObjectTextureDesc, kept<cudaTextureDesc>(), a_texture()),
      CALL(cudaGetTextureObjectResourceViewDesc, kept<cudaResourceViewDesc>(), a_texture()),
      CALL(cudaCreateSurfaceObject, kept<cudaSurfaceObject_t>(), a_resource()),
      CALL(cudaDestroySurfaceObject, a_surface()),
      CALL(cudaGetSurfaceObjectResourceDesc, kept<cudaResourceDesc>(), a_surface()),
  };
}

SWEEP("memory, arrays and textures", memory_calls())

}  // namespace
}  // namespace compat
