// A kernel in one context: its parameters, its attributes and its occupancy.
#pragma once

#include <span>

#include "opencudart/driver/context.hpp"

namespace opencudart::driver {

struct LaunchConfig;

template <typename T>
using KernelAttribute = Attribute<CUfunction_attribute, T>;
template <typename T>
using KernelSetting = Setting<CUfunction_attribute, T>;

// The block size with the highest occupancy, and the fewest such blocks that fill the device.
struct Occupancy {
  int block_size;
  int grid_size;
};

namespace detail {

// A list of parameters' sizes as one number (FNV-1a), so that a launch compares the whole list at once.
template <typename Sizes>
constexpr std::uint64_t fingerprint(const Sizes& sizes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const std::size_t size : sizes) hash = (hash ^ size) * 0x100000001b3;
  return hash;
}

}  // namespace detail

// Cheap to copy, and keeps its module or library loaded.
class Kernel : public detail::Held {
 public:
  Kernel() = default;
  explicit Kernel(detail::Hold hold);

  // A kernel that stays its owner's, such as one from cudaGetFuncBySymbol.
  static Result<Kernel> borrow(const Context& context, CUfunction raw);

  [[nodiscard]] CUfunction raw() const { return std::bit_cast<CUfunction>(raw_bits()); }
  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::vector<std::size_t> parameter_sizes() const;

  template <typename T>
  Result<T> get(KernelAttribute<T> attribute) const {
    return detail::typed<T>(number(attribute.key));
  }

  template <typename T>
  Result<> set(KernelSetting<T> setting, std::type_identity_t<T> value) const {
    return set_number(setting.key, static_cast<long long>(value));
  }

  Result<> set_cache_preference(CUfunc_cache preference) const;

  // `shared_bytes` is each block's dynamic shared memory.
  Result<Occupancy> best_occupancy(std::size_t shared_bytes = 0) const;
  Result<int> blocks_per_multiprocessor(int block_size, std::size_t shared_bytes = 0) const;

  // The most dynamic shared memory with which so many blocks fit on a multiprocessor. The driver's figure
  // includes what it reserves for itself in each block, which is 1 KiB from capability 8.0.
  Result<std::size_t> available_shared_bytes(int block_size, int blocks) const;

  Result<int> max_cluster_size(const LaunchConfig& config) const;
  Result<int> max_active_clusters(const LaunchConfig& config) const;

  friend std::uint64_t fingerprint_of(const Kernel& kernel) { return kernel.fingerprint_; }

 private:
  Result<int> number(CUfunction_attribute key) const;
  Result<> set_number(CUfunction_attribute key, long long value) const;

  std::uint64_t fingerprint_ = 0;
};

namespace attribute {

inline constexpr KernelAttribute<int> max_block_size{CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK};
inline constexpr KernelAttribute<int> registers{CU_FUNC_ATTRIBUTE_NUM_REGS};
inline constexpr KernelAttribute<int> ptx_architecture{CU_FUNC_ATTRIBUTE_PTX_VERSION};
inline constexpr KernelAttribute<int> binary_architecture{CU_FUNC_ATTRIBUTE_BINARY_VERSION};
inline constexpr KernelAttribute<std::size_t> static_shared_bytes{CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES};
inline constexpr KernelAttribute<std::size_t> local_bytes{CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES};
inline constexpr KernelSetting<std::size_t> max_dynamic_shared_bytes{
    {CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES}};
inline constexpr KernelSetting<int> shared_carveout_percent{
    {CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT}};
inline constexpr KernelSetting<bool> non_portable_clusters{
    {CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED}};

}  // namespace attribute
}  // namespace opencudart::driver
