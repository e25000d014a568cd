// Boxes of elements in two and three dimensions, pitched memory, and the copies between them.
#pragma once

#include "opencudart/driver/extent.hpp"
#include "opencudart/driver/memory.hpp"

namespace opencudart::driver {

// The host's side of a copy that takes only part of it: `elements` are a dense box of size `extent`, in which
// the part starts at `offset`.
template <typename T>
struct HostRegion {
  std::span<T> elements;
  Extent extent;
  Offset offset = {};
};

namespace detail {

// Where a box lies in linear memory or in an array.
struct Layout {
  CUdeviceptr address = 0;
  CUarray array = nullptr;
  std::size_t element_size = 1;
  std::size_t pitch = 0;  // Bytes from row to row.
  std::size_t rows = 0;   // From layer to layer.
  Offset offset = {};
  Extent extent = 0;
};

// A region without its element type.
class Box : public Held {
 public:
  Box() = default;
  Box(Hold hold, const Layout& layout) : Held{std::move(hold)}, layout_{layout} {}

  [[nodiscard]] Extent extent() const { return *this ? layout_.extent : 0; }

  friend const Layout& layout_of(const Box& box) { return box.layout_; }

 private:
  Layout layout_;
};

enum class Direction { to_host, from_host };

Result<Box> allocate_pitched(const Context& context, Extent extent, std::size_t element_size);
Result<Box> shape(const Memory& memory, Extent extent, std::size_t element_size);
Result<Box> part(const Box& box, Offset offset, Extent extent);
Result<> copy(const Box& to, const Box& from, StreamRef stream);
Result<> copy(const Box& box, Direction direction, Side host, Extent whole, Offset offset, StreamRef stream);

}  // namespace detail

// A box of elements in linear memory or in an array. It is to those what DeviceSlice is to a buffer, and its
// copies treat streams alike. All sizes and offsets count elements.
template <typename T>
class Region : public detail::Box {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_const_v<T>, "elements are copied as bytes");

 public:
  Region() = default;
  explicit Region(std::same_as<Box> auto untyped) : Box{std::move(untyped)} {}

  // A slice seen as a dense box, row after row.
  static Result<Region> over(const DeviceSlice<T>& elements, Extent extent) {
    return detail::typed<Region>(detail::shape(elements, extent, sizeof(T)));
  }

  Result<Region> region(Offset offset, Extent extent) const {
    return detail::typed<Region>(detail::part(*this, offset, extent));
  }

  // The two sides must be of one extent. A span is a dense box.
  Result<> copy_from(const Region& source, StreamRef stream = {}) const {
    return detail::copy(*this, source, stream);
  }
  Result<> copy_from(std::span<const T> source, StreamRef stream = {}) const {
    return copy_from(HostRegion<const T>{source, extent()}, stream);
  }
  Result<> copy_from(const HostRegion<const T>& source, StreamRef stream = {}) const {
    return detail::copy(*this, detail::Direction::from_host, source.elements, source.extent, source.offset,
                        stream);
  }

  Result<> copy_to(const Region& destination, StreamRef stream = {}) const {
    return detail::copy(destination, *this, stream);
  }
  Result<> copy_to(std::span<T> destination, StreamRef stream = {}) const {
    return copy_to(HostRegion<T>{destination, extent()}, stream);
  }
  Result<> copy_to(const HostRegion<T>& destination, StreamRef stream = {}) const {
    return detail::copy(*this, detail::Direction::to_host, destination.elements, destination.extent,
                        destination.offset, stream);
  }

  Result<std::vector<T>> to_vector() const {
    std::vector<T> elements(extent().width * extent().height * extent().depth);
    if (const Result<> copied = copy_to(elements); !copied) return copied.error();
    return elements;
  }
};

// Device memory whose rows are padded to the alignment that the device prefers. A kernel takes it as a T*.
template <typename T>
class PitchedBuffer : public Region<T>, detail::MoveOnly {
 public:
  using Region<T>::Region;

  static Result<PitchedBuffer> allocate(const Context& context, Extent extent) {
    return detail::typed<PitchedBuffer>(detail::allocate_pitched(context, extent, sizeof(T)));
  }

  [[nodiscard]] CUdeviceptr raw() const { return this->raw_bits(); }
  [[nodiscard]] T* data() const { return reinterpret_cast<T*>(raw()); }
  [[nodiscard]] std::size_t pitch_bytes() const { return layout_of(*this).pitch; }
  [[nodiscard]] T* release() { return reinterpret_cast<T*>(this->give_up()); }

  friend detail::Argument as_argument(const PitchedBuffer& it) { return it.raw_as_argument(); }
};

}  // namespace opencudart::driver
