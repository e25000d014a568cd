// The arrays of the manual's Memory Management, and its Texture Object and Surface Object Management.
#include <cstring>

#include "cpu_driver/api/gate.hpp"
#include "cpu_driver/streams/capture.hpp"
#include "cpu_driver/textures/array.hpp"
#include "cpu_driver/textures/sparse_array.hpp"
#include "cpu_driver/textures/texture.hpp"

using namespace opencudart::cpu;

namespace {

ContextPtr context_for_allocation() {
  ContextPtr context = current_context();
  require_unsafe_call_allowed();
  return context;
}

template <typename Object>
std::shared_ptr<Object> usable(typename Object::Handle handle) {
  auto object = lookup<Object>(handle);
  require_usable(*object->context);
  return object;
}

// The layout queries have one code for every way in which an array can be unfit.
template <typename Object>
std::shared_ptr<Object> queried(typename Object::Handle handle) {
  auto object = lookup<Object>(handle, CUDA_ERROR_INVALID_VALUE);
  require(!object->context->fault_reported, "an earlier kernel in the array's context failed");
  return object;
}

std::vector<std::shared_ptr<Array>> levels_of(CUarray handle) {
  const auto array = queried<Array>(handle);
  require(!array->is_part && array->storage != nullptr, "the array is a level, a plane or planar");
  return {array};
}

std::vector<std::shared_ptr<Array>> levels_of(CUmipmappedArray handle) {
  return queried<MipmappedArray>(handle)->levels;
}

}  // namespace

CUresult cuArrayCreate(CUarray* array, const CUDA_ARRAY_DESCRIPTOR* descriptor) {
  return enter([&] {
    const ContextPtr context = context_for_allocation();
    CUarray& result = required(array);
    const auto& [width, height, format, channels] = required(descriptor);
    result = create_array(context, {width, height, 0, format, channels, 0});
  });
}

CUresult cuArray3DCreate(CUarray* array, const CUDA_ARRAY3D_DESCRIPTOR* descriptor) {
  return enter([&] {
    const ContextPtr context = context_for_allocation();
    CUarray& result = required(array);
    result = create_array(context, required(descriptor));
  });
}

CUresult cuArrayGetDescriptor(CUDA_ARRAY_DESCRIPTOR* descriptor, CUarray array) {
  return enter([&] {
    const CUDA_ARRAY3D_DESCRIPTOR& shape = usable<Array>(array)->descriptor;

    required(descriptor) = {shape.Width, shape.Height, shape.Format, shape.NumChannels};
  });
}

CUresult cuArray3DGetDescriptor(CUDA_ARRAY3D_DESCRIPTOR* descriptor, CUarray array) {
  return enter([&] { required(descriptor) = usable<Array>(array)->descriptor; });
}

// Live textures hold the storage themselves. Another thread may destroy the array during the wait.
CUresult cuArrayDestroy(CUarray handle) {
  return enter([&] {
    const auto array = usable<Array>(handle);
    require_unsafe_call_allowed();
    finish_work_of(*array->context);
    if (usable<Array>(handle)->is_part) return;
    for (const auto& plane : array->planes) withdraw(*plane);
    withdraw(*array);
  });
}

CUresult cuMipmappedArrayCreate(CUmipmappedArray* mipmap, const CUDA_ARRAY3D_DESCRIPTOR* descriptor,
                                unsigned levels) {
  return enter([&] {
    const ContextPtr context = context_for_allocation();
    CUmipmappedArray& result = required(mipmap);
    result = create_mipmapped_array(context, required(descriptor), levels);
  });
}

CUresult cuMipmappedArrayGetLevel(CUarray* array, CUmipmappedArray mipmap, unsigned level) {
  return enter([&] {
    const auto& levels = usable<MipmappedArray>(mipmap)->levels;
    require(level < levels.size(), "the array has {} levels", levels.size());
    required(array) = levels[level]->handle;
  });
}

