// Memory that both the host and kernels can reach: pinned, registered and managed.
#pragma once

#include "opencudart/driver/memory.hpp"

namespace opencudart::driver {

// Where managed memory can be: on a device, or on the host.
class Location {
 public:
  Location(Device device) : id_{device.raw()} {}
  static Location host() { return Location{CU_DEVICE_CPU}; }

  [[nodiscard]] CUmemLocation raw() const;
  bool operator==(const Location&) const = default;

 private:
  explicit Location(int id) : id_{id} {}

  int id_;
};

// The advice that holds for all of a range of managed memory.
struct Advice {
  bool read_mostly = false;
  std::optional<Location> preferred;
  std::optional<Location> last_prefetched_to;
  std::vector<Location> accessed_by;
};

namespace detail {

struct HostMemory {
  Memory memory;
  void* host;
};

Result<HostMemory> allocate_pinned(const Context& context, Count count, unsigned flags);
Result<HostMemory> allocate_managed(const Context& context, Count count, unsigned flags);
Result<HostMemory> register_memory(const Context& context, void* data, Count count, unsigned flags);
Result<HostMemory> wrap_host(const Context& context, Kind kind, void* data, Count count);

}  // namespace detail

// A slice to kernels and copies, and a contiguous range to the host. A reset of the device frees pinned and
// managed memory, and the host's accesses cannot be checked for that.
template <typename T>
class HostBuffer : public DeviceSlice<T>, detail::MoveOnly {
 public:
  HostBuffer() = default;
  explicit HostBuffer(detail::HostMemory made)
      : DeviceSlice<T>{std::move(made.memory)}, host_{static_cast<T*>(made.host)} {}

  // The host's address. raw() is the device's, which for registered memory may be another.
  [[nodiscard]] T* data() const { return this->empty() ? nullptr : host_; }
  [[nodiscard]] T* begin() const { return data(); }
  [[nodiscard]] T* end() const { return data() + this->size(); }
  T& operator[](std::size_t index) const { return host_[index]; }

  [[nodiscard]] T* release() {
    T* host = *this ? host_ : nullptr;
    this->give_up_address();
    return host;
  }

 private:
  T* host_ = nullptr;
};

// Page-locked memory, which copies reach at full speed and without holding up the host.
template <typename T>
class PinnedBuffer : public HostBuffer<T> {
 public:
  using HostBuffer<T>::HostBuffer;

  // The flags are CU_MEMHOSTALLOC_*.
  static Result<PinnedBuffer> allocate(const Context& context, std::size_t count, unsigned flags = 0) {
    return detail::typed<PinnedBuffer>(detail::allocate_pinned(context, {count, sizeof(T)}, flags));
  }

  static Result<PinnedBuffer> adopt(const Context& context, T* data, std::size_t count) {
    return detail::typed<PinnedBuffer>(
        detail::wrap_host(context, detail::Kind::pinned_memory, data, {count, sizeof(T)}));
  }
};

// The caller's own memory, page-locked for as long as this lives. The memory must live longer.
template <typename T>
class RegisteredBuffer : public HostBuffer<T> {
 public:
  using HostBuffer<T>::HostBuffer;

  // The flags are CU_MEMHOSTREGISTER_*.
  static Result<RegisteredBuffer> pin(const Context& context, std::span<T> memory, unsigned flags = 0) {
    return detail::typed<RegisteredBuffer>(
        detail::register_memory(context, memory.data(), {memory.size(), sizeof(T)}, flags));
  }

  static Result<RegisteredBuffer> adopt(const Context& context, T* data, std::size_t count) {
    return detail::typed<RegisteredBuffer>(
        detail::wrap_host(context, detail::Kind::registered_memory, data, {count, sizeof(T)}));
  }
};

// Memory whose pages move to whoever uses them.
template <typename T>
class ManagedBuffer : public HostBuffer<T> {
 public:
  using HostBuffer<T>::HostBuffer;

  static Result<ManagedBuffer> allocate(const Context& context, std::size_t count,
                                        CUmemAttach_flags attach = CU_MEM_ATTACH_GLOBAL) {
    return detail::typed<ManagedBuffer>(detail::allocate_managed(context, {count, sizeof(T)}, attach));
  }

  static Result<ManagedBuffer> adopt(const Context& context, T* data, std::size_t count) {
    return detail::typed<ManagedBuffer>(
        detail::wrap_host(context, detail::Kind::device_memory, data, {count, sizeof(T)}));
  }
};

// These take a managed buffer, or any slice of one.
Result<> advise(const AnySlice& managed, CUmem_advise advice, Location location = Location::host());
Result<> prefetch(const AnySlice& managed, Location destination, StreamRef stream = {});
Result<Advice> advice_of(const AnySlice& managed);

}  // namespace opencudart::driver
