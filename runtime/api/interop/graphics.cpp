// Graphics interoperability: what the resources of every graphics API share.
#include "runtime/api/gate.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

cudaError_t cudaGraphicsUnregisterResource(cudaGraphicsResource_t resource) {
  return enter<Needs::context>(
      OPENCUDART_CALL(resource, Releases{Resource::graphics_resource, resource}),
      [&](const Driver& cu) { return cu.GraphicsUnregisterResource(as_driver(resource)); });
}

cudaError_t cudaGraphicsResourceSetMapFlags(cudaGraphicsResource_t resource, unsigned flags) {
  return enter<Needs::context>(
      OPENCUDART_CALL(resource, Flags{flags, graphics_map_flags}),
      [&](const Driver& cu) { return cu.GraphicsResourceSetMapFlags(as_driver(resource), flags); });
}

cudaError_t cudaGraphicsMapResources(int count, cudaGraphicsResource_t* resources, cudaStream_t stream) {
  return enter<Needs::context>(OPENCUDART_CALL(count, Elements{resources}, stream), [&](const Driver& cu) {
    return cu.GraphicsMapResources(count, as_driver(resources), stream);
  });
}

cudaError_t cudaGraphicsUnmapResources(int count, cudaGraphicsResource_t* resources, cudaStream_t stream) {
  return enter<Needs::context>(OPENCUDART_CALL(count, Elements{resources}, stream), [&](const Driver& cu) {
    return cu.GraphicsUnmapResources(count, as_driver(resources), stream);
  });
}

cudaError_t cudaGraphicsResourceGetMappedPointer(void** devPtr, size_t* size,
                                                 cudaGraphicsResource_t resource) {
  return enter<Needs::driver>(OPENCUDART_CALL(Out{devPtr}, Out{size}, resource), [&](const Driver& cu) {
    return cu.GraphicsResourceGetMappedPointer(as_driver(devPtr), size, as_driver(resource));
  });
}

cudaError_t cudaGraphicsSubResourceGetMappedArray(cudaArray_t* array, cudaGraphicsResource_t resource,
                                                  unsigned arrayIndex, unsigned mipLevel) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{array}, resource, arrayIndex, mipLevel),
                               [&](const Driver& cu) {
                                 return cu.GraphicsSubResourceGetMappedArray(
                                     as_driver(array), as_driver(resource), arrayIndex, mipLevel);
                               });
}

cudaError_t cudaGraphicsResourceGetMappedMipmappedArray(cudaMipmappedArray_t* mipmappedArray,
                                                        cudaGraphicsResource_t resource) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{mipmappedArray}, resource), [&](const Driver& cu) {
    return cu.GraphicsResourceGetMappedMipmappedArray(as_driver(mipmappedArray), as_driver(resource));
  });
}
