#include "runtime/diagnostics/diagnosis.hpp"

#include "runtime/convert/attributes.hpp"
#include "runtime/convert/counterparts.hpp"
#include "runtime/core/contexts.hpp"
#include "runtime/diagnostics/work.hpp"
#include "runtime/registry/resolve.hpp"

namespace opencudart::runtime {
namespace {

size_t device_limit(const Driver& cu, int attribute) {
  return *Result<int>::from(cu.DeviceGetAttribute, static_cast<CUdevice_attribute>(attribute),
                            *current_device(cu));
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

std::string past_device_limits(const Driver& cu, const Launch& launch) {
  const size_t most_threads = device_limit(cu, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  if (volume_of(launch.block) > most_threads)
    return fmt::format("block of {} threads exceeds {}", volume_of(launch.block), most_threads);
  const std::string block = side_too_long(cu, "block", launch.block, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X);
  return block.empty() ? side_too_long(cu, "grid", launch.grid, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X) : block;
}

std::string why_not_launched(const Driver& cu, const Observation& seen) {
  const Launch launch = Launch::of(seen);
  const std::string_view name = kernel_name(seen).empty() ? "the kernel" : kernel_name(seen);
  if (std::string why = past_device_limits(cu, launch); !why.empty())
    return fmt::format("{} for {}", why, name);

  Symbol* kernel = registered_kernel(launch.func);
  if (kernel == nullptr) return {};
  const auto function = function_of(cu, *kernel);
  if (!function) return {};
  const auto attribute = [&](CUfunction_attribute which) -> size_t {
    return *Result<int>::from(cu.FuncGetAttribute, which, *function);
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
  if (seen.result != cudaErrorCooperativeLaunchTooLarge) return {};
  const auto on_each = Result<int>::from(cu.OccupancyMaxActiveBlocksPerMultiprocessorWithFlags, *function,
                                         static_cast<int>(threads), launch.shared_bytes, 0);
  return fmt::format("grid of {} blocks exceeds the {} that can run together for {}", volume_of(launch.grid),
                     *on_each * device_limit(cu, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT), name);
}

std::string why_no_code(const Driver& cu, const Observation& seen) {
  const size_t major = device_limit(cu, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  const size_t minor = device_limit(cu, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  return fmt::format("{} has no code or PTX that suits compute capability {}.{} (compile with -arch=sm_{}{})",
                     kernel_name(seen).empty() ? "the program" : kernel_name(seen), major, minor, major,
                     minor);
}

std::string why_no_memory(const Driver& cu, const Observation& seen) {
  const auto kind = acquired_by(seen);
  const size_t bytes = kind ? bytes_acquired(seen) : 0;
  if (!kind || bytes == 0) return {};
  if (is_on_host(*kind)) return fmt::format("{} of host memory could not be pinned", size_text(bytes));
  size_t free = 0;
  size_t total = 0;
  if (cu.MemGetInfo(&free, &total) != CUDA_SUCCESS) return {};
  return fmt::format("{} was asked for, and device {} has {} free of {}", size_text(bytes),
                     *current_device(cu), size_text(free), size_text(total));
}

std::string why_not_released(ResourceKey key, const Observation& seen, const Ledger& ledger) {
  const auto held = ledger.find(key);
  if (!held) return fmt::format("{:#x} is nothing that the runtime has handed out", key.second);
  if (held->key != key) {
    return fmt::format("{:#x} is not the start of its {}, but {} bytes into it", key.second,
                       noun_for(held->kind), key.second - held->key.second);
  }
  if (!is_memory(held->kind)) return {};
  return fmt::format("{:#x} is from {}, and is not for {}", key.second, held->acquired->function->name,
                     seen.function.name);
}

std::string why_not_reached(const Driver& cu, const Observation& seen, std::string_view end,
                            bool must_be_on_device) {
  if (!seen.has(end)) return {};
  void* pointer = seen.argument<void*>(end);
  if (pointer == nullptr) return fmt::format("{} is null", end);
  cudaPointerAttributes attributes{};
  if (!query_pointer_attributes(cu, pointer, attributes)) return {};
  if (attributes.type == cudaMemoryTypeUnregistered) {
    return must_be_on_device ? fmt::format("{} ({}) is not device memory", end, pointer) : "";
  }

  const auto pitch = seen.argument<size_t>(end == "dst" ? "dpitch" : end == "src" ? "spitch" : "pitch");
  const size_t span = seen.has("count")
                          ? seen.argument<size_t>("count")
                          : pitch * (seen.argument<size_t>("height") - 1) + seen.argument<size_t>("width");
  CUdeviceptr base = 0;
  size_t size = 0;
  if (cu.MemGetAddressRange(&base, &size, as_driver(pointer)) != CUDA_SUCCESS) return {};
  const size_t offset = as_driver(pointer) - base;
  if (span <= size - offset) return {};
  return fmt::format("{} bytes at {} overrun its allocation of {} bytes{}", span, end, size,
                     offset != 0 ? fmt::format(", in which it is at offset {}", offset) : "");
}

std::string why_not_copied(const Driver& cu, const Observation& seen) {
  if (seen.function.name_has("Array")) return {};
  const auto kind = seen.argument<cudaMemcpyKind>("kind");
  const bool within = kind == cudaMemcpyDeviceToDevice;
  for (const auto& [end, on_device] : {std::pair{"dst", within || kind == cudaMemcpyHostToDevice},
                                       {"src", within || kind == cudaMemcpyDeviceToHost},
                                       {"devPtr", true}}) {
    if (std::string why = why_not_reached(cu, seen, end, on_device); !why.empty()) return why;
  }
  return {};
}

std::string why_not_timed(const Driver& cu, const Observation& seen) {
  for (const char* name : {"start", "end"}) {
    CUevent event = seen.argument<CUevent>(name);
    if (event == nullptr) return fmt::format("{} is null", name);
    if (!milliseconds_between(cu, event, event)) {
      return fmt::format("{} has not been recorded, or was made with cudaEventDisableTiming", name);
    }
  }
  return "the two events belong to different devices or contexts";
}

std::string why_invalid(const Driver& cu, const Observation& seen) {
  const Function& function = seen.function;
  // Whatever a function makes or works on comes first, and only a stream there may be null.
  const std::string_view first = function.parameters.empty() ? "stream" : function.parameters.front();
  if (first != "stream" && first != "hStream" &&
      seen.arguments_text().starts_with(fmt::format("{}=null", first))) {
    return fmt::format("{} is null", first);
  }
  const auto flags = seen.argument<unsigned>("flags");
  if (function.name == "cudaEventCreateWithFlags" && (flags & cudaEventInterprocess) != 0 &&
      (flags & cudaEventDisableTiming) == 0) {
    return "cudaEventInterprocess needs cudaEventDisableTiming too";
  }
  if (function.name == "cudaFuncSetAttribute" &&
      seen.argument<cudaFuncAttribute>("attr") == cudaFuncAttributeMaxDynamicSharedMemorySize) {
    return fmt::format(
        "{} bytes, with the kernel's static shared memory, are not within the {} that a block can have",
        seen.argument<int>("value"), device_limit(cu, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN));
  }
  return {};
}

Diagnosis find_use_after_release(const Observation& seen, const Ledger& ledger) {
  using enum Resource;
  constexpr std::pair<std::string_view, Resource> parameters[] = {{"devPtr", device_memory},
                                                                  {"ptr", device_memory},
                                                                  {"dst", device_memory},
                                                                  {"src", device_memory},
                                                                  {"array", array},
                                                                  {"stream", stream},
                                                                  {"hStream", stream},
                                                                  {"event", event},
                                                                  {"start", event},
                                                                  {"end", event},
                                                                  {"graph", graph},
                                                                  {"graphExec", executable_graph},
                                                                  {"hGraphExec", executable_graph}};
  for (const auto& [name, kind] : parameters) {
    const auto found = ledger.find(key_of(kind, seen.argument<void*>(name)));
    if (!found || found->released == nullptr) continue;
    return {fmt::format("the {} given as {} has been released", noun_for(found->kind), name), found};
  }
  return {};
}

std::string find_reason(const Driver& cu, const Observation& seen, const Ledger& ledger) {
  const bool is_invalid =
      seen.result == cudaErrorInvalidValue || seen.result == cudaErrorHostMemoryNotRegistered;
  const bool is_bad_handle = seen.result == cudaErrorInvalidResourceHandle;
  if (is_bad_handle && seen.function.name == "cudaEventElapsedTime") return why_not_timed(cu, seen);
  if (seen.result == cudaErrorNoKernelImageForDevice) return why_no_code(cu, seen);
  if (seen.result == cudaErrorMemoryAllocation) return why_no_memory(cu, seen);
  if (const auto key = released_by(seen); key && is_invalid) return why_not_released(*key, seen, ledger);
  switch (seen.function.role) {
    case Function::Role::launches_kernel:
      return seen.has("gridDim") || seen.argument<void*>("config") != nullptr ? why_not_launched(cu, seen)
                                                                              : "";
    case Function::Role::copies:
    case Function::Role::sets: return is_invalid ? why_not_copied(cu, seen) : "";
    default: return is_invalid || is_bad_handle ? why_invalid(cu, seen) : "";
  }
}

}  // namespace

Diagnosis diagnose(const Driver& cu, const Observation& seen, const Ledger& ledger) {
  const bool blames_an_argument = seen.result == cudaErrorInvalidValue ||
                                  seen.result == cudaErrorInvalidResourceHandle ||
                                  seen.result == cudaErrorContextIsDestroyed;
  if (Diagnosis stale = blames_an_argument ? find_use_after_release(seen, ledger) : Diagnosis{};
      stale.released)
    return stale;
  return {find_reason(cu, seen, ledger)};
}

}  // namespace opencudart::runtime
