// Texture and surface objects. A kernel takes them as cudaTextureObject_t and cudaSurfaceObject_t.
#pragma once

#include "opencudart/driver/array.hpp"

namespace opencudart::driver {

// How a texture is read.
struct Sampling {
  CUfilter_mode filter = CU_TR_FILTER_MODE_POINT;
  std::array<CUaddress_mode, 3> addressing{CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_CLAMP,
                                           CU_TR_ADDRESS_MODE_CLAMP};
  std::array<float, 4> border{};
  bool normalized_coordinates = false;  // From 0 to 1, as a mipmap's always are.
  bool normalized_values = false;       // Integers are read as floats from 0, or -1, to 1.
  bool srgb = false;
  bool seamless_cubemap = false;
  unsigned max_anisotropy = 1;
  CUfilter_mode level_filter = CU_TR_FILTER_MODE_POINT;
  float level_bias = 0;
  float min_level = 0;
  float max_level = 31;
};

class Texture : public Handle<Texture, CUtexObject, detail::Kind::texture> {
 public:
  using Handle::Handle;

  template <typename T>
  static Result<Texture> create(const Array<T>& texels, const Sampling& sampling = {}) {
    return of_array(texels, sampling);
  }

  template <typename T>
  static Result<Texture> create(const Mipmap<T>& texels, const Sampling& sampling = {}) {
    return of_mipmap(texels, sampling);
  }

  // Two dimensions.
  template <typename T>
  static Result<Texture> create(const PitchedBuffer<T>& texels, const Sampling& sampling = {}) {
    return of_rows(texels, format_of<T>, sampling);
  }

  // One dimension, for tex1Dfetch.
  template <typename T>
  static Result<Texture> create(const DeviceSlice<T>& texels, const Sampling& sampling = {}) {
    return of_run(texels, format_of<T>, sampling);
  }

  friend detail::Argument as_argument(const Texture& it) { return it.raw_as_argument(); }

 private:
  static Result<Texture> of_array(const Held& array, const Sampling& sampling);
  static Result<Texture> of_mipmap(const Held& mipmap, const Sampling& sampling);
  static Result<Texture> of_rows(const detail::Box& rows, Format format, const Sampling& sampling);
  static Result<Texture> of_run(const detail::Memory& run, Format format, const Sampling& sampling);
};

class Surface : public Handle<Surface, CUsurfObject, detail::Kind::surface> {
 public:
  using Handle::Handle;

  // The array must have the flag CUDA_ARRAY3D_SURFACE_LDST.
  template <typename T>
  static Result<Surface> create(const Array<T>& texels) {
    return of_array(texels);
  }

  friend detail::Argument as_argument(const Surface& it) { return it.raw_as_argument(); }

 private:
  static Result<Surface> of_array(const Held& array);
};

}  // namespace opencudart::driver
