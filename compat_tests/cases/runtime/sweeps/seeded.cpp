// Random combinations where the rules are intricate: copies, and texture settings.

#include "compat_tests/cases/runtime/support/props.hpp"
#include "compat_tests/cases/runtime/support/random_source.hpp"

using namespace compat;

namespace {

constexpr size_t ints = 4096;  // More than any copy here can reach.
constexpr cudaExtent array_extent{8, 6, 4};

// One end of a copy, which can be refilled and read back.
struct Place {
  const char* name;
  int* memory;
  cudaArray_t array;

  void transfer(int* host, bool filling) const {
    if (array == nullptr)
      return PREPARE(cudaMemcpy(filling ? memory : host, filling ? host : memory, ints * sizeof(int),
                                cudaMemcpyDefault));
    cudaMemcpy3DParms copy{.extent = array_extent, .kind = cudaMemcpyDefault};
    (filling ? copy.dstArray : copy.srcArray) = array;
    (filling ? copy.srcPtr : copy.dstPtr) = {host, array_extent.width * sizeof(int), 0, array_extent.height};
    PREPARE(cudaMemcpy3D(&copy));
  }

  [[nodiscard]] unsigned digest() const {
    std::vector<int> values(ints);
    PREPARE(cudaDeviceSynchronize());
    transfer(values.data(), false);
    unsigned sum = 0;
    for (const int value : values) sum = sum * 31 + static_cast<unsigned>(value);
    return sum;
  }
};

std::vector<Place> places(int first) {
  std::vector<Place> all{{"pageable", pageable_ints(ints)},     {"pinned", pinned_ints(ints)},
                         {"registered", registered_ints(ints)}, {"device", device_ints(ints)},
                         {"managed", managed_ints(ints)},       {"array", nullptr, an_array(array_extent)}};
  for (const Place& place : all) place.transfer(pageable_ints(ints, first), true);
  return all;
}

void copy_at_random(unsigned seed, int rounds) {
  RandomSource rng{seed};
  cudaStream_t stream = a_stream();
  const auto sources = places(1);
  const auto destinations = places(0);
  int* blank = pageable_ints(ints, -9000);

  const auto end_in = [&](const Place& place, cudaArray_t& array, cudaPitchedPtr& memory, cudaPos& start) {
    array = place.array;
    if (array == nullptr)
      memory = {place.memory, rng.pick<size_t>({0, 16, 32, 36, 64, 64, 64}), 0,
                rng.pick<size_t>({0, 3, 6, 6, 8})};
    if (rng.one_in(2)) start = {rng.below(5), rng.below(3), rng.below(2)};
    return words(place.name, memory.pitch, memory.ysize, "at", start);
  };
  for (int round = 0; round < rounds; ++round) {
    const Place& from = sources[rng.below(sources.size())];
    const Place& to = destinations[rng.below(destinations.size())];
    cudaMemcpy3DParms it{};
    const std::string source = end_in(from, it.srcArray, it.srcPtr, it.srcPos);
    const std::string destination = end_in(to, it.dstArray, it.dstPtr, it.dstPos);
    it.extent = {rng.pick<size_t>({0, 1, 3, 4, 4, 8, 20}), rng.pick<size_t>({0, 1, 1, 2, 2, 4, 7}),
                 rng.pick<size_t>({0, 1, 1, 1, 2, 2, 3})};
    it.kind = rng.one_in(2) ? cudaMemcpyDefault : static_cast<cudaMemcpyKind>(rng.below(6));
    const size_t dimensions = from.array != nullptr || to.array != nullptr ? 3 : 1 + rng.below(3);
    const bool async = rng.one_in(2);

    to.transfer(blank, true);
    PREPARE(cudaDeviceSynchronize());
    const auto [width, height, depth] = it.extent;
    cudaError_t result = cudaSuccess;
    if (dimensions == 3) {
      result = async ? cudaMemcpy3DAsync(&it, stream) : cudaMemcpy3D(&it);
    } else if (dimensions == 2) {
      result = async ? cudaMemcpy2DAsync(to.memory, it.dstPtr.pitch, from.memory, it.srcPtr.pitch, width,
                                         height, it.kind, stream)
                     : cudaMemcpy2D(to.memory, it.dstPtr.pitch, from.memory, it.srcPtr.pitch, width, height,
                                    it.kind);
    } else {
      result = async ? cudaMemcpyAsync(to.memory, from.memory, width, it.kind, stream)
                     : cudaMemcpy(to.memory, from.memory, width, it.kind);
    }
    observe(words(text(dimensions) + (async ? "D async" : "D"), it.extent, "kind", it.kind, "from", source,
                  "to", destination),
            words(result, to.digest()));
  }
}

void make_textures_at_random(unsigned seed, int rounds) {
  RandomSource rng{seed};
  void* linear = device_ints(ints);
  for (int round = 0; round < rounds; ++round) {
    const auto kind = static_cast<cudaChannelFormatKind>(rng.below(3));
    const int bits = kind == cudaChannelFormatKindFloat ? rng.pick({16, 32}) : rng.pick({8, 16, 32});
    const int channels = rng.pick({1, 2, 4});
    const cudaChannelFormatDesc format{bits, channels > 1 ? bits : 0, channels > 2 ? bits : 0,
                                       channels > 2 ? bits : 0, kind};

    cudaResourceDesc resource{.resType = static_cast<cudaResourceType>(rng.below(4))};
    cudaArray_t array = nullptr;
    cudaMipmappedArray_t mipmap = nullptr;
    if (resource.resType == cudaResourceTypeArray)
      resource = resource_of(array = an_array({8, 8, 0}, format));
    if (resource.resType == cudaResourceTypeLinear) resource.res.linear = {linear, format, 1024};
    if (resource.resType == cudaResourceTypePitch2D) resource.res.pitch2D = {linear, format, 8, 8, 512};
    if (resource.resType == cudaResourceTypeMipmappedArray) {
      PREPARE(cudaMallocMipmappedArray(&mipmap, &format, {8, 8, 0}, 2, 0));
      resource.res.mipmap.mipmap = mipmap;
    }

    const auto choice = [&]<typename Enum>(Enum& field, size_t count) {
      field = static_cast<Enum>(rng.one_in(25) ? count : rng.below(count));
    };
    cudaTextureDesc it{};
    for (cudaTextureAddressMode& mode : it.addressMode) choice(mode, 4);
    choice(it.filterMode, 2);
    choice(it.readMode, 2);
    choice(it.mipmapFilterMode, 2);
    choice(it.sRGB, 2);
    choice(it.normalizedCoords, 2);
    choice(it.disableTrilinearOptimization, 2);
    it.maxAnisotropy = rng.pick({0, 1, 4, 17});
    const auto settings = [&] {
      return words(it.addressMode[0], it.addressMode[1], it.addressMode[2], "filter", it.filterMode,
                   it.mipmapFilterMode, "read", it.readMode, "flags", it.sRGB, it.normalizedCoords,
                   it.disableTrilinearOptimization, it.maxAnisotropy);
    };

    const std::string label = words("resource", resource.resType, format, settings());
    cudaTextureObject_t texture = 0;
    const cudaError_t result = cudaCreateTextureObject(&texture, &resource, &it, nullptr);
    if (result == cudaSuccess) PREPARE(cudaGetTextureObjectTextureDesc(&it, texture));
    observe(label, result == cudaSuccess ? settings() : text(result));
    PREPARE(cudaDestroyTextureObject(texture));
    PREPARE(cudaFreeArray(array));
    PREPARE(cudaFreeMipmappedArray(mipmap));
  }
}

}  // namespace

COMPAT_CASE("seeded/copies of every shape and kind, between every sort of memory") { copy_at_random(1, 400); }

COMPAT_CASE("seeded/textures of every format and setting, on every sort of resource") {
  make_textures_at_random(1, 300);
}

COMPAT_CASE("long/copies") { copy_at_random(2, 20'000); }

COMPAT_CASE("long/textures") { make_textures_at_random(2, 10'000); }
