#include "driver_layer/cpp/modules/kernel.hpp"

namespace opencudart::driver {

using namespace detail;

// The driver tells the number of parameters only by refusing the one past the last.
Kernel detail::make_kernel(const Held& origin, CUfunction function) {
  auto signature = std::make_shared<Signature>();
  signature->name = output(CU(FuncGetName), function);
  for (const auto describe = CU(FuncGetParamInfo);;) {
    std::size_t offset = 0;
    std::size_t size = 0;
    const CUresult result = describe.unchecked(function, signature->sizes.size(), &offset, &size);
    if (result == CUDA_ERROR_INVALID_VALUE) break;
    describe.check(result);
    signature->sizes.push_back(size);
  }
  const Hold made = own(origin, Kind::borrowed, function);
  made->state = std::move(signature);
  return Kernel{made};
}

Kernel::Kernel(Hold hold) : Held{std::move(hold)}, fingerprint_{fingerprint(parameter_sizes())} {}

Result<Kernel> Kernel::borrow(const Context& context, CUfunction raw) {
  return inside(context, [&](const Resource&) { return make_kernel(context, raw); });
}

std::string Kernel::name() const { return *this ? hold_of(*this)->state_as<Signature>().name : ""; }

std::vector<std::size_t> Kernel::parameter_sizes() const {
  if (!*this) return {};
  return hold_of(*this)->state_as<Signature>().sizes;
}

Result<int> Kernel::number(CUfunction_attribute key) const {
  return inside(*this, [&](const Resource&) { return output(CU(FuncGetAttribute), key, raw()); });
}

Result<> Kernel::set_number(CUfunction_attribute key, long long value) const {
  return inside(*this,
                [&](const Resource&) { CU(FuncSetAttribute)(raw(), key, narrow<int>(value, "a value")); });
}

Result<> Kernel::set_cache_preference(CUfunc_cache preference) const {
  return inside(*this, [&](const Resource&) { CU(FuncSetCacheConfig)(raw(), preference); });
}

Result<Occupancy> Kernel::best_occupancy(std::size_t shared_bytes) const {
  return inside(*this, [&](const Resource&) {
    Occupancy best{};
    CU(OccupancyMaxPotentialBlockSize)(&best.grid_size, &best.block_size, raw(), nullptr, shared_bytes, 0);
    return best;
  });
}

Result<int> Kernel::blocks_per_multiprocessor(int block_size, std::size_t shared_bytes) const {
  return inside(*this, [&](const Resource&) {
    return output(CU(OccupancyMaxActiveBlocksPerMultiprocessorWithFlags), raw(), block_size, shared_bytes, 0);
  });
}

Result<std::size_t> Kernel::available_shared_bytes(int block_size, int blocks) const {
  return inside(*this, [&](const Resource&) {
    return output(CU(OccupancyAvailableDynamicSMemPerBlock), raw(), blocks, block_size);
  });
}

Result<int> Kernel::max_cluster_size(const LaunchConfig& config) const {
  return inside(*this, [&](const Resource&) {
    const RawConfig checked{config};
    return output(CU(OccupancyMaxPotentialClusterSize), raw(), &checked.raw);
  });
}

Result<int> Kernel::max_active_clusters(const LaunchConfig& config) const {
  return inside(*this, [&](const Resource&) {
    const RawConfig checked{config};
    return output(CU(OccupancyMaxActiveClusters), raw(), &checked.raw);
  });
}

}  // namespace opencudart::driver
