// Launches. A routine one has a short path of its own, which takes no lock, allocates nothing and explains
// nothing: whatever it does not accept goes to launch_any.
#include "driver_layer/cpp/modules/kernel.hpp"

namespace opencudart::driver {
namespace detail {
namespace {

// The driver finds the context from any other stream.
bool depends_on_current_context(CUstream stream) {
  return stream == nullptr || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD;
}

bool has_attributes(const LaunchConfig& config) {
  return config.cluster != Dim3{} || config.cooperative || !config.attributes.empty();
}

[[gnu::cold, gnu::noinline]] Result<> failure(const char* call, CUresult code, const Kernel& kernel,
                                              const LaunchConfig& config) {
  const auto extent = [](Dim3 size) { return Extent{size.x, size.y, size.z}; };
  return Error{
      code,
      sentence({"launching ", kernel.name(), " as ", extent(config.grid), " blocks of ", extent(config.block),
                " threads, with ", config.shared_bytes, " bytes of dynamic shared memory"}),
      call};
}

Result<> launch_plain(const Driver& cu, const Kernel& kernel, const LaunchConfig& config, CUstream stream,
                      void** values) {
  const Dim3& grid = config.grid;
  const Dim3& block = config.block;
  const CUresult result = cu.LaunchKernel(kernel.raw(), grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                          config.shared_bytes, stream, values, nullptr);
  if (result != CUDA_SUCCESS) return failure("cuLaunchKernel", result, kernel, config);
  return {};
}

[[gnu::noinline]] Result<> launch_any(const Kernel& kernel, const LaunchConfig& config, void** values) {
  return attempt([&] {
    const Resource& it = use(kernel);
    RawConfig checked{config};
    const Queue queue{config.stream, it};
    checked.raw.hStream = queue.raw();
    if (!has_attributes(config))
      return launch_plain(started().table, kernel, config, queue.raw(), values).value();
    const auto call = CU(LaunchKernelEx);
    const CUresult result = call.unchecked(&checked.raw, kernel.raw(), values, nullptr);
    if (result != CUDA_SUCCESS) failure(call.name, result, kernel, config).value();
  });
}

bool is_routine(const Kernel& kernel, const LaunchConfig& config) {
  const Stream* stream = config.stream.get();
  return kernel && capture_in_progress == nullptr && !has_attributes(config) &&
         std::in_range<unsigned>(config.shared_bytes) &&
         (stream == nullptr || (are_together(*stream, kernel) && !depends_on_current_context(stream->raw())));
}

bool has_id(const Driver& cu, CUcontext context, unsigned long long expected) {
  unsigned long long id = 0;
  return cu.CtxGetId(context, &id) == CUDA_SUCCESS && id == expected;
}

// The current context's id tells in one call that the kernel's is both alive and current. But with no current
// context that call takes microseconds to fail, so it is made only where it is likely to succeed.
Result<> launch_on_default_stream(const Driver& cu, const Kernel& kernel, const LaunchConfig& config,
                                  void** values) {
  const Place& place = hold_of(kernel)->place;
  const bool has_own_id = place.context == place.anchor;
  if (has_own_id && likely_current == place.id && has_id(cu, nullptr, place.id)) {
    return launch_plain(cu, kernel, config, nullptr, values);
  }
  likely_current.reset();

  CUcontext current = nullptr;
  if (cu.CtxGetCurrent(&current) == CUDA_SUCCESS && has_id(cu, place.anchor, place.id)) {
    if (current == place.context) {
      if (has_own_id) likely_current = place.id;
      return launch_plain(cu, kernel, config, nullptr, values);
    }
    if (current == nullptr && cu.CtxSetCurrent(place.context) == CUDA_SUCCESS) {
      Result<> launched = launch_plain(cu, kernel, config, nullptr, values);
      cu.CtxSetCurrent(nullptr);
      return launched;
    }
  }
  return launch_any(kernel, config, values);
}

}  // namespace

void require_suitable(const Resource& kernel, std::span<const Argument> arguments) {
  const auto& [name, sizes] = kernel.state_as<Signature>();
  require(arguments.size() == sizes.size(), name, " has ", sizes.size(), " parameters, and was given ",
          arguments.size());
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const Argument& argument = arguments[index];
    require(argument.size == sizes[index], "parameter ", index + 1, " of ", name, " has ", sizes[index],
            " bytes, and was given ", argument.size);
    if (argument.owner != nullptr) use(*argument.owner, &kernel);
  }
}

Result<> check_arguments(const Kernel& kernel, std::initializer_list<Argument> arguments) {
  return attempt([&] { require_suitable(use(kernel), arguments); });
}

RawConfig::RawConfig(const LaunchConfig& config) : attributes{config.attributes} {
  if (const Dim3& size = config.cluster; size != Dim3{}) {
    attributes.push_back(
        {.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, .value = {.clusterDim = {size.x, size.y, size.z}}});
  }
  if (config.cooperative)
    attributes.push_back({.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value = {.cooperative = 1}});
  const Dim3& grid = config.grid;
  const Dim3& block = config.block;
  const auto shared_bytes = narrow<unsigned>(config.shared_bytes, "shared memory");
  raw = {grid.x, grid.y, grid.z, block.x, block.y, block.z, shared_bytes};
  raw.attrs = attributes.data();
  raw.numAttrs = attributes.size();
}

[[gnu::flatten]] Result<> launch_checked(const Kernel& kernel, const LaunchConfig& config,
                                         const void* const* values) {
  void** const arguments = const_cast<void**>(values);  // The driver only reads them.
  if (is_routine(kernel, config)) [[likely]] {
    const Driver& cu = started().table;
    const Stream* stream = config.stream.get();
    if (stream == nullptr) return launch_on_default_stream(cu, kernel, config, arguments);
    const Place& place = hold_of(kernel)->place;
    if (has_id(cu, place.anchor, place.id)) return launch_plain(cu, kernel, config, stream->raw(), arguments);
  }
  return launch_any(kernel, config, arguments);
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
