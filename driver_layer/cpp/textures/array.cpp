#include "driver_layer/cpp/textures/array.hpp"

#include <algorithm>

#include "driver_layer/cpp/core/resource.hpp"

namespace opencudart::driver::detail {
namespace {

// For the other formats, whoever specialises format_of is trusted.
std::optional<std::size_t> channel_size(CUarray_format format) {
  switch (format) {
    case CU_AD_FORMAT_UNSIGNED_INT8:
    case CU_AD_FORMAT_SIGNED_INT8: return 1;
    case CU_AD_FORMAT_UNSIGNED_INT16:
    case CU_AD_FORMAT_SIGNED_INT16:
    case CU_AD_FORMAT_HALF: return 2;
    case CU_AD_FORMAT_UNSIGNED_INT32:
    case CU_AD_FORMAT_SIGNED_INT32:
    case CU_AD_FORMAT_FLOAT: return 4;
    default: return std::nullopt;
  }
}

}  // namespace

CUDA_ARRAY3D_DESCRIPTOR describe(const ArrayShape& shape) {
  const auto& [texel, extent, flags] = shape;
  const unsigned channels = texel.format.channels;
  if (const auto size = channel_size(texel.format.channel_format)) {
    require(channels == 1 || channels == 2 || channels == 4, "a texel has 1, 2 or 4 channels, not ",
            channels);
    require(*size * channels == texel.size, "the format has ", *size * channels, " bytes, and the type ",
            texel.size);
  }
  // To the driver, a 0 would mean one dimension fewer.
  require(extent.width != 0 && extent.height != 0 && extent.depth != 0, "an array cannot be ", extent);

  CUDA_ARRAY3D_DESCRIPTOR array{.Width = extent.width,
                                .Height = extent.dimensions > 1 ? extent.height : 0,
                                .Depth = extent.dimensions > 2 ? extent.depth : 0,
                                .Format = texel.format.channel_format,
                                .NumChannels = channels,
                                .Flags = flags};
  if ((flags & CUDA_ARRAY3D_LAYERED) != 0 && extent.dimensions == 2) std::swap(array.Height, array.Depth);
  return array;
}

Box whole_array(Hold record, Texel texel) {
  auto* array = record->as<CUarray>();
  const CUDA_ARRAY3D_DESCRIPTOR found = output(CU(Array3DGetDescriptor), array);
  require(Format{found.Format, found.NumChannels} == texel.format, "the array has ", found.NumChannels,
          " channels of format ", static_cast<int>(found.Format), ", and the type ", texel.format.channels,
          " of format ", static_cast<int>(texel.format.channel_format));

  Extent extent = found.Width;
  if (found.Height != 0) extent = {found.Width, found.Height};
  if (found.Depth != 0) extent = {found.Width, std::max(found.Height, std::size_t{1}), found.Depth};
  return {std::move(record), {.array = array, .element_size = texel.size, .extent = extent}};
}

Result<Box> allocate_array(const Context& context, const ArrayShape& shape) {
  return inside(context, [&](const Resource&) {
    const CUDA_ARRAY3D_DESCRIPTOR description = describe(shape);
    return whole_array(own(context, Kind::array, output(CU(Array3DCreate), &description)), shape.texel);
  });
}

// Owns nothing until the checks have passed, so that a refused adoption leaves the array with its owner.
Result<Box> wrap_array(const Context& context, Kind kind, CUarray array, Texel texel) {
  return inside(context, [&](const Resource&) {
    Box whole = whole_array(own(context, Kind::borrowed, array), texel);
    hold_of(whole)->kind = kind;
    return whole;
  });
}

Result<Hold> allocate_mipmap(const Context& context, const ArrayShape& shape, unsigned levels) {
  return inside(context, [&](const Resource&) {
    const CUDA_ARRAY3D_DESCRIPTOR description = describe(shape);
    return own(context, Kind::mipmap, output(CU(MipmappedArrayCreate), &description, levels));
  });
}

Result<Box> mipmap_level(const Held& mipmap, unsigned level, Texel texel) {
  return inside(mipmap, [&](const Resource& it) {
    CUarray array = output(CU(MipmappedArrayGetLevel), it.as<CUmipmappedArray>(), level);
    return whole_array(own(mipmap, Kind::borrowed, array), texel);
  });
}

}  // namespace opencudart::driver::detail
