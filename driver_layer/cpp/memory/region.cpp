#include "opencudart/driver/region.hpp"

#include "driver_layer/cpp/memory/memory.hpp"

namespace opencudart::driver::detail {
namespace {

std::size_t volume(Extent extent) { return times(times(extent.width, extent.height), extent.depth); }

Layout dense(CUdeviceptr address, std::size_t bytes, Extent extent, std::size_t element_size) {
  require(volume(extent) == bytes / element_size, bytes / element_size, " elements do not make a box of ",
          extent);
  return {.address = address,
          .element_size = element_size,
          .pitch = times(extent.width, element_size),
          .rows = extent.height,
          .extent = extent};
}

Layout part_of(Layout layout, Offset offset, Extent extent) {
  const Extent whole = layout.extent;
  require(lies_within(offset.x, extent.width, whole.width) &&
              lies_within(offset.y, extent.height, whole.height) &&
              lies_within(offset.z, extent.depth, whole.depth),
          "a region of ", extent, " at ", offset, " does not lie within ", whole);
  layout.offset = {layout.offset.x + offset.x, layout.offset.y + offset.y, layout.offset.z + offset.z};
  layout.extent = extent;
  return layout;
}

// One end of a copy. `owner` is null for the caller's own memory.
struct End {
  Layout layout;
  const Resource* owner;

  [[nodiscard]] CUmemorytype type() const {
    if (layout.array != nullptr) return CU_MEMORYTYPE_ARRAY;
    return owner != nullptr ? CU_MEMORYTYPE_UNIFIED : CU_MEMORYTYPE_HOST;
  }
};

// For the driver's two structures, which differ only in naming contexts.
template <typename Copy>
Copy describe(const End& to, const End& from) {
  const Layout& source = from.layout;
  const Layout& target = to.layout;
  return {.srcXInBytes = source.offset.x * source.element_size,
          .srcY = source.offset.y,
          .srcZ = source.offset.z,
          .srcMemoryType = from.type(),
          .srcHost = reinterpret_cast<const void*>(source.address),
          .srcDevice = source.address,
          .srcArray = source.array,
          .srcPitch = source.pitch,
          .srcHeight = source.rows,
          .dstXInBytes = target.offset.x * target.element_size,
          .dstY = target.offset.y,
          .dstZ = target.offset.z,
          .dstMemoryType = to.type(),
          .dstHost = reinterpret_cast<void*>(target.address),
          .dstDevice = target.address,
          .dstArray = target.array,
          .dstPitch = target.pitch,
          .dstHeight = target.rows,
          .WidthInBytes = target.extent.width * target.element_size,
          .Height = target.extent.height,
          .Depth = target.extent.depth};
}

void copy_box(const End& to, const End& from, StreamRef stream) {
  require(to.layout.extent == from.layout.extent, "cannot copy a box of ", from.layout.extent, " to one of ",
          to.layout.extent);
  const Resource& subject = to.owner != nullptr ? *to.owner : *from.owner;
  const Resource& source = from.owner != nullptr ? *from.owner : subject;
  const Queue queue{stream, subject};
  if (volume(to.layout.extent) == 0) return;

  queue.follow(source);
  if (source.place.device == subject.place.device) {
    const auto copy = describe<CUDA_MEMCPY3D>(to, from);
    CU(Memcpy3DAsync)(&copy, queue.raw());
  } else {
    auto copy = describe<CUDA_MEMCPY3D_PEER>(to, from);
    copy.srcContext = source.place.context;
    copy.dstContext = subject.place.context;
    CU(Memcpy3DPeerAsync)(&copy, queue.raw());
  }
  queue.finish();
}

}  // namespace

Result<Box> allocate_pitched(const Context& context, Extent extent, std::size_t element_size) {
  return inside(context, [&](const Resource&) {
    Layout layout = dense(0, times(volume(extent), element_size), extent, element_size);
    if (volume(extent) == 0) return Box{hold_of(no_memory(context)), layout};
    constexpr unsigned widest_access = 16;
    CU(MemAllocPitch)(&layout.address, &layout.pitch, layout.pitch, extent.height * extent.depth,
                      widest_access);
    return Box{own(context, Kind::device_memory, layout.address), layout};
  });
}

Result<Box> shape(const Memory& memory, Extent extent, std::size_t element_size) {
  return attempt(
      [&] { return Box{hold_of(memory), dense(memory.raw(), memory.size_bytes(), extent, element_size)}; });
}

Result<Box> part(const Box& box, Offset offset, Extent extent) {
  return attempt([&] {
    if (!box) refuse_empty();
    return Box{hold_of(box), part_of(layout_of(box), offset, extent)};
  });
}

Result<> copy(const Box& to, const Box& from, StreamRef stream) {
  return attempt([&] { copy_box({layout_of(to), &use(to)}, {layout_of(from), &use(from)}, stream); });
}

Result<> copy(const Box& box, Direction direction, Side host, Extent whole, Offset offset, StreamRef stream) {
  return attempt([&] {
    const End ours{layout_of(box), &use(box)};
    const Layout all = dense(host.address, host.bytes, whole, ours.layout.element_size);
    const End theirs{part_of(all, offset, box.extent()), nullptr};
    if (direction == Direction::to_host) return copy_box(theirs, ours, stream);
    copy_box(ours, theirs, stream);
  });
}

}  // namespace opencudart::driver::detail
