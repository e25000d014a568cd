#include "opencudart/driver/graphics.hpp"

#include <cudaGLTypedefs.h>

#include "driver_layer/cpp/memory/memory.hpp"
#include "driver_layer/cpp/textures/array.hpp"

namespace opencudart::driver {

using namespace detail;

Result<GraphicsResource> GraphicsResource::from_gl_buffer(const Context& context, unsigned buffer,
                                                          unsigned flags) {
  return inside(context, [&](const Resource&) {
    CUgraphicsResource raw = output(CU_FIND(GraphicsGLRegisterBuffer, 3000), buffer, flags);
    return GraphicsResource{own(context, Kind::graphics_resource, raw)};
  });
}

Result<GraphicsResource> GraphicsResource::from_gl_image(const Context& context, unsigned image,
                                                         unsigned target, unsigned flags) {
  return inside(context, [&](const Resource&) {
    CUgraphicsResource raw = output(CU_FIND(GraphicsGLRegisterImage, 3000), image, target, flags);
    return GraphicsResource{own(context, Kind::graphics_resource, raw)};
  });
}

Result<GraphicsMapping> GraphicsResource::map(StreamRef stream) const {
  return attempt([&] {
    const Queue queue{stream, use(*this)};
    CUgraphicsResource resource = raw();
    CU(GraphicsMapResources)(1, &resource, queue.raw());
    const Hold mapping = own(*this, Kind::graphics_mapping, resource);
    if (const Stream* given = stream.get()) mapping->parents.push_back(hold_of(*given));
    return GraphicsMapping{mapping};
  });
}

Result<Memory> GraphicsMapping::mapped_buffer() const {
  return inside(*this, [&](const Resource& it) {
    CUdeviceptr address = 0;
    std::size_t bytes = 0;
    CU(GraphicsResourceGetMappedPointer)(&address, &bytes, it.as<CUgraphicsResource>());
    return Memory{hold_of(*this), address, bytes};
  });
}

Result<Box> GraphicsMapping::mapped_array(unsigned index, unsigned level, Texel texel) const {
  return inside(*this, [&](const Resource& it) {
    CUarray array = output(CU(GraphicsSubResourceGetMappedArray), it.as<CUgraphicsResource>(), index, level);
    return whole_array(own(*this, Kind::borrowed, array), texel);
  });
}

Result<Hold> GraphicsMapping::mapped_mipmap() const {
  return inside(*this, [&](const Resource& it) {
    return own(*this, Kind::borrowed,
               output(CU(GraphicsResourceGetMappedMipmappedArray), it.as<CUgraphicsResource>()));
  });
}

}  // namespace opencudart::driver
