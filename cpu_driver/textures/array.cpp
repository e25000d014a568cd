// Which shapes an array may have, and the shapes of a mipmap's levels.
#include "cpu_driver/textures/array.hpp"

#include <algorithm>
#include <bit>

namespace opencudart::cpu {
namespace {

using Descriptor = CUDA_ARRAY3D_DESCRIPTOR;

bool has(const Descriptor& descriptor, unsigned flag) { return (descriptor.Flags & flag) != 0; }

bool has_layers(const Descriptor& descriptor) {
  return has(descriptor, CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_CUBEMAP);
}

// The manual's table of valid extents, under cuArray3DCreate.
bool fits_limits(const Descriptor& shape, bool mipmapped) {
#define LIMIT(name) device_limit(CU_DEVICE_ATTRIBUTE_MAXIMUM_##name)
  const auto within = [&](std::size_t width, std::size_t height, std::size_t depth) {
    return shape.Width <= width && shape.Height <= height && shape.Depth <= depth;
  };
  const bool surface = has(shape, CUDA_ARRAY3D_SURFACE_LDST);
  if (has(shape, CUDA_ARRAY3D_TEXTURE_GATHER))
    return within(LIMIT(TEXTURE2D_GATHER_WIDTH), LIMIT(TEXTURE2D_GATHER_HEIGHT), 0);
  if (has(shape, CUDA_ARRAY3D_CUBEMAP)) {
    return within(LIMIT(TEXTURECUBEMAP_WIDTH), LIMIT(TEXTURECUBEMAP_WIDTH),
                  LIMIT(TEXTURECUBEMAP_LAYERED_LAYERS));
  }
  if (has(shape, CUDA_ARRAY3D_LAYERED)) {
    return within(LIMIT(TEXTURE2D_LAYERED_WIDTH), LIMIT(TEXTURE2D_LAYERED_HEIGHT),
                  LIMIT(TEXTURE2D_LAYERED_LAYERS));
  }
  if (shape.Depth != 0) {
    return within(LIMIT(TEXTURE3D_WIDTH), LIMIT(TEXTURE3D_HEIGHT), LIMIT(TEXTURE3D_DEPTH)) ||
           (!surface && within(LIMIT(TEXTURE3D_WIDTH_ALTERNATE), LIMIT(TEXTURE3D_HEIGHT_ALTERNATE),
                               LIMIT(TEXTURE3D_DEPTH_ALTERNATE)));
  }
  if (mipmapped) return within(LIMIT(TEXTURE2D_MIPMAPPED_WIDTH), LIMIT(TEXTURE2D_MIPMAPPED_HEIGHT), 0);
  if (shape.Height != 0) return within(LIMIT(TEXTURE2D_WIDTH), LIMIT(TEXTURE2D_HEIGHT), 0);
  return within(surface ? LIMIT(SURFACE1D_WIDTH) : LIMIT(TEXTURE1D_WIDTH), 0, 0);
#undef LIMIT
}

void check(const Descriptor& shape, bool mipmapped) {
  require_flags(shape.Flags, CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_SURFACE_LDST | CUDA_ARRAY3D_CUBEMAP |
                                 CUDA_ARRAY3D_TEXTURE_GATHER | CUDA_ARRAY3D_COLOR_ATTACHMENT |
                                 CUDA_ARRAY3D_SPARSE | CUDA_ARRAY3D_DEFERRED_MAPPING |
                                 CUDA_ARRAY3D_VIDEO_ENCODE_DECODE);
  checked_element_size(shape.Format, shape.NumChannels);
  require(
      !has(shape, CUDA_ARRAY3D_SPARSE) || (shape.Height != 0 && !has(shape, CUDA_ARRAY3D_DEFERRED_MAPPING)),
      "a sparse array has two or three dimensions, and is not deferred");
  require(shape.Width != 0, "an array has a width");
  require(has_layers(shape) ? shape.Depth != 0 : shape.Depth == 0 || shape.Height != 0,
          "the array's depth does not suit its kind");
  if (has(shape, CUDA_ARRAY3D_CUBEMAP)) {
    require(shape.Width == shape.Height, "a cubemap's faces are square");
    require(has(shape, CUDA_ARRAY3D_LAYERED) ? shape.Depth % 6 == 0 : shape.Depth == 6,
            "a cubemap has 6 faces");
  }
  require(!has(shape, CUDA_ARRAY3D_TEXTURE_GATHER) || shape.Height != 0, "gathering needs a 2D array");
  require(fits_limits(shape, mipmapped), "an array of {} x {} x {} is past the device's limits", shape.Width,
          shape.Height, shape.Depth);
}

std::shared_ptr<Array> allocate(const ContextPtr& context, const Descriptor& shape) {
  const std::size_t size = ArrayStorage::layout(shape).size();
  auto array = std::make_shared<Array>();
  array->context = context;
  array->descriptor = shape;
  if (has(shape, CUDA_ARRAY3D_SPARSE) || size <= free_memory(context->device))
    array->storage = ArrayStorage::create(shape);
  require(array->storage != nullptr, CUDA_ERROR_OUT_OF_MEMORY, "there is no room for an array of {} bytes",
          size);
  return array;
}

// Video formats with a plane of luma, and a plane of chroma pairs that has half the width.
struct PlanarFormat {
  CUarray_format whole;
  CUarray_format plane;
  std::size_t rows_per_chroma_row;
};

constexpr PlanarFormat planar_formats[] = {
    {CU_AD_FORMAT_NV12, CU_AD_FORMAT_UNSIGNED_INT8, 2},  {CU_AD_FORMAT_P010, CU_AD_FORMAT_UNSIGNED_INT16, 2},
    {CU_AD_FORMAT_P016, CU_AD_FORMAT_UNSIGNED_INT16, 2}, {CU_AD_FORMAT_NV16, CU_AD_FORMAT_UNSIGNED_INT8, 1},
    {CU_AD_FORMAT_P210, CU_AD_FORMAT_UNSIGNED_INT16, 1}, {CU_AD_FORMAT_P216, CU_AD_FORMAT_UNSIGNED_INT16, 1},
};

CUarray create_planar_array(const ContextPtr& context, const Descriptor& shape, const PlanarFormat& format) {
  require(has(shape, CUDA_ARRAY3D_VIDEO_ENCODE_DECODE) && shape.NumChannels == 3 && shape.Height != 0 &&
              shape.Depth == 0,
          "a planar array is a 2D video array of 3 channels");
  require(shape.Width % 2 == 0 && shape.Height % format.rows_per_chroma_row == 0,
          "the array's chroma would have part of a pixel");
  auto array = std::make_shared<Array>();
  array->context = context;
  array->descriptor = shape;
  for (const Descriptor& plane : {Descriptor{shape.Width, shape.Height, 0, format.plane, 1, shape.Flags},
                                  Descriptor{shape.Width / 2, shape.Height / format.rows_per_chroma_row, 0,
                                             format.plane, 2, shape.Flags}}) {
    check(plane, false);
    array->planes.emplace_back(allocate(context, plane))->is_part = true;
  }
  for (const auto& plane : array->planes) publish(plane);
  return publish(array);
}

}  // namespace

std::shared_ptr<Array> array_operand(CUarray handle) {
  require(handle != nullptr, "the array is null");
  auto array = lookup<Array>(handle);
  require(array->storage != nullptr, "a planar array is used through its planes");
  return array;
}

std::size_t checked_element_size(CUarray_format format, unsigned channels) {
  const std::size_t size = element_size(format, channels);
  require(size != 0, "format {:#x} does not come with {} channels", static_cast<unsigned>(format), channels);
  return size;
}

CUarray create_array(const ContextPtr& context, const Descriptor& descriptor) {
  const PlanarFormat* planar = std::ranges::find(planar_formats, descriptor.Format, &PlanarFormat::whole);
  if (planar != std::end(planar_formats)) return create_planar_array(context, descriptor, *planar);
  check(descriptor, false);
  return publish(allocate(context, descriptor));
}

CUmipmappedArray create_mipmapped_array(const ContextPtr& context, const Descriptor& descriptor,
                                        unsigned levels) {
  check(descriptor, true);
  const std::size_t longest =
      std::max({descriptor.Width, descriptor.Height, has_layers(descriptor) ? 0 : descriptor.Depth});
  levels = std::clamp(levels, 1U, static_cast<unsigned>(std::bit_width(longest)));

  auto mipmap = std::make_shared<MipmappedArray>();
  mipmap->context = context;
  const auto halve = [](std::size_t& length) { length = length > 1 ? length / 2 : length; };
  for (Descriptor shape = descriptor; mipmap->levels.size() < levels;) {
    mipmap->levels.push_back(allocate(context, shape));
    mipmap->levels.back()->is_part = true;
    halve(shape.Width);
    halve(shape.Height);
    if (!has_layers(shape)) halve(shape.Depth);
  }
  for (const auto& level : mipmap->levels) publish(level);
  return publish(mipmap);
}

}  // namespace opencudart::cpu
