#include "cpu_driver/modules/device_runtime_host.hpp"

#include "cpu_driver/modules/clusters.hpp"
#include "cpu_driver/modules/occupancy.hpp"

namespace opencudart::cpu {
namespace {

template <typename Ask>
auto unless_refused(const Ask& ask) -> std::optional<decltype(ask())> {
  const std::scoped_lock lock{state_lock()};
  try {
    return ask();
  } catch (const Refusal&) {
    return std::nullopt;
  }
}

}  // namespace

// The module may have been unloaded since the launch.
FunctionPtr DeviceRuntimeHost::function_at(size_t kernel) const {
  if (const auto module = try_lookup<Module>(parent_.module)) return module->functions[kernel];
  auto function = std::make_shared<Function>();
  function->context = parent_.context;
  function->code = {parent_.code.program, kernel};
  return function;
}

int DeviceRuntimeHost::device_count() const { return cpu::device_count(); }

std::optional<int> DeviceRuntimeHost::device_attribute(int attribute, int device) const {
  if (attribute < 0 || attribute >= CU_DEVICE_ATTRIBUTE_MAX) return std::nullopt;
  return unless_refused([&] {
           return cpu::device_attribute(static_cast<CUdevice_attribute>(attribute), device_at(device));
         })
      .value_or(std::nullopt);
}

std::optional<size_t> DeviceRuntimeHost::limit(int which) const {
  if (which < 0 || which >= CU_LIMIT_MAX) return std::nullopt;
  return unless_refused([&] { return limit_of(*parent_.context, static_cast<CUlimit>(which)); });
}

int DeviceRuntimeHost::cache_config() const {
  const std::scoped_lock lock{state_lock()};
  return parent_.context->cache_config;
}

std::optional<int> DeviceRuntimeHost::kernel_attribute(size_t kernel, CUfunction_attribute which) const {
  return unless_refused([&] { return function_at(kernel)->attribute(which); });
}

std::optional<int> DeviceRuntimeHost::resident_blocks(size_t kernel, int threads, size_t shared_bytes) const {
  if (threads <= 0) return std::nullopt;
  return unless_refused([&] { return cpu::resident_blocks(*function_at(kernel), threads, shared_bytes); });
}

CUresult DeviceRuntimeHost::check(ChildLaunch& child) const {
  const std::scoped_lock lock{state_lock()};
  KernelCall call{function_at(child.kernel), child.grid, child.block, child.dynamic_shared_bytes};
  try {
    check_shape(call);
  } catch (const Refusal& refusal) {
    return refusal.code;
  }
  child.grid = grid_of(call);
  child.cluster = call.cluster;
  return CUDA_SUCCESS;
}

}  // namespace opencudart::cpu
