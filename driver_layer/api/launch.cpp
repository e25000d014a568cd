// The launch path. A launch without attributes takes no lock, allocates nothing, and asks the driver one
// question: whether the context still lives.
#include "driver_layer/api/kernel.hpp"

namespace opencudart::driver {
namespace detail {
namespace {

CUlaunchConfig shape_of(const LaunchConfig& config) {
  return {config.grid.x,
          config.grid.y,
          config.grid.z,
          config.block.x,
          config.block.y,
          config.block.z,
          narrow<unsigned>(config.shared_bytes, "shared memory")};
}

// The driver finds the context from any other stream.
bool depends_on_current_context(CUstream stream) {
  return stream == nullptr || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD;
}

[[noreturn, gnu::cold]] void fail_launch(const char* call, CUresult code, const Resource& kernel,
                                         const LaunchConfig& config) {
  const auto extent = [](Dim3 size) { return Extent{size.x, size.y, size.z}; };
  fail(call, code,
       {"launching ", kernel.state_as<Signature>().name, " as ", extent(config.grid), " blocks of ",
        extent(config.block), " threads, with ", config.shared_bytes, " bytes of dynamic shared memory"});
}

[[gnu::noinline]] void launch_with_attributes(const Resource& kernel, const LaunchConfig& config,
                                              CUstream stream, void** values) {
  RawConfig checked{config};
  checked.raw.hStream = stream;
  const auto call = CU(LaunchKernelEx);
  const CUresult result = call.unchecked(&checked.raw, kernel.as<CUfunction>(), values, nullptr);
  if (result != CUDA_SUCCESS) fail_launch(call.name, result, kernel, config);
}

}  // namespace

void gather(const Resource& kernel, std::span<const Argument> arguments, void** values) {
  const auto& [name, sizes] = kernel.state_as<Signature>();
  require(arguments.size() == sizes.size(), name, " has ", sizes.size(), " parameters, and was given ",
          arguments.size());
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const auto& [value, size, hold] = arguments[index];
    require(size == sizes[index], "parameter ", index + 1, " of ", name, " has ", sizes[index],
            " bytes, and was given ", size);
    const Resource* resource = hold != nullptr ? &use(*hold, &kernel) : nullptr;
    values[index] = const_cast<void*>(resource != nullptr && value == nullptr ? &resource->raw : value);
  }
}

RawConfig::RawConfig(const LaunchConfig& config) : attributes{config.attributes}, raw{shape_of(config)} {
  if (const Dim3& size = config.cluster; size != Dim3{}) {
    attributes.push_back(
        {.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, .value = {.clusterDim = {size.x, size.y, size.z}}});
  }
  if (config.cooperative)
    attributes.push_back({.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value = {.cooperative = 1}});
  raw.attrs = attributes.data();
  raw.numAttrs = attributes.size();
}

[[gnu::flatten]] Result<> launch(const Kernel& kernel, const LaunchConfig& config,
                                 std::span<const Argument> arguments, void** values) {
  return attempt([&] {
    const Resource& it = use(kernel);
    gather(it, arguments, values);

    const Hold* given = hold_if_any(config.stream);
    const Resource& home = given != nullptr ? use(*given, &it) : it;
    CUstream stream = given != nullptr ? home.as<CUstream>() : nullptr;
    const Current current{depends_on_current_context(stream) ? home.place.context : nullptr};

    if (config.cluster != Dim3{} || config.cooperative || !config.attributes.empty()) [[unlikely]] {
      return launch_with_attributes(it, config, stream, values);
    }
    const CUlaunchConfig raw = shape_of(config);
    const auto call = CU(LaunchKernel);
    const CUresult result =
        call.unchecked(it.as<CUfunction>(), raw.gridDimX, raw.gridDimY, raw.gridDimZ, raw.blockDimX,
                       raw.blockDimY, raw.blockDimZ, raw.sharedMemBytes, stream, values, nullptr);
    if (result != CUDA_SUCCESS) fail_launch(call.name, result, it, config);
  });
}

}  // namespace detail

CUlaunchAttribute launch_attribute::priority(int value) {
  return {.id = CU_LAUNCH_ATTRIBUTE_PRIORITY, .value = {.priority = value}};
}

CUlaunchAttribute launch_attribute::shared_carveout_percent(unsigned value) {
  return {.id = CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, .value = {.sharedMemCarveout = value}};
}

CUlaunchAttribute launch_attribute::programmatic_serialization() {
  return {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
          .value = {.programmaticStreamSerializationAllowed = 1}};
}

CUlaunchAttribute launch_attribute::persisting(const AnySlice& memory, float fraction) {
  return {
      .id = CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW,
      .value = {.accessPolicyWindow = {reinterpret_cast<void*>(memory.raw()), memory.size_bytes(), fraction,
                                       CU_ACCESS_PROPERTY_PERSISTING, CU_ACCESS_PROPERTY_STREAMING}}};
}

}  // namespace opencudart::driver
