// Addresses and physical memory, made apart and mapped together; and multicast objects.
#pragma once

#include "opencudart/driver/memory.hpp"

namespace opencudart::driver {

// Memory on the context's device that has no address yet. Sizes are multiples of the granularity.
class PhysicalMemory : public detail::Held, detail::MoveOnly {
 public:
  using Held::Held;

  static Result<std::size_t> granularity(const Context& context);

  // Shareable memory can be exported.
  static Result<PhysicalMemory> allocate(const Context& context, std::size_t bytes, bool shareable = false);
  static Result<PhysicalMemory> adopt(const Context& context, CUmemGenericAllocationHandle raw,
                                      std::size_t bytes);

  // The file descriptor is the caller's to close, in both.
  static Result<PhysicalMemory> import_file(const Context& context, int file, std::size_t bytes);
  Result<int> export_file() const;

  [[nodiscard]] std::size_t size_bytes() const;
  [[nodiscard]] CUmemGenericAllocationHandle raw() const { return raw_bits(); }
  [[nodiscard]] CUmemGenericAllocationHandle release() { return give_up(); }
};

// Maps like physical memory. A kernel's multimem instructions on it then reach every device's bound memory.
class Multicast : public PhysicalMemory {
 public:
  using PhysicalMemory::PhysicalMemory;

  static Result<std::size_t> granularity(unsigned devices);
  static Result<Multicast> create(const Context& context, unsigned devices, std::size_t bytes,
                                  bool shareable = false);
  static Result<Multicast> import_file(const Context& context, int file, std::size_t bytes);

  // Binding and mapping wait until all the devices have been added, here or in other processes.
  Result<> add(Device device) const;
  Result<> bind(std::size_t offset, const PhysicalMemory& memory) const;
  Result<> unbind(std::size_t offset, const PhysicalMemory& memory) const;

 private:
  using PhysicalMemory::adopt;
  using PhysicalMemory::allocate;
};

struct MapOptions {
  CUmemAccess_flags access = CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
  std::vector<Device> peers{};  // Given that access too, beside the device of the range's context.
};

class AddressRange : public detail::Held, detail::MoveOnly {
 public:
  using Held::Held;

  static Result<AddressRange> reserve(const Context& context, std::size_t bytes, std::size_t alignment = 0);
  static Result<AddressRange> adopt(const Context& context, CUdeviceptr raw, std::size_t bytes);

  // Maps all of the memory, `offset` bytes into the range, until the last slice of it has gone.
  template <typename T>
  Result<DeviceSlice<T>> map(std::size_t offset, const PhysicalMemory& memory,
                             const MapOptions& options = {}) const {
    return detail::typed<DeviceSlice<T>>(map_bytes(offset, memory, options));
  }

  [[nodiscard]] std::size_t size_bytes() const;
  [[nodiscard]] CUdeviceptr raw() const { return raw_bits(); }
  [[nodiscard]] CUdeviceptr release() { return give_up(); }

 private:
  Result<detail::Memory> map_bytes(std::size_t offset, const PhysicalMemory& memory,
                                   const MapOptions& options) const;
};

namespace detail {
Result<Memory> join(const Memory& first, const Memory& second, std::size_t element_size);
}

// One slice over two, of which the second starts where the first ends: how memory grows without moving.
template <typename T>
Result<DeviceSlice<T>> join(const DeviceSlice<T>& first, const DeviceSlice<T>& second) {
  return detail::typed<DeviceSlice<T>>(detail::join(first, second, sizeof(T)));
}

}  // namespace opencudart::driver
