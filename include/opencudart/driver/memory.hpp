// Linear memory on a device: buffers, checked slices of them, and copies.
#pragma once

#include <concepts>
#include <span>

#include "opencudart/driver/memory_pool.hpp"
#include "opencudart/driver/stream.hpp"

namespace opencudart::driver {
namespace detail {

// A number of elements, whose size in bytes has yet to be checked for overflow.
struct Count {
  std::size_t elements;
  std::size_t element_size;
};

// A slice without its element type.
class Memory : public Held {
 public:
  Memory() = default;
  Memory(Hold hold, CUdeviceptr address, std::size_t bytes)
      : Held{std::move(hold)}, address_{address}, bytes_{bytes} {}
  Memory(const Memory&) = default;
  Memory& operator=(const Memory&) = default;
  Memory(Memory&& other) noexcept { *this = std::move(other); }
  Memory& operator=(Memory&& other) noexcept {
    address_ = std::exchange(other.address_, 0);
    bytes_ = std::exchange(other.bytes_, 0);
    Held::operator=(std::move(other));
    return *this;
  }

  [[nodiscard]] CUdeviceptr raw() const { return address_; }
  [[nodiscard]] std::size_t size_bytes() const { return bytes_; }
  [[nodiscard]] bool empty() const { return bytes_ == 0; }

  friend Argument as_argument(const Memory& it) { return {&it.address_, sizeof it.address_, &it}; }

 protected:
  CUdeviceptr give_up_address();

 private:
  CUdeviceptr address_ = 0;
  std::size_t bytes_ = 0;
};

// One side of a copy. `hold` is null for the caller's own memory.
struct Side {
  template <typename T>
  Side(std::span<T> host) : address{reinterpret_cast<CUdeviceptr>(host.data())}, bytes{host.size_bytes()} {}
  Side(const Memory& memory) : address{memory.raw()}, bytes{memory.size_bytes()}, hold{&hold_of(memory)} {}

  CUdeviceptr address;
  std::size_t bytes;
  const Hold* hold = nullptr;
};

Result<Memory> allocate(const Context& context, Count count);
Result<Memory> allocate(const Stream& stream, Count count, const MemoryPool* pool);
Result<Memory> wrap(const Context& context, Kind kind, const void* data, Count count);
Result<Memory> slice(const Memory& memory, std::size_t first, Count count);
Result<Memory> reinterpret(const Memory& memory, std::size_t element_size, std::size_t alignment);
Result<> copy(Side to, Side from, std::size_t element_size, StreamRef stream);
Result<> fill(const Memory& memory, std::span<const std::byte> value, StreamRef stream);

}  // namespace detail

// As a parameter: any buffer or slice, whatever its elements.
using AnySlice = detail::Memory;

// Elements that a kernel can reach, and which it takes as a T*. A slice is cheap to copy, and keeps its
// memory alive. As with std::span, a const slice does not make the elements const.
//
// A copy or fill that is given a stream is queued there. Otherwise it follows the work of the default stream
// and of every stream but the non-blocking ones, and is complete on return.
template <typename T>
class DeviceSlice : public detail::Memory {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_const_v<T>, "elements are copied as bytes");

 public:
  DeviceSlice() = default;
  explicit DeviceSlice(std::same_as<Memory> auto untyped) : Memory{std::move(untyped)} {}

  // Memory that stays its owner's, such as a tensor's.
  static Result<DeviceSlice> borrow(const Context& context, T* data, std::size_t count) {
    return detail::typed<DeviceSlice>(wrap(context, detail::Kind::borrowed, data, {count, sizeof(T)}));
  }

  [[nodiscard]] T* data() const { return reinterpret_cast<T*>(raw()); }
  [[nodiscard]] std::size_t size() const { return size_bytes() / sizeof(T); }

  Result<DeviceSlice> slice(std::size_t first, std::size_t count) const {
    return detail::typed<DeviceSlice>(detail::slice(*this, first, {count, sizeof(T)}));
  }

  // The same bytes as another type, whose size and alignment they must suit.
  template <typename Other>
  Result<DeviceSlice<Other>> as() const {
    return detail::typed<DeviceSlice<Other>>(detail::reinterpret(*this, sizeof(Other), alignof(Other)));
  }

  // The two sides must be of one length. Slices may be on different devices, and must not overlap.
  Result<> copy_from(std::span<const T> source, StreamRef stream = {}) const {
    return detail::copy(*this, source, sizeof(T), stream);
  }
  Result<> copy_from(const DeviceSlice& source, StreamRef stream = {}) const {
    return detail::copy(*this, source, sizeof(T), stream);
  }
  Result<> copy_to(std::span<T> destination, StreamRef stream = {}) const {
    return detail::copy(destination, *this, sizeof(T), stream);
  }
  Result<> copy_to(const DeviceSlice& destination, StreamRef stream = {}) const {
    return destination.copy_from(*this, stream);
  }

  Result<> fill(const T& value, StreamRef stream = {}) const {
    return detail::fill(*this, std::as_bytes(std::span{&value, 1}), stream);
  }

  Result<std::vector<T>> to_vector() const {
    std::vector<T> elements(size());
    if (const Result<> copied = copy_to(elements); !copied) return copied.error();
    return elements;
  }
};

// A slice that is a whole allocation. New elements have no particular value.
template <typename T>
class DeviceBuffer : public DeviceSlice<T>, detail::MoveOnly {
 public:
  using DeviceSlice<T>::DeviceSlice;

  static Result<DeviceBuffer> allocate(const Context& context, std::size_t count) {
    return detail::typed<DeviceBuffer>(detail::allocate(context, {count, sizeof(T)}));
  }

  // Allocated in the stream's order, from a pool, and later freed in that order. Work on other streams must
  // be joined to this one before the buffer goes.
  static Result<DeviceBuffer> allocate(const Stream& stream, std::size_t count) {
    return detail::typed<DeviceBuffer>(detail::allocate(stream, {count, sizeof(T)}, nullptr));
  }
  static Result<DeviceBuffer> allocate(const Stream& stream, std::size_t count, const MemoryPool& pool) {
    return detail::typed<DeviceBuffer>(detail::allocate(stream, {count, sizeof(T)}, &pool));
  }

  // A new buffer that holds a copy of the elements.
  static Result<DeviceBuffer> from(const Context& context, std::span<const T> elements) {
    Result<DeviceBuffer> buffer = allocate(context, elements.size());
    if (!buffer) return buffer;
    if (const Result<> copied = buffer->copy_from(elements); !copied) return copied.error();
    return buffer;
  }

  // Takes over memory from cuMemAlloc or cudaMalloc.
  static Result<DeviceBuffer> adopt(const Context& context, T* data, std::size_t count) {
    return detail::typed<DeviceBuffer>(wrap(context, detail::Kind::device_memory, data, {count, sizeof(T)}));
  }

  [[nodiscard]] T* release() { return reinterpret_cast<T*>(this->give_up_address()); }
};

// What the driver knows of an address.
struct PointerInfo {
  enum class Kind { unknown, device, pinned, managed };

  Kind kind = Kind::unknown;  // Ordinary host memory is unknown, and has none of the rest.
  std::optional<Device> device;
  CUcontext context = nullptr;
  CUmemoryPool pool = nullptr;
  void* on_device = nullptr;  // The same byte, as kernels and as the host address it; null if they cannot.
  void* on_host = nullptr;
  void* allocation = nullptr;  // The start and size of the whole.
  std::size_t allocation_bytes = 0;
};

Result<PointerInfo> pointer_info(const void* pointer);

}  // namespace opencudart::driver
