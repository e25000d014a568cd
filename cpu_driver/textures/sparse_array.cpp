// The tile layout of sparse arrays, and the checks on their mappings.
#include "cpu_driver/textures/sparse_array.hpp"

#include <algorithm>
#include <bit>

#include "cpu_driver/memory/physical_memory.hpp"

namespace opencudart::cpu {
namespace {

using Levels = std::span<const std::shared_ptr<Array>>;

constexpr std::size_t tile_bytes = std::size_t{64} << 10;

// Part of one level, in elements.
struct Region {
  std::shared_ptr<ArrayStorage> storage;
  CUoffset3D offset;
  CUextent3D extent;

  void clear() const {
    const TexelGrid& grid = storage->grid();
    for (std::size_t z = offset.z; z < offset.z + extent.depth; ++z) {
      for (std::size_t y = offset.y; y < offset.y + extent.height; ++y) {
        std::fill_n(grid.at(offset.x, y, z), extent.width * grid.element_size, std::byte{});
      }
    }
  }
};

bool has(Levels levels, unsigned flag) { return (levels.front()->descriptor.Flags & flag) != 0; }
bool has_layers(Levels levels) { return has(levels, CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_CUBEMAP); }

// The standard shapes of graphics APIs: a tile's elements are dealt out to the axes in turn, a doubling at a
// time.
CUextent3D tile_of(Levels levels) {
  const int doublings = std::countr_zero(tile_bytes / levels.front()->storage->grid().element_size);
  const int axes = levels.front()->descriptor.Depth != 0 && !has_layers(levels) ? 3 : 2;
  const auto length = [&](int axis) {
    return std::size_t{1} << (axis < axes ? (doublings + axes - 1 - axis) / axes : 0);
  };
  return {length(0), length(1), length(2)};
}

// One layer of a level, or all of a level that has no layers.
Region whole_layer(Levels levels, std::size_t level, std::size_t layer) {
  const TexelGrid& grid = levels[level]->storage->grid();
  require(layer < (has_layers(levels) ? grid.depth : 1), "the array has no layer {}", layer);
  return {
      levels[level]->storage, {0, 0, layer}, {grid.width, grid.height, has_layers(levels) ? 1 : grid.depth}};
}

struct MipTail {
  std::size_t first_level = 0;
  std::size_t bytes = 0;  // For each layer.
};

MipTail tail_of(Levels levels) {
  const CUextent3D tile = tile_of(levels);
  MipTail tail;
  for (std::size_t level = 0; level < levels.size(); ++level) {
    const auto [width, height, depth] = whole_layer(levels, level, 0).extent;
    if (width >= tile.width && height >= tile.height && depth >= tile.depth) {
      tail.first_level = level + 1;
    } else {
      tail.bytes += width * height * depth * levels[level]->storage->grid().element_size;
    }
  }
  tail.bytes = round_up(tail.bytes, tile_bytes);
  return tail;
}

// What a mapping covers, and how much of its pool that takes.
struct Coverage {
  std::vector<Region> regions;
  std::size_t bytes = 0;
};

Coverage tiles_covered(Levels levels, const CUarrayMapInfo& mapping) {
  const auto& part = mapping.subresource.sparseLevel;
  require(part.level < levels.size(), "the array has {} levels", levels.size());
  const std::size_t texels = is_block_compressed(levels.front()->descriptor.Format) ? 4 : 1;
  const CUextent3D tile = tile_of(levels);
  Region region = whole_layer(levels, part.level, part.layer);
  std::size_t bytes = tile_bytes;
  const auto narrow = [&](std::size_t& start, std::size_t& length, std::size_t offset, std::size_t extent,
                          std::size_t step) {
    require(offset % step == 0 && offset < length && extent != 0 && offset + extent <= round_up(length, step),
            "the region is not made of the array's tiles");
    start += offset;
    length = std::min(extent, length - offset);
    bytes *= round_up(extent, step) / step;
  };
  narrow(region.offset.x, region.extent.width, part.offsetX / texels, part.extentWidth / texels, tile.width);
  narrow(region.offset.y, region.extent.height, part.offsetY / texels, part.extentHeight / texels,
         tile.height);
  narrow(region.offset.z, region.extent.depth, part.offsetZ, part.extentDepth, tile.depth);
  return {{region}, bytes};
}

Coverage covered(Levels levels, const CUarrayMapInfo& mapping) {
  Coverage coverage;
  if (has(levels, CUDA_ARRAY3D_DEFERRED_MAPPING)) {
    for (const auto& level : levels) {
      const TexelGrid& grid = level->storage->grid();
      coverage.regions.push_back({level->storage, {}, {grid.width, grid.height, grid.depth}});
    }
    coverage.bytes = memory_requirements(levels).size;
    return coverage;
  }
  require(has(levels, CUDA_ARRAY3D_SPARSE), "the array is neither sparse nor deferred");
  if (mapping.subresourceType == CU_ARRAY_SPARSE_SUBRESOURCE_TYPE_SPARSE_LEVEL)
    return tiles_covered(levels, mapping);

  require(mapping.subresourceType == CU_ARRAY_SPARSE_SUBRESOURCE_TYPE_MIPTAIL, "no such kind of subresource");
  const auto& [layer, offset, size] = mapping.subresource.miptail;
  const MipTail tail = tail_of(levels);
  require((offset | size) % tile_bytes == 0 && offset < tail.bytes && size <= tail.bytes - offset,
          "the range is not made of the mip tail's tiles");
  for (std::size_t level = tail.first_level; level < levels.size() && size == tail.bytes; ++level) {
    coverage.regions.push_back(whole_layer(levels, level, layer));
  }
  coverage.bytes = size;
  return coverage;
}

}  // namespace

CUDA_ARRAY_SPARSE_PROPERTIES sparse_properties(Levels levels) {
  require(has(levels, CUDA_ARRAY3D_SPARSE), "the array is not sparse");
  const std::size_t texels = is_block_compressed(levels.front()->descriptor.Format) ? 4 : 1;
  const CUextent3D tile = tile_of(levels);
  const MipTail tail = levels.front()->is_part ? tail_of(levels) : MipTail{};
  return {{static_cast<unsigned>(tile.width * texels), static_cast<unsigned>(tile.height * texels),
           static_cast<unsigned>(tile.depth)},
          static_cast<unsigned>(tail.first_level),
          tail.bytes};
}

CUDA_ARRAY_MEMORY_REQUIREMENTS memory_requirements(Levels levels) {
  require(has(levels, CUDA_ARRAY3D_DEFERRED_MAPPING), "the array is not deferred");
  std::size_t bytes = 0;
  for (const auto& level : levels) bytes += level->storage->grid().size();
  return {round_up(bytes, tile_bytes), tile_bytes};
}

Job plan_array_mapping(const CUarrayMapInfo& mapping, CUdevice device) {
  require(mapping.flags == 0 && mapping.reserved[0] == 0 && mapping.reserved[1] == 0,
          "reserved fields are not zero");
  require(mapping.deviceBitMask == std::uint64_t{1} << device,
          "the mask does not name the stream's device alone");
  std::vector<std::shared_ptr<Array>> levels;
  if (mapping.resourceType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY) {
    levels = lookup<MipmappedArray>(mapping.resource.mipmap)->levels;
  } else {
    require(mapping.resourceType == CU_RESOURCE_TYPE_ARRAY, "only arrays can be mapped");
    levels = {lookup<Array>(mapping.resource.array)};
    require(levels.front()->storage != nullptr, "a planar array is used through its planes");
    require(!levels.front()->is_part, "a level is mapped through its mipmapped array");
  }
  Coverage coverage = covered(levels, mapping);

  if (mapping.memOperationType == CU_MEM_OPERATION_TYPE_UNMAP) {
    require(mapping.memHandle.memHandle == 0, "an unmapping takes no memory");
    return {
        .run = [regions = std::move(coverage.regions)] { std::ranges::for_each(regions, &Region::clear); }};
  }
  require(mapping.memOperationType == CU_MEM_OPERATION_TYPE_MAP &&
              mapping.memHandleType == CU_MEM_HANDLE_TYPE_GENERIC,
          "no such operation");
  const auto pool = lookup<PhysicalMemory>(mapping.memHandle.memHandle);
  require((pool->properties.allocFlags.usage & CU_MEM_CREATE_USAGE_TILE_POOL) != 0 &&
              pool->properties.location.id == device,
          "the memory is not a tile pool on the stream's device");
  require(mapping.offset % tile_bytes == 0 && mapping.offset <= pool->size &&
              coverage.bytes <= pool->size - mapping.offset,
          "{} bytes at {} are not whole tiles of a pool of {}", coverage.bytes, mapping.offset, pool->size);
  return {};
}

}  // namespace opencudart::cpu
