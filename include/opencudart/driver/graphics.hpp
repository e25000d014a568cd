// Buffers and images of OpenGL, lent to CUDA. None of OpenGL's headers is needed here.
#pragma once

#include "opencudart/driver/array.hpp"

namespace opencudart::driver {

// CUDA's turn with a resource. It ends, in the stream's order, when this and all that it gave out have gone.
class GraphicsMapping : public detail::Held, detail::MoveOnly {
 public:
  using Held::Held;

  template <typename T>
  Result<DeviceSlice<T>> buffer() const {
    return detail::typed<DeviceSlice<T>>(mapped_buffer());
  }

  // `index` is the layer, or the face of a cube.
  template <typename T>
  Result<Array<T>> array(unsigned index = 0, unsigned level = 0) const {
    return detail::typed<Array<T>>(mapped_array(index, level, detail::texel_of<T>));
  }

  template <typename T>
  Result<Mipmap<T>> mipmap() const {
    return detail::typed<Mipmap<T>>(mapped_mipmap());
  }

 private:
  Result<detail::Memory> mapped_buffer() const;
  Result<detail::Box> mapped_array(unsigned index, unsigned level, detail::Texel texel) const;
  Result<detail::Hold> mapped_mipmap() const;
};

// The OpenGL context must be current on the calling thread, here and when these handles go.
class GraphicsResource
    : public Handle<GraphicsResource, CUgraphicsResource, detail::Kind::graphics_resource> {
 public:
  using Handle::Handle;

  // The flags are CU_GRAPHICS_REGISTER_FLAGS_*, and a target is GL_TEXTURE_2D or the like.
  static Result<GraphicsResource> from_gl_buffer(const Context& context, unsigned buffer, unsigned flags = 0);
  static Result<GraphicsResource> from_gl_image(const Context& context, unsigned image, unsigned target,
                                                unsigned flags = 0);

  Result<GraphicsMapping> map(StreamRef stream = {}) const;
};

}  // namespace opencudart::driver
