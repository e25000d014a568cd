#include "diagnostics/tools/explain/diagnosis.hpp"

#include "diagnostics/events/driver_queries.hpp"
#include "diagnostics/events/kernel_names.hpp"

namespace opencudart::diagnostics {
namespace {

// Of the current context's device.
size_t device_limit(const Driver& cu, int attribute) {
  return *Result<int>::from(cu.DeviceGetAttribute, static_cast<CUdevice_attribute>(attribute),
                            *Result<int>::from(cu.CtxGetDevice));
}

size_t volume_of(dim3 size) { return size_t{size.x} * size.y * size.z; }

// The limits for y and z follow that for x.
std::string side_too_long(const Driver& cu, const char* what, dim3 size, CUdevice_attribute limit_of_x) {
  const std::array sides{size.x, size.y, size.z};
  for (int axis = 0; axis < 3; ++axis) {
    const size_t limit = device_limit(cu, limit_of_x + axis);
    if (sides[axis] == 0) return fmt::format("{} of {}x{}x{} is empty", what, size.x, size.y, size.z);
    if (sides[axis] > limit)
      return fmt::format("{}'s {} of {} exceeds {}", what, "xyz"[axis], sides[axis], limit);
  }
  return {};
}

std::string past_device_limits(const Driver& cu, const LaunchesKernel& launch) {
  const size_t most_threads = device_limit(cu, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  if (volume_of(launch.block) > most_threads)
    return fmt::format("block of {} threads exceeds {}", volume_of(launch.block), most_threads);
  const std::string block = side_too_long(cu, "block", launch.block, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X);
  return block.empty() ? side_too_long(cu, "grid", launch.grid, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X) : block;
}

std::string why_not_launched(const Driver& cu, const Observation& call, const LaunchesKernel& launch) {
  const std::string_view name = kernel_name(call).empty() ? "the kernel" : kernel_name(call);
  if (std::string why = past_device_limits(cu, launch); !why.empty())
    return fmt::format("{} for {}", why, name);

  CUfunction function = call.api.load(launch.kernel);
  if (function == nullptr) return {};
  const auto attribute = [&](CUfunction_attribute which) -> size_t {
    return *Result<int>::from(cu.FuncGetAttribute, which, function);
  };

  const size_t threads = volume_of(launch.block);
  if (const size_t most = attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK); threads > most) {
    return fmt::format(
        "block of {} threads exceeds {} for {}, the limit of its launch bounds or of its {} registers a "
        "thread",
        threads, most, name, attribute(CU_FUNC_ATTRIBUTE_NUM_REGS));
  }
  if (const size_t most = attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
      launch.shared_bytes > most) {
    const size_t at_best = device_limit(cu, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) -
                           attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    return fmt::format(
        "dynamic shared memory of {} bytes exceeds {} for {} (cudaFuncSetAttribute can raise that to {})",
        launch.shared_bytes, most, name, at_best);
  }
  if (call.result != cudaErrorCooperativeLaunchTooLarge) return {};
  const auto on_each = Result<int>::from(cu.OccupancyMaxActiveBlocksPerMultiprocessorWithFlags, function,
                                         static_cast<int>(threads), launch.shared_bytes, 0);
  return fmt::format("grid of {} blocks exceeds the {} that can run together for {}", volume_of(launch.grid),
                     *on_each * device_limit(cu, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT), name);
}

std::string why_no_code(const Driver& cu, const Observation& call) {
  const size_t major = device_limit(cu, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  const size_t minor = device_limit(cu, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  return fmt::format("{} has no code or PTX that suits compute capability {}.{} (compile with -arch=sm_{}{})",
                     kernel_name(call).empty() ? "the program" : kernel_name(call), major, minor, major,
                     minor);
}

std::string why_no_memory(const Driver& cu, const Observation& call) {
  const auto* acquires = call.effect<Acquires>();
  if (acquires == nullptr || acquires->bytes == 0) return {};
  const size_t bytes = acquires->bytes;
  if (is_on_host(acquires->kind))
    return fmt::format("{} of host memory could not be pinned", size_text(bytes));
  size_t free = 0;
  size_t total = 0;
  if (cu.MemGetInfo(&free, &total) != CUDA_SUCCESS) return {};
  return fmt::format("{} was asked for, and device {} has {} free of {}", size_text(bytes),
                     call.api.current_device(), size_text(free), size_text(total));
}

std::string why_not_released(ResourceKey key, const Observation& call, const Ledger& ledger) {
  const auto held = ledger.find(key);
  if (!held) return fmt::format("{:#x} is nothing that the runtime has handed out", key.second);
  if (held->key != key) {
    return fmt::format("{:#x} is not the start of its {}, but {} bytes into it", key.second,
                       noun_for(held->kind), key.second - held->key.second);
  }
  if (!is_memory(held->kind)) return {};
  return fmt::format("{:#x} is from {}, and is not for {}", key.second, held->acquired->function.name,
                     call.function.name);
}

std::string why_not_reached(const Driver& cu, const Operand& operand, Extent extent, bool must_be_on_device) {
  const char* end = operand.parameter;
  if (end == nullptr) return {};
  const auto address = reinterpret_cast<CUdeviceptr>(operand.address);
  if (address == 0) return fmt::format("{} is null", end);
  const MemoryKind kind = memory_kind_of(cu, operand.address);
  if (kind == MemoryKind::unknown) return {};
  if (kind == MemoryKind::pageable)
    return must_be_on_device ? fmt::format("{} ({}) is not device memory", end, operand.address) : "";

  const size_t span = operand.pitch * (extent.height - 1) + extent.width;
  CUdeviceptr base = 0;
  size_t size = 0;
  if (cu.MemGetAddressRange(&base, &size, address) != CUDA_SUCCESS) return {};
  const size_t offset = address - base;
  if (span <= size - offset) return {};
  return fmt::format("{} bytes at {} overrun its allocation of {} bytes{}", span, end, size,
                     offset != 0 ? fmt::format(", in which it is at offset {}", offset) : "");
}

std::string why_not_copied(const Driver& cu, const Copies& copy) {
  using enum Direction;
  const bool within = copy.direction == device_to_device;
  const std::string why =
      why_not_reached(cu, copy.to, copy.extent, within || copy.direction == host_to_device);
  return why.empty() ? why_not_reached(cu, copy.from, copy.extent, within || copy.direction == device_to_host)
                     : why;
}

std::string why_not_timed(const Driver& cu, const TimesEvents& events) {
  for (const auto& [name, event] : {std::pair{"start", events.start}, {"end", events.end}}) {
    if (event == nullptr) return fmt::format("{} is null", name);
    if (!milliseconds_between(cu, event, event)) {
      return fmt::format("{} has not been recorded, or was made with cudaEventDisableTiming", name);
    }
  }
  return "the two events belong to different devices or contexts";
}

std::string why_invalid(const Driver& cu, const Observation& call) {
  // Whatever a function makes or works on comes first, and only a stream there may be null.
  if (const auto arguments = call.arguments(); !arguments.empty()) {
    const Argument& first = arguments.front();
    if (first.type->is_pointer && first.type->resource != Resource::stream && first.pointer() == nullptr)
      return fmt::format("{} is null", call.parameter_name(0));
  }
  if (const auto* rule = call.effect<InvalidIf>(); rule != nullptr && rule->condition) return rule->reason;
  if (const auto* kernel = call.effect<ConcernsKernel>();
      kernel != nullptr && kernel->new_shared_memory_limit) {
    return fmt::format(
        "{} bytes, with the kernel's static shared memory, are not within the {} that a block can have",
        *kernel->new_shared_memory_limit,
        device_limit(cu, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN));
  }
  return {};
}

Diagnosis find_use_after_release(const Observation& call, const Ledger& ledger) {
  for (size_t position = 0; position < call.arguments().size(); ++position) {
    const Argument& argument = call.arguments()[position];
    const std::optional<Resource> kind = argument.type->resource;
    const auto found = kind ? ledger.find(key_of(*kind, argument.pointer())) : std::nullopt;
    if (!found || found->released == nullptr) continue;
    return {fmt::format("the {} given as {} has been released", noun_for(found->kind),
                        call.parameter_name(position)),
            found};
  }
  return {};
}

std::string find_reason(const Driver& cu, const Observation& call, const Ledger& ledger) {
  const bool is_invalid =
      call.result == cudaErrorInvalidValue || call.result == cudaErrorHostMemoryNotRegistered;
  const bool is_bad_handle = call.result == cudaErrorInvalidResourceHandle;
  if (const auto* events = call.effect<TimesEvents>(); events != nullptr && is_bad_handle)
    return why_not_timed(cu, *events);
  if (call.result == cudaErrorNoKernelImageForDevice) return why_no_code(cu, call);
  if (call.result == cudaErrorMemoryAllocation) return why_no_memory(cu, call);
  if (const auto* releases = call.effect<Releases>(); releases != nullptr && is_invalid)
    return why_not_released(releases->key(), call, ledger);
  if (const auto* launch = call.effect<LaunchesKernel>()) return why_not_launched(cu, call, *launch);
  if (const auto* copy = call.effect<Copies>()) return is_invalid ? why_not_copied(cu, *copy) : "";
  if (const auto* set = call.effect<Sets>())
    return is_invalid ? why_not_reached(cu, set->target, set->extent, /*must_be_on_device=*/true) : "";
  return (is_invalid || is_bad_handle) && !call.has<CopiesBatch>() ? why_invalid(cu, call) : "";
}

}  // namespace

Diagnosis diagnose(const Driver& cu, const Observation& call, const Ledger& ledger) {
  const bool blames_an_argument = call.result == cudaErrorInvalidValue ||
                                  call.result == cudaErrorInvalidResourceHandle ||
                                  call.result == cudaErrorContextIsDestroyed;
  if (Diagnosis stale = blames_an_argument ? find_use_after_release(call, ledger) : Diagnosis{};
      stale.released)
    return stale;
  return {find_reason(cu, call, ledger)};
}

}  // namespace opencudart::diagnostics