CUresult cuMipmappedArrayDestroy(CUmipmappedArray handle) {
  return enter([&] {
    const auto mipmap = usable<MipmappedArray>(handle);
    require_unsafe_call_allowed();
    finish_work_of(*mipmap->context);
    for (const auto& level : usable<MipmappedArray>(handle)->levels) withdraw(*level);
    withdraw(*mipmap);
  });
}

CUresult cuArrayGetPlane(CUarray* plane, CUarray array, unsigned index) {
  return enter([&] {
    const auto& planes = usable<Array>(array)->planes;
    require(index < planes.size(), "the array has {} planes", planes.size());
    required(plane) = planes[index]->handle;
  });
}

CUresult cuArrayGetSparseProperties(CUDA_ARRAY_SPARSE_PROPERTIES* properties, CUarray array) {
  return enter([&] { required(properties) = sparse_properties(levels_of(array)); });
}

CUresult cuMipmappedArrayGetSparseProperties(CUDA_ARRAY_SPARSE_PROPERTIES* properties,
                                             CUmipmappedArray mipmap) {
  return enter([&] { required(properties) = sparse_properties(levels_of(mipmap)); });
}

CUresult cuArrayGetMemoryRequirements(CUDA_ARRAY_MEMORY_REQUIREMENTS* needs, CUarray array,
                                      CUdevice /*all_alike*/) {
  return enter([&] { required(needs) = memory_requirements(levels_of(array)); });
}

CUresult cuMipmappedArrayGetMemoryRequirements(CUDA_ARRAY_MEMORY_REQUIREMENTS* needs, CUmipmappedArray mipmap,
                                               CUdevice /*all_alike*/) {
  return enter([&] { required(needs) = memory_requirements(levels_of(mipmap)); });
}

CUresult cuTexObjectCreate(CUtexObject* texture, const CUDA_RESOURCE_DESC* resource,
                           const CUDA_TEXTURE_DESC* sampling, const CUDA_RESOURCE_VIEW_DESC* view) {
  return enter([&] {
    require_unsafe_call_allowed();
    const ContextPtr context = current_context();
    CUtexObject& result = required(texture);
    result = create_texture(context, required(resource), required(sampling), view);
  });
}

CUresult cuTexObjectDestroy(CUtexObject texture) {
  return enter([&] {
    require_unsafe_call_allowed();
    current_context();
    destroy_texture(texture);
  });
}

CUresult cuTexObjectGetResourceDesc(CUDA_RESOURCE_DESC* resource, CUtexObject texture) {
  return enter([&] {
    current_context();
    required(resource) = texture_record(texture).resource;
  });
}

CUresult cuTexObjectGetTextureDesc(CUDA_TEXTURE_DESC* sampling, CUtexObject texture) {
  return enter([&] {
    current_context();
    // Like NVIDIA's driver, this leaves the border colour alone.
    std::memcpy(&required(sampling), &texture_record(texture).sampling,
                offsetof(CUDA_TEXTURE_DESC, borderColor));
  });
}

CUresult cuTexObjectGetResourceViewDesc(CUDA_RESOURCE_VIEW_DESC* view, CUtexObject texture) {
  return enter([&] {
    current_context();
    required(view) = texture_record(texture).view.value_or(required(view));
  });
}

CUresult cuSurfObjectCreate(CUsurfObject* surface, const CUDA_RESOURCE_DESC* resource) {
  return enter([&] {
    require_unsafe_call_allowed();
    const ContextPtr context = current_context();
    CUsurfObject& result = required(surface);
    result = create_surface(context, required(resource));
  });
}

CUresult cuSurfObjectDestroy(CUsurfObject surface) {
  return enter([&] {
    require_unsafe_call_allowed();
    current_context();
    destroy_surface(surface);
  });
}

CUresult cuSurfObjectGetResourceDesc(CUDA_RESOURCE_DESC* resource, CUsurfObject surface) {
  return enter([&] {
    current_context();
    required(resource) = surface_record(surface).resource;
  });
}
