#include "opencudart/driver/texture.hpp"

#include "driver_layer/cpp/core/resource.hpp"

namespace opencudart::driver {

using namespace detail;

namespace {

CUDA_RESOURCE_DESC array_resource(const Resource& array) {
  return {.resType = CU_RESOURCE_TYPE_ARRAY, .res = {.array = {array.as<CUarray>()}}};
}

Texture make_texture(const Held& texels, const CUDA_RESOURCE_DESC& resource, const Sampling& sampling) {
  const auto flag = [](bool wanted, unsigned value) { return wanted ? value : 0; };
  const bool is_mipmap = resource.resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY;
  const CUDA_TEXTURE_DESC description{
      .addressMode = {sampling.addressing[0], sampling.addressing[1], sampling.addressing[2]},
      .filterMode = sampling.filter,
      .flags = flag(!sampling.normalized_values, CU_TRSF_READ_AS_INTEGER) |
               flag(sampling.normalized_coordinates || is_mipmap, CU_TRSF_NORMALIZED_COORDINATES) |
               flag(sampling.srgb, CU_TRSF_SRGB) | flag(sampling.seamless_cubemap, CU_TRSF_SEAMLESS_CUBEMAP),
      .maxAnisotropy = sampling.max_anisotropy,
      .mipmapFilterMode = sampling.level_filter,
      .mipmapLevelBias = sampling.level_bias,
      .minMipmapLevelClamp = sampling.min_level,
      .maxMipmapLevelClamp = is_mipmap ? sampling.max_level : 0,
      .borderColor = {sampling.border[0], sampling.border[1], sampling.border[2], sampling.border[3]}};
  return Texture{own(texels, Kind::texture, output(CU(TexObjectCreate), &resource, &description, nullptr))};
}

}  // namespace

Result<Texture> Texture::of_array(const Held& array, const Sampling& sampling) {
  return inside(array, [&](const Resource& it) { return make_texture(array, array_resource(it), sampling); });
}

Result<Texture> Texture::of_mipmap(const Held& mipmap, const Sampling& sampling) {
  return inside(mipmap, [&](const Resource& it) {
    return make_texture(
        mipmap, {.resType = CU_RESOURCE_TYPE_MIPMAPPED_ARRAY, .res = {.mipmap = {it.as<CUmipmappedArray>()}}},
        sampling);
  });
}

Result<Texture> Texture::of_rows(const Box& rows, Format format, const Sampling& sampling) {
  return inside(rows, [&](const Resource&) {
    const Layout& layout = layout_of(rows);
    require(layout.extent.depth == 1, "a texture over pitched memory has two dimensions, not ",
            layout.extent);
    return make_texture(rows,
                        {.resType = CU_RESOURCE_TYPE_PITCH2D,
                         .res = {.pitch2D = {layout.address, format.channel_format, format.channels,
                                             layout.extent.width, layout.extent.height, layout.pitch}}},
                        sampling);
  });
}

Result<Texture> Texture::of_run(const Memory& run, Format format, const Sampling& sampling) {
  return inside(run, [&](const Resource&) {
    return make_texture(
        run,
        {.resType = CU_RESOURCE_TYPE_LINEAR,
         .res = {.linear = {run.raw(), format.channel_format, format.channels, run.size_bytes()}}},
        sampling);
  });
}

Result<Surface> Surface::of_array(const Held& array) {
  return inside(array, [&](const Resource& it) {
    const CUDA_RESOURCE_DESC resource = array_resource(it);
    return Surface{own(array, Kind::surface, output(CU(SurfObjectCreate), &resource))};
  });
}

}  // namespace opencudart::driver
