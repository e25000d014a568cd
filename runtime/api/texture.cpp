// Texture and surface objects.
#include "runtime/api/gate.hpp"
#include "runtime/convert/prefixes.hpp"
#include "runtime/convert/textures.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

namespace {

Status get_resource(PFN_cuTexObjectGetResourceDesc_v5000 get, CUtexObject object,
                    cudaResourceDesc* pResDesc) {
  return Result<CUDA_RESOURCE_DESC>::from(get, object).then([&](const auto& resource) {
    return to_runtime(resource).store(pResDesc);
  });
}

}  // namespace

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* pTexObject, const cudaResourceDesc* pResDesc,
                                    const cudaTextureDesc* pTexDesc,
                                    const cudaResourceViewDesc* pResViewDesc) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{pTexObject}, pResDesc, pTexDesc, pResViewDesc,
                      Acquires{Resource::texture_object, pTexObject}),
      [&] {
        if (pResDesc == nullptr) return null_argument("pResDesc");
        return pTexDesc != nullptr ? ok : refuse(cudaErrorInvalidResourceHandle, "pTexDesc is null");
      },
      [&](const Driver& cu) -> Status {
        const auto resource = to_driver(*pResDesc);
        if (!resource) return resource.status();
        const auto format = format_of(cu, *resource);
        if (!format) return format.status();
        return to_driver(*pTexDesc, *format).then([&](const CUDA_TEXTURE_DESC& texture) {
          return cu.TexObjectCreate(pTexObject, &*resource, &texture, Widened{pResViewDesc});
        });
      });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texObject) {
  return enter<Needs::context>(OPENCUDART_CALL(texObject, Releases{Resource::texture_object, texObject}),
                               [&](const Driver& cu) { return cu.TexObjectDestroy(texObject); });
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* pResDesc, cudaTextureObject_t texObject) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{pResDesc}, texObject), OPENCUDART_NOT_NULL(pResDesc),
      [&](const Driver& cu) { return get_resource(cu.TexObjectGetResourceDesc, texObject, pResDesc); });
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* pTexDesc, cudaTextureObject_t texObject) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{pTexDesc}, texObject),
      [&] { return pTexDesc != nullptr ? ok : refuse(cudaErrorInvalidResourceHandle, "pTexDesc is null"); },
      [&](const Driver& cu) -> Status {
        const auto resource = Result<CUDA_RESOURCE_DESC>::from(cu.TexObjectGetResourceDesc, texObject);
        if (!resource) return resource.status();
        const auto texture = Result<CUDA_TEXTURE_DESC>::from(cu.TexObjectGetTextureDesc, texObject);
        if (!texture) return texture.status();
        const auto format = format_of(cu, *resource);
        if (format) *pTexDesc = to_runtime(*texture, *format);
        return format.status();
      });
}

cudaError_t cudaGetTextureObjectResourceViewDesc(cudaResourceViewDesc* pResViewDesc,
                                                 cudaTextureObject_t texObject) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{pResViewDesc}, texObject), [&](const Driver& cu) {
    const auto view = Result<CUDA_RESOURCE_VIEW_DESC>::from(cu.TexObjectGetResourceViewDesc, texObject);
    if (view && pResViewDesc != nullptr) store_prefix(*view, pResViewDesc);
    return view.status();
  });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* pSurfObject, const cudaResourceDesc* pResDesc) {
  const auto create = [&](const Driver& cu) -> Status {
    if (pResDesc->resType == cudaResourceTypeArray && pResDesc->res.array.array == nullptr)
      return refuse(cudaErrorInvalidResourceHandle, "the array is null");
    const auto resource = to_driver(*pResDesc);
    if (!resource) return resource.status();
    // The driver judges an array when asked about it, but trusts one that is to become a surface.
    if (const auto format = format_of(cu, *resource); !format) return format.status();
    return cu.SurfObjectCreate(pSurfObject, &*resource);
  };
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{pSurfObject}, pResDesc, Acquires{Resource::surface_object, pSurfObject}),
      OPENCUDART_NOT_NULL(pSurfObject, pResDesc), create);
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surfObject) {
  return enter<Needs::context>(OPENCUDART_CALL(surfObject, Releases{Resource::surface_object, surfObject}),
                               [&](const Driver& cu) { return cu.SurfObjectDestroy(surfObject); });
}

// The code for a null pointer is NVIDIA's.
cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* pResDesc, cudaSurfaceObject_t surfObject) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{pResDesc}, surfObject),
      [&] { return pResDesc != nullptr ? ok : refuse(cudaErrorInvalidDevice, "pResDesc is null"); },
      [&](const Driver& cu) { return get_resource(cu.SurfObjectGetResourceDesc, surfObject, pResDesc); });
}
