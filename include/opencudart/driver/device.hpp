// Devices, their attributes, and the links between them.
#pragma once

#include <compare>

#include "opencudart/driver/attribute.hpp"
#include "opencudart/driver/result.hpp"

namespace opencudart::driver {

// The newest CUDA that the driver serves, as 1000 * major + 10 * minor.
Result<int> driver_version();

template <typename T>
using DeviceAttribute = Attribute<CUdevice_attribute, T>;

struct Capability {
  int major = 0;
  int minor = 0;

  auto operator<=>(const Capability&) const = default;
};

struct Link;

// A plain value, which owns nothing.
class Device {
 public:
  // With no driver or no device these fail with CUDA_ERROR_NO_DEVICE, and say which is lacking.
  static Result<std::vector<Device>> all();
  static Result<Device> at(int ordinal);

  // The highest capability; among equals the most multiprocessors, then the most memory, then the first.
  // A device whose compute mode prohibits contexts is passed over.
  static Result<Device> best();

  // Also the Runtime API's number for the device.
  [[nodiscard]] CUdevice raw() const { return device_; }

  Result<std::string> name() const;
  Result<std::string> pci_bus_id() const;
  Result<CUuuid> uuid() const;
  Result<Capability> capability() const;
  Result<std::size_t> total_bytes() const;

  template <typename T>
  Result<T> get(DeviceAttribute<T> attribute) const {
    return detail::typed<T>(number(attribute.key));
  }

  Result<Link> link_to(Device peer) const;

  // Destroys the primary context and all that is in it, for the whole process. Handles into it then fail
  // with CUDA_ERROR_CONTEXT_IS_DESTROYED, and are safe to drop.
  Result<> reset() const;

  bool operator==(const Device&) const = default;

 private:
  friend class Context;
  explicit Device(CUdevice device) : device_{device} {}
  Result<int> number(CUdevice_attribute key) const;

  CUdevice device_;
};

// What one device can do with another's memory.
struct Link {
  Device from;
  Device to;
  bool can_access = false;
  bool can_access_arrays = false;
  bool native_atomics = false;
  int performance_rank = 0;  // Lower is faster.
};

// The link from each device to each other one.
Result<std::vector<Link>> topology();

namespace attribute {

inline constexpr DeviceAttribute<int> multiprocessors{CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT};
inline constexpr DeviceAttribute<int> warp_size{CU_DEVICE_ATTRIBUTE_WARP_SIZE};
inline constexpr DeviceAttribute<int> clock_khz{CU_DEVICE_ATTRIBUTE_CLOCK_RATE};
inline constexpr DeviceAttribute<int> memory_clock_khz{CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE};
inline constexpr DeviceAttribute<int> memory_bus_bits{CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH};
inline constexpr DeviceAttribute<int> copy_engines{CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT};
inline constexpr DeviceAttribute<int> threads_per_block{CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK};
inline constexpr DeviceAttribute<int> registers_per_block{CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK};
inline constexpr DeviceAttribute<int> threads_per_multiprocessor{
    CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR};

inline constexpr DeviceAttribute<std::size_t> l2_cache_bytes{CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE};
inline constexpr DeviceAttribute<std::size_t> constant_bytes{CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY};
inline constexpr DeviceAttribute<std::size_t> shared_bytes_per_block{
    CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK};
inline constexpr DeviceAttribute<std::size_t> shared_bytes_per_block_opt_in{
    CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN};

inline constexpr DeviceAttribute<CUcomputemode> compute_mode{CU_DEVICE_ATTRIBUTE_COMPUTE_MODE};
inline constexpr DeviceAttribute<bool> is_integrated{CU_DEVICE_ATTRIBUTE_INTEGRATED};
inline constexpr DeviceAttribute<bool> has_ecc{CU_DEVICE_ATTRIBUTE_ECC_ENABLED};
inline constexpr DeviceAttribute<bool> has_managed_memory{CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY};
inline constexpr DeviceAttribute<bool> has_memory_pools{CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED};
inline constexpr DeviceAttribute<bool> has_cooperative_launch{CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH};
inline constexpr DeviceAttribute<bool> has_clusters{CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH};
inline constexpr DeviceAttribute<bool> has_tensor_maps{CU_DEVICE_ATTRIBUTE_TENSOR_MAP_ACCESS_SUPPORTED};
inline constexpr DeviceAttribute<bool> has_multicast{CU_DEVICE_ATTRIBUTE_MULTICAST_SUPPORTED};
inline constexpr DeviceAttribute<bool> has_virtual_memory{
    CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED};

}  // namespace attribute
}  // namespace opencudart::driver
