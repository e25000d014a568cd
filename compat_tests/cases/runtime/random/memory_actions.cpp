// Actions that allocate, release and ask about memory.
#include "compat_tests/cases/runtime/random/actions.hpp"

namespace compat::program {
namespace {

// Each slot has pageable memory of its own, which is never given back.
char* pages_for(size_t index) {
  static std::array<char*, std::tuple_size_v<decltype(ProgramState::blocks)>> all{};
  if (all[index] == nullptr) all[index] = static_cast<char*>(std::aligned_alloc(4096, large_size + slack));
  return all[index];
}

bool release(Step& step, Kind kind, const Named<void*>& pointer) {
  switch (kind) {
    case Kind::registered: return CALL(cudaHostUnregister, pointer);
    case Kind::pinned: return CALL(cudaFreeHost, pointer);
    case Kind::pageable: return true;
    default:
      return kind == Kind::pooled && step.captures().empty() && !step.one_in(4)
                 ? CALL(cudaFreeAsync, pointer, step.stream())
                 : CALL(cudaFree, pointer);
  }
}

bool vacate_block(Step& step, size_t index) {
  const Kind kind = world.blocks[index].kind;
  return vacate(world.blocks[index],
                [&](char* pointer) { return release(step, kind, {pointer, "block" + text(index)}); });
}

Block allocate_on_device(Step& step, size_t size) {
  const Out<void*> made;
  if (size == large_size || step.one_in(2)) {
    if (!CALL(cudaMalloc, made, size)) return {};
    return {{static_cast<char*>(*made)}, Kind::device, size, size};
  }
  const size_t rows = size / 256;
  const UnrecordedOut<size_t> pitch;
  const Out<cudaPitchedPtr> volume;
  if (step.one_in(2)) {
    if (!CALL(cudaMallocPitch, made, pitch, 256, rows)) return {};
    return {{static_cast<char*>(*made)}, Kind::device, 256 * rows, *pitch * rows};
  }
  if (!CALL(cudaMalloc3D, volume, cudaExtent{256, rows, 1})) return {};
  return {{static_cast<char*>(volume->ptr)}, Kind::device, 256 * rows, volume->pitch * rows};
}

Block allocate(Step& step, size_t index) {
  const size_t size = step.one_in(20) ? large_size : step.usually<size_t>({1000, 4096, 65536, 65536}, {0});
  const Out<void*> made;
  const auto block = [&](bool succeeded, Kind kind, size_t usable, size_t allocated) {
    return succeeded ? Block{{static_cast<char*>(*made)}, kind, usable, allocated} : Block{};
  };
  const Kind kind = step.pick({Kind::pageable, Kind::pageable, Kind::registered, Kind::pinned, Kind::managed,
                               Kind::device, Kind::device, Kind::device, Kind::pooled});
  switch (kind) {
    case Kind::pageable: *made = pages_for(index); return block(size != 0, kind, size, size + slack);
    case Kind::registered:
      *made = pages_for(index);
      return block(CALL(cudaHostRegister, *made, size, step.usually({0U, 1U, 2U, 3U}, {64U})), kind, size,
                   size + slack);
    case Kind::pinned:
      return block(step.one_in(2) ? CALL(cudaMallocHost, made, size)
                                  : CALL(cudaHostAlloc, made, size, step.usually({0U, 1U, 2U, 4U}, {8U})),
                   kind, size, size);
    case Kind::managed: {
      const size_t small = std::min<size_t>(size, 65536);
      return block(CALL(cudaMallocManaged, made, small, step.usually({1U, 1U, 2U}, {0U, 4U})), kind, small,
                   small);
    }
    case Kind::pooled: {
      if (!step.captures().empty()) return {};  // It would belong to the graph.
      if (step.one_in(2))
        return block(CALL(cudaMallocAsync, made, size + slack, step.stream()), kind, size + 64, size + slack);
      const auto pool = step.pool();
      Block pooled = block(CALL(cudaMallocFromPoolAsync, made, size + slack, pool, step.stream()), kind,
                           size + 64, size + slack);
      pooled.pool = pool;
      return pooled;
    }
    default: return allocate_on_device(step, size);
  }
}

Named<cudaChannelFormatDesc> format(Step& step) {
  const auto kind = step.option<cudaChannelFormatKind>(3);
  const int bits = step.usually({32, 32, 16}, {8, 24});
  const int channels = step.usually({1, 1, 2, 4}, {3});
  const cudaChannelFormatDesc it{bits, channels > 1 ? bits : 0, channels > 2 ? bits : 0,
                                 channels > 3 ? bits : 0, kind};
  return {it, text(it)};
}

// Each of these is refused, or releases nothing.
void release_wrongly(Step& step) {
  const Place place = step.place();
  const bool is_start = place.block != nullptr && place.value == place.block->handle;
  if (!(is_start && (place.is(Kind::managed) || on_device(place))) && !place.is(Kind::pooled) &&
      step.one_in(2)) {
    CALL(cudaFree, place);
  } else if (!place.is(Kind::pinned) && step.one_in(2)) {
    CALL(cudaFreeHost, place);
  } else if (!place.is(Kind::registered)) {
    CALL(cudaHostUnregister, place);
  }
}

void release_twice(Step& step) {
  const size_t index = step.slot(world.blocks);
  const Block old = world.blocks[index];
  if (old.kind != Kind::pooled && vacate_block(step, index))
    release(step, old.kind, {old.handle, "the same"});
}

void ask_about_a_pointer(Step& step) {
  const Place place = step.place();
  const Out<cudaPointerAttributes> it;
  if (!CALL(cudaPointerGetAttributes, it, place)) return;
  note(words(it->type, it->device, it->devicePointer == place.value, it->hostPointer == place.value));
}

void ask_about_a_range(Step& step) {
  const Place place = step.place(Kind::managed);
  CALL(cudaMemRangeGetAttribute, Out<int>{}, step.usually<size_t>({4}, {0, 2}),
       step.option<cudaMemRangeAttribute>(4, 1), Named<void*>{place}, step.bytes(place.room));
}

void use_a_texture(Step& step) {
  const ChosenArray array = step.array();
  const Place place = step.place(Kind::device);
  const auto channels = format(step);
  In<cudaResourceDesc> resource{resource_of(array), array.name};
  if (step.one_in(2)) {
    resource = {{.resType = cudaResourceTypeLinear}, words(place.name, channels.name)};
    resource.value.res.linear = {place, channels, std::min<size_t>(place.room, 512)};
  }
  const cudaTextureDesc sampling{.filterMode = step.option<cudaTextureFilterMode>(2),
                                 .readMode = step.option<cudaTextureReadMode>(2)};
  const UnrecordedOut<cudaTextureObject_t> made;
  if (step.one_in(3)) {
    if (!CALL(cudaCreateSurfaceObject, made, resource)) return;
    CALL(cudaGetSurfaceObjectResourceDesc, Out<cudaResourceDesc>{}, Named{*made, "surface"});
    CALL(cudaDestroySurfaceObject, Named{*made, "surface"});
  } else if (CALL(cudaCreateTextureObject, made, resource,
                  In{sampling, words("filter", sampling.filterMode, "read", sampling.readMode)}, nullptr)) {
    cudaTextureDesc it{};  // Not an Out, since NVIDIA's leaves stray bytes in it.
    if (CALL(cudaGetTextureObjectTextureDesc, &it, Named{*made, "texture"}))
      note(words(it.filterMode, it.readMode));
    CALL(cudaGetTextureObjectResourceDesc, Out<cudaResourceDesc>{}, Named{*made, "texture"});
    CALL(cudaDestroyTextureObject, Named{*made, "texture"});
  }
}

void use_a_mipmap(Step& step) {
  const auto channels = format(step);
  const Out<cudaMipmappedArray_t> made;
  if (!CALL(cudaMallocMipmappedArray, made, In{channels.value, channels.name},
            cudaExtent{step.usually<size_t>({8, 5}, {0}), step.pick<size_t>({0, 8}), 0},
            step.pick({0U, 1U, 3U, 9U}), 0))
    return;
  const Out<cudaArray_t> level;
  const Out<cudaExtent> extent;
  if (CALL(cudaGetMipmappedArrayLevel, level, Named{*made, "mipmap"}, step.pick({0U, 2U, 4U})) &&
      CALL(cudaArrayGetInfo, nullptr, extent, nullptr, Named{*level, "level"}))
    note(text(*extent));
  CALL(cudaFreeMipmappedArray, Named{*made, "mipmap"});
}

}  // namespace

void replace_block(Step& step) {
  const size_t index = step.slot(world.blocks, false);
  if (!vacate_block(step, index)) return;
  const Block made = allocate(step, index);
  if (made.handle != nullptr) fill(world.blocks[index] = made, step.number);
}

void replace_array(Step& step) {
  const size_t index = step.slot(world.arrays, false);
  Array& slot = world.arrays[index];
  if (!vacate(slot, [&](cudaArray_t old) { return CALL(cudaFreeArray, Named{old, "array" + text(index)}); }))
    return;
  const auto [channels, name] = format(step);
  const cudaExtent extent{step.usually<size_t>({16, 25}, {0}), step.pick<size_t>({0, 4, 9, 9}),
                          step.pick<size_t>({0, 0, 3})};
  const unsigned flags = step.usually({0U, 0U, 2U}, {1U, 4U, 8U, 1U << 12});
  const Out<cudaArray_t> made;
  if (extent.depth == 0 && step.one_in(2)
          ? CALL(cudaMallocArray, made, In{channels, name}, extent.width, extent.height, flags)
          : CALL(cudaMalloc3DArray, made, In{channels, name}, extent, flags)) {
    if (*made == nullptr) return;
    slot = {{*made}, extent, static_cast<size_t>(channels.x + channels.y + channels.z + channels.w) / 8};
    fill(slot, step.number);
  }
}

void replace_pool(Step& step) {
  const size_t index = step.slot(world.pools, false);
  const Out<cudaMemPool_t> made;
  if (index == 0) {
    if (step.one_in(2) ? CALL(cudaDeviceGetMemPool, made, step.device())
                       : CALL(cudaDeviceGetDefaultMemPool, made, step.device()))
      world.pools[0].handle = *made;
    return;
  }
  // The driver can crash once the last block of a destroyed pool has been freed in a stream.
  cudaMemPool_t current = world.pools[1].handle;
  if (current != nullptr && std::ranges::count(world.blocks, current, &Block::pool) != 0) return;
  const auto [location, name] =
      step.usually<Named<cudaMemLocation>>({{first_device, "device0"}}, {{{}, "nowhere"}});
  const cudaMemPoolProps properties{cudaMemAllocationTypePinned, cudaMemHandleTypeNone, location};
  if (vacate(world.pools[1],
             [](cudaMemPool_t old) { return CALL(cudaMemPoolDestroy, Named{old, "pool1"}); }) &&
      CALL(cudaMemPoolCreate, made, In{properties, name}))
    world.pools[1].handle = *made;
}

const Actions memory_actions{
    replace_block,
    replace_block,
    replace_block,
    replace_array,
    replace_pool,
    release_wrongly,
    release_twice,
    ask_about_a_pointer,
    ask_about_a_range,
    use_a_texture,
    use_a_mipmap,
    [](Step&) { CALL(cudaMalloc, Out<void*>{}, size_t{1} << 50); },
    [](Step&) { CALL(cudaMemGetInfo, UnrecordedOut<size_t>{}, UnrecordedOut<size_t>{}); },
    [](Step& s) { CALL(cudaHostGetFlags, Out<unsigned>{}, s.place(Kind::pinned)); },
    [](Step& s) {
      CALL(cudaHostGetDevicePointer, Out<void*>{}, s.place(Kind::pinned), s.usually({0U}, {1U}));
    },
    [](Step& s) {
      const Place place = s.place(Kind::registered);
      if (!place.is(Kind::pageable)) CALL(cudaHostRegister, place, 4, 0);
    },
    [](Step& s) { CALL(cudaGetSymbolAddress, Out<void*>{}, s.symbol()); },
    [](Step& s) { CALL(cudaGetSymbolSize, Out<size_t>{}, s.symbol()); },
    [](Step& s) {
      const Place place = s.place(Kind::managed);
      if (!place.is(Kind::pageable) &&
          !place.is(Kind::registered))  // Whether these take advice is the host's affair.
        CALL(cudaMemAdvise, place, s.bytes(place.room), s.option<cudaMemoryAdvise>(6, 1), s.location());
    },
    [](Step& s) {
      const Out<cudaChannelFormatDesc> channels;
      const Out<cudaExtent> extent;
      if (CALL(cudaArrayGetInfo, channels, extent, Out<unsigned>{}, s.array()))
        note(words(*channels, *extent));
    },
    [](Step& s) { CALL(cudaGetChannelDesc, Out<cudaChannelFormatDesc>{}, s.array()); },
    [](Step& s) { CALL(cudaMemPoolTrimTo, s.pool(), s.pick<size_t>({0, 1 << 20})); },
    [](Step& s) {
      CALL(cudaMemPoolGetAttribute, s.pool(), s.option<cudaMemPoolAttr>(3, 1),
           UnrecordedOut<std::uint64_t>{});
    },
    [](Step& s) {
      CALL(cudaMemPoolSetAttribute, s.pool(),
           s.usually({cudaMemPoolAttrReleaseThreshold}, {cudaMemPoolAttrUsedMemCurrent}),
           In<std::uint64_t>{1 << 22, "4 MiB"});
    },
    [](Step& s) {
      const auto [location, name] = s.location();
      CALL(cudaMemPoolGetAccess, Out<cudaMemAccessFlags>{}, s.pool(), In{location, name});
    },
};

}  // namespace compat::program
