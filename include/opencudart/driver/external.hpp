// Memory and semaphores that another API, such as Vulkan, has exported.
#pragma once

#include "opencudart/driver/array.hpp"

namespace opencudart::driver {

class ExternalMemory : public Handle<ExternalMemory, CUexternalMemory, detail::Kind::external_memory> {
 public:
  using Handle::Handle;

  // The file descriptor stays the caller's to close. `dedicated` must be as it was for the exporter.
  static Result<ExternalMemory> import_file(const Context& context, int file, std::size_t bytes,
                                            bool dedicated = false);

  // Offsets are in bytes.
  template <typename T>
  Result<DeviceSlice<T>> buffer(std::size_t offset, std::size_t count) const {
    return detail::typed<DeviceSlice<T>>(map_buffer(offset, {count, sizeof(T)}));
  }

  template <typename T>
  Result<Mipmap<T>> mipmap(std::size_t offset, Extent extent, unsigned levels, unsigned flags = 0) const {
    return detail::typed<Mipmap<T>>(map_mipmap(offset, {detail::texel_of<T>, extent, flags}, levels));
  }

 private:
  Result<detail::Memory> map_buffer(std::size_t offset, detail::Count count) const;
  Result<detail::Hold> map_mipmap(std::size_t offset, const detail::ArrayShape& shape, unsigned levels) const;
};

class ExternalSemaphore
    : public Handle<ExternalSemaphore, CUexternalSemaphore, detail::Kind::external_semaphore> {
 public:
  using Handle::Handle;

  enum class Type { binary, timeline };

  // The file descriptor stays the caller's to close.
  static Result<ExternalSemaphore> import_file(const Context& context, int file, Type type);

  // Both are queued on the stream. Only a timeline has a value.
  Result<> signal(const Stream& stream, std::uint64_t value = 0) const;
  Result<> wait(const Stream& stream, std::uint64_t value = 0) const;
};

}  // namespace opencudart::driver
