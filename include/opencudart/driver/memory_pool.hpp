// Pools of stream-ordered memory, from which DeviceBuffer allocates.
#pragma once

#include "opencudart/driver/context.hpp"

namespace opencudart::driver {

template <typename T>
using PoolAttribute = Attribute<CUmemPool_attribute, T>;
template <typename T>
using PoolSetting = Setting<CUmemPool_attribute, T>;

struct PoolOptions {
  std::size_t max_bytes = 0;  // 0 leaves it to the driver.
  bool shareable = false;     // With other processes, by export_file().
};

class MemoryPool : public Handle<MemoryPool, CUmemoryPool, detail::Kind::memory_pool> {
 public:
  using Handle::Handle;

  // Each is on the context's device.
  static Result<MemoryPool> create(const Context& context, const PoolOptions& options = {});
  static Result<MemoryPool> current(const Context& context);

  // The file descriptor is the caller's to close, in both.
  static Result<MemoryPool> import_file(const Context& context, int file);
  Result<int> export_file() const;

  template <typename T>
  Result<T> get(PoolAttribute<T> attribute) const {
    return detail::typed<T>(number(attribute.key));
  }

  template <typename T>
  Result<> set(PoolSetting<T> setting, std::type_identity_t<T> value) const {
    return set_number(setting.key, value);
  }

  Result<> set_access(Device device, CUmemAccess_flags access) const;

  // Gives unused memory back to the system.
  Result<> trim_to(std::size_t bytes) const;

 private:
  Result<std::uint64_t> number(CUmemPool_attribute key) const;
  Result<> set_number(CUmemPool_attribute key, std::uint64_t value) const;
};

namespace attribute {

inline constexpr PoolAttribute<std::size_t> used_bytes{CU_MEMPOOL_ATTR_USED_MEM_CURRENT};
inline constexpr PoolAttribute<std::size_t> reserved_bytes{CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT};
inline constexpr PoolSetting<std::size_t> peak_used_bytes{{CU_MEMPOOL_ATTR_USED_MEM_HIGH}};
inline constexpr PoolSetting<std::size_t> peak_reserved_bytes{{CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH}};
inline constexpr PoolSetting<std::size_t> release_threshold{{CU_MEMPOOL_ATTR_RELEASE_THRESHOLD}};
inline constexpr PoolSetting<bool> opportunistic_reuse{{CU_MEMPOOL_ATTR_REUSE_ALLOW_OPPORTUNISTIC}};

}  // namespace attribute
}  // namespace opencudart::driver
