// Turns resource, sampling and view descriptions into what the texture instructions read.
#include "cpu_driver/textures/texture.hpp"

#include <algorithm>

#include "cpu_driver/memory/memory.hpp"
#include "cpu_driver/storage/textures.hpp"
#include "cpu_driver/textures/array.hpp"

namespace opencudart::cpu {
namespace {

auto& texture_records() { return immortal<std::map<CUtexObject, TextureRecord>>(); }
auto& surface_records() { return immortal<std::map<CUsurfObject, SurfaceRecord>>(); }

void add_level(Texture& texture, const Array& array) {
  const CUDA_ARRAY3D_DESCRIPTOR& shape = array.storage->descriptor();
  texture.format = shape.Format;
  texture.channels = shape.NumChannels;
  texture.array_flags = shape.Flags;
  texture.levels.push_back(array.storage->grid());
  texture.storage.push_back(array.storage);
}

void add_memory(Texture& texture, Address address, TexelGrid grid) {
  require(address % device_limit(CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT) == 0,
          "{:#x} is not aligned for a texture", address);
  const Allocation allocation = memory_at(address);
  // A GPU takes a texture that overruns its allocation. Here the part outside is cut off, but for one texel:
  // the sampler needs that, and the alignment keeps it on a page of the allocation's.
  const Address end = end_of_run(allocation, address + grid.size() + grid.width * grid.element_size);
  const std::size_t room = std::max(end - address, grid.element_size);
  grid.width = std::min(grid.width, room / grid.element_size);
  if (grid.row_pitch != 0)
    grid.height = std::min(grid.height, (room - grid.width * grid.element_size) / grid.row_pitch + 1);
  grid.bytes = allocation.bytes_at(address);
  texture.levels.push_back(grid);
}

Texture texture_over(const CUDA_RESOURCE_DESC& resource) {
  require_flags(resource.flags, 0);
  Texture texture{.resource = resource.resType};
  const auto use_format = [&](CUarray_format format, unsigned channels) {
    texture.format = format;
    texture.channels = channels;
    return checked_element_size(format, channels);
  };
  switch (resource.resType) {
    case CU_RESOURCE_TYPE_ARRAY: add_level(texture, *array_operand(resource.res.array.hArray)); break;
    case CU_RESOURCE_TYPE_MIPMAPPED_ARRAY: {
      const auto mipmap = lookup<MipmappedArray>(resource.res.mipmap.hMipmappedArray);
      for (const auto& level : mipmap->levels) add_level(texture, *level);
      break;
    }
    case CU_RESOURCE_TYPE_LINEAR: {
      const auto& linear = resource.res.linear;
      const std::size_t element = use_format(linear.format, linear.numChannels);
      const std::size_t width = linear.sizeInBytes / element;
      require(width <= most_linear_texels(element), "{} texels are too many", width);
      add_memory(texture, linear.devPtr, {nullptr, element, width, 1, 1, width * element});
      break;
    }
    case CU_RESOURCE_TYPE_PITCH2D: {
      const auto& plane = resource.res.pitch2D;
      const std::size_t element = use_format(plane.format, plane.numChannels);
      require(plane.width <= device_limit(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_WIDTH) &&
                  plane.height <= device_limit(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_HEIGHT),
              "a texture cannot be {} x {}", plane.width, plane.height);
      require(plane.pitchInBytes % device_limit(CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT) == 0 &&
                  plane.pitchInBytes <= device_limit(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_PITCH),
              "a pitch of {} does not suit the texture", plane.pitchInBytes);
      add_memory(texture, plane.devPtr,
                 {nullptr, element, std::max<std::size_t>(plane.width, 1),
                  std::max<std::size_t>(plane.height, 1), 1, plane.pitchInBytes});
      break;
    }
    default: refuse(CUDA_ERROR_INVALID_VALUE, "no such resource type");
  }
  return texture;
}

std::pair<CUarray_format, unsigned> format_of_view(CUresourceViewFormat view) {
  // Each plain format has three views, of 1, 2 and 4 channels.
  constexpr CUarray_format plain[] = {CU_AD_FORMAT_UNSIGNED_INT8,  CU_AD_FORMAT_SIGNED_INT8,
                                      CU_AD_FORMAT_UNSIGNED_INT16, CU_AD_FORMAT_SIGNED_INT16,
                                      CU_AD_FORMAT_UNSIGNED_INT32, CU_AD_FORMAT_SIGNED_INT32,
                                      CU_AD_FORMAT_HALF,           CU_AD_FORMAT_FLOAT};
  constexpr std::pair<CUarray_format, unsigned> compressed[] = {
      {CU_AD_FORMAT_BC1_UNORM, 4}, {CU_AD_FORMAT_BC2_UNORM, 4}, {CU_AD_FORMAT_BC3_UNORM, 4},
      {CU_AD_FORMAT_BC4_UNORM, 1}, {CU_AD_FORMAT_BC4_SNORM, 1}, {CU_AD_FORMAT_BC5_UNORM, 2},
      {CU_AD_FORMAT_BC5_SNORM, 2}, {CU_AD_FORMAT_BC6H_UF16, 3}, {CU_AD_FORMAT_BC6H_SF16, 3},
      {CU_AD_FORMAT_BC7_UNORM, 4}};
  const unsigned index = static_cast<unsigned>(view) - CU_RES_VIEW_FORMAT_UINT_1X8;
  require(index < 3 * std::size(plain) + std::size(compressed), "no such view format");
  if (index < 3 * std::size(plain)) return {plain[index / 3], 1U << index % 3};
  return compressed[index - 3 * std::size(plain)];
}

void apply_view(Texture& texture, const CUDA_RESOURCE_VIEW_DESC& view) {
  const CUDA_ARRAY3D_DESCRIPTOR& shape = texture.storage.front()->descriptor();
  std::tie(texture.format, texture.channels) = format_of_view(view.format);
  require(element_size(texture.format, texture.channels) == texture.levels.front().element_size,
          "the view's elements differ in size from the array's");
  const std::size_t scale = is_block_compressed(texture.format) && !is_block_compressed(shape.Format) ? 4 : 1;
  require(
      view.width == shape.Width * scale && view.height == shape.Height * scale && view.depth == shape.Depth,
      "the view's extent differs from the array's");

  require(view.firstMipmapLevel <= view.lastMipmapLevel && view.lastMipmapLevel < texture.levels.size(),
          "the array has {} levels", texture.levels.size());
  texture.levels.resize(view.lastMipmapLevel + 1);
  texture.levels.erase(texture.levels.begin(), texture.levels.begin() + view.firstMipmapLevel);

  const bool layered = (shape.Flags & CUDA_ARRAY3D_LAYERED) != 0;
  require(view.firstLayer <= view.lastLayer && view.lastLayer < (layered ? shape.Depth : 1),
          "the array has no such layers");
  if (!layered) return;
  for (TexelGrid& level : texture.levels) {
    level.bytes = level.at(0, 0, view.firstLayer);
    level.depth = view.lastLayer - view.firstLayer + 1;
  }
}

int addressed_axes(const Texture& texture) {
  if (texture.storage.empty()) return texture.resource == CU_RESOURCE_TYPE_PITCH2D ? 2 : 0;
  const CUDA_ARRAY3D_DESCRIPTOR& shape = texture.storage.front()->descriptor();
  if (shape.Height == 0) return 1;
  return shape.Depth != 0 && (shape.Flags & (CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_CUBEMAP)) == 0 ? 3 : 2;
}

CUDA_TEXTURE_DESC checked_sampling(const Texture& texture, CUDA_TEXTURE_DESC sampling) {
  require_flags(sampling.flags, CU_TRSF_READ_AS_INTEGER | CU_TRSF_NORMALIZED_COORDINATES | CU_TRSF_SRGB |
                                    CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION | CU_TRSF_SEAMLESS_CUBEMAP);
  constexpr CUarray_format srgb_formats[] = {CU_AD_FORMAT_BC1_UNORM_SRGB, CU_AD_FORMAT_BC2_UNORM_SRGB,
                                             CU_AD_FORMAT_BC3_UNORM_SRGB, CU_AD_FORMAT_BC7_UNORM_SRGB};
  require(std::ranges::count(srgb_formats, texture.format) == 0 || (sampling.flags & CU_TRSF_SRGB) != 0,
          "an sRGB format needs the sRGB flag");
  require(
      (sampling.flags & CU_TRSF_SEAMLESS_CUBEMAP) == 0 || (texture.array_flags & CUDA_ARRAY3D_CUBEMAP) != 0,
      "only a cubemap can be seamless");
  const auto is_filter = [](CUfilter_mode mode) {
    return static_cast<unsigned>(mode) <= CU_TR_FILTER_MODE_LINEAR;
  };

  require(is_filter(sampling.filterMode) && is_filter(sampling.mipmapFilterMode), "no such filter mode");
  for (int axis = 0; axis < 3; ++axis) {
    if (static_cast<unsigned>(sampling.addressMode[axis]) <= CU_TR_ADDRESS_MODE_BORDER) continue;
    require(axis >= addressed_axes(texture), "no such address mode");
    sampling.addressMode[axis] = CU_TR_ADDRESS_MODE_CLAMP;
  }
  return sampling;
}

template <typename Records>
const auto& record_in(const Records& records, std::uint64_t handle) {
  const auto entry = records.find(handle);
  require(entry != records.end(), "{} is not a live texture or surface object", handle);
  return entry->second;
}

template <typename Records, typename Table>
void destroy(Records& records, Table& table, std::uint64_t handle) {
  if (const auto record = records.extract(handle))
    submit(pending_work(*record.mapped().context), {.settle = [&table, handle] { table.remove(handle); }});
}

}  // namespace

CUtexObject create_texture(const ContextPtr& context, const CUDA_RESOURCE_DESC& resource,
                           const CUDA_TEXTURE_DESC& sampling, const CUDA_RESOURCE_VIEW_DESC* view) {
  Texture texture = texture_over(resource);
  if (view != nullptr && !texture.storage.empty()) apply_view(texture, *view);
  const CUDA_TEXTURE_DESC checked = texture.sampling = checked_sampling(texture, sampling);
  const CUtexObject handle = textures().insert(std::move(texture));
  texture_records()[handle] = {context, resource, checked,
                               view != nullptr ? std::optional{*view} : std::nullopt};
  return handle;
}

CUsurfObject create_surface(const ContextPtr& context, const CUDA_RESOURCE_DESC& resource) {
  require(resource.resType == CU_RESOURCE_TYPE_ARRAY && resource.flags == 0, "a surface needs an array");
  const auto storage = lookup<Array>(resource.res.array.hArray)->storage;
  require(storage != nullptr, "a planar array is used through its planes");
  const CUsurfObject handle = surfaces().insert({storage});
  surface_records()[handle] = {context, resource};
  return handle;
}

const TextureRecord& texture_record(CUtexObject texture) { return record_in(texture_records(), texture); }
const SurfaceRecord& surface_record(CUsurfObject surface) { return record_in(surface_records(), surface); }

void destroy_texture(CUtexObject texture) { destroy(texture_records(), textures(), texture); }
void destroy_surface(CUsurfObject surface) { destroy(surface_records(), surfaces(), surface); }

void destroy_texture_objects_of(const Context& context) {
  std::erase_if(texture_records(), [&](const auto& entry) {
    return entry.second.context.get() == &context && textures().remove(entry.first);
  });
  std::erase_if(surface_records(), [&](const auto& entry) {
    return entry.second.context.get() == &context && surfaces().remove(entry.first);
  });
}

}  // namespace opencudart::cpu
