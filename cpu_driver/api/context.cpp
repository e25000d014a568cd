// The manual's Primary Context Management and Context Management.
#include <algorithm>
#include <bit>

#include "cpu_driver/api/gate.hpp"
#include "cpu_driver/context/context_lifetime.hpp"
#include "cpu_driver/context/green_context.hpp"
#include "cpu_driver/context/thread_state.hpp"
#include "cpu_driver/interpreter/launch.hpp"
#include "cpu_driver/streams/capture.hpp"

using namespace opencudart::cpu;

namespace {

constexpr unsigned api_version = 3020;  // The last time that contexts changed incompatibly.
constexpr size_t most_stack_bytes = size_t{512} << 10;

void check_context_flags(unsigned flags) {
  require_flags(flags, CU_CTX_FLAGS_MASK);
  require(std::popcount(flags & CU_CTX_SCHED_MASK) <= 1, "more than one way of waiting was asked for");
}

void set_primary_flags(CUdevice device, unsigned flags) {
  PrimaryContext& primary = primary_context(device);
  primary.flags = flags;
  if (const auto active = try_lookup<Context>(primary.handle)) active->flags = flags;
}

void deactivate_primary_context(CUdevice device) {
  PrimaryContext& primary = primary_context(device);
  primary.flags = 0;  // First: another thread may set them anew while this one waits.
  if (const auto active = try_lookup<Context>(primary.handle)) destroy_context(active);
}

void destroy_user_context(const ContextPtr& context) {
  require(!context->is_primary, CUDA_ERROR_INVALID_CONTEXT, "a primary context is released, not destroyed");
  if (current_handle() == context->handle) this_thread().contexts.pop_back();
  destroy_context(context);
}

StreamSet& streams_of(Context& context, CUcontext handle) {
  const GreenContextPtr green = green_context_for(handle);
  return green ? static_cast<StreamSet&>(*green) : context;
}

bool describes_graphics_sharing(CUlimit limit) {
  return limit == CU_LIMIT_SHMEM_SIZE || limit == CU_LIMIT_CIG_ENABLED;
}

// What a limit becomes when it is set to `wanted`.
size_t granted(const Context& context, CUlimit limit, size_t wanted) {
  switch (limit) {
    case CU_LIMIT_STACK_SIZE:
      require(wanted < most_stack_bytes, "a stack must be smaller than {} bytes", most_stack_bytes);
      return round_up(wanted, 16);
    case CU_LIMIT_MALLOC_HEAP_SIZE:
      require(!context.limits.heap_is_fixed, "a kernel that uses the heap has been launched");
      return round_up(std::clamp(wanted, size_t{4} << 20, total_memory()), size_t{64} << 10);
    case CU_LIMIT_PRINTF_FIFO_SIZE:
      require(!context.limits.printf_is_fixed, "a kernel that prints has been launched");
      return round_up(std::min(wanted, total_memory()), 256);
    case CU_LIMIT_MAX_L2_FETCH_GRANULARITY:
      require(wanted <= 128, "a fetch is at most 128 bytes");
      return wanted;
    case CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT: return std::max<size_t>(wanted, 32);
    case CU_LIMIT_PERSISTING_L2_CACHE_SIZE:
      require(wanted <= device_limit(CU_DEVICE_ATTRIBUTE_MAX_PERSISTING_L2_CACHE_SIZE),
              "the cache is not that large");
      return wanted;
    default: return wanted;
  }
}

}  // namespace

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return enter([&] {
    CUcontext& result = required(context);
    result = activate_primary_context(device)->handle;
    ++primary_context(device).users;
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return enter([&] {
    PrimaryContext& primary = primary_context(device);
    require(primary.users > 0, CUDA_ERROR_INVALID_CONTEXT, "the primary context is not retained");
    if (--primary.users == 0) deactivate_primary_context(device);
  });
}

CUresult cuDevicePrimaryCtxReset(CUdevice device) {
  return enter([&] { deactivate_primary_context(device); });
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned flags) {
  return enter([&] {
    device_at(device);
    check_context_flags(flags);
    require((flags & CU_CTX_MAP_HOST) == 0, "a primary context always maps host memory");
    set_primary_flags(device, flags);
  });
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* active) {
  return enter([&] {
    const PrimaryContext& primary = primary_context(device);
    required(flags) = primary.flags;
    required(active) = try_lookup<Context>(primary.handle) ? 1 : 0;
  });
}

CUresult cuCtxCreate(CUcontext* context, CUctxCreateParams* parameters, unsigned flags, CUdevice device) {
  return enter([&] {
    CUcontext& result = required(context);
    check_context_flags(flags);
    if (parameters != nullptr) {
      require(parameters->numExecAffinityParams == 0, CUDA_ERROR_UNSUPPORTED_EXEC_AFFINITY,
              "devices cannot be divided");
      require(parameters->cigParams == nullptr, CUDA_ERROR_NOT_SUPPORTED,
              "there is no graphics client to share with");
    }
    result = this_thread().contexts.emplace_back(create_context(device, flags)->handle);
  });
}

CUresult cuCtxDestroy(CUcontext context) {
  return enter([&] {
    require(context != nullptr, "the context is null");
    destroy_user_context(lookup<Context>(context));
  });
}

CUresult cuCtxAttach(CUcontext* context, unsigned flags) {
  return enter([&] {
    require_flags(flags, 0);
    required(context) = current_context()->handle;
    ++current_context()->attachments;
  });
}

CUresult cuCtxDetach(CUcontext handle) {
  return enter([&] {
    const ContextPtr context = lookup<Context>(handle);
    require(handle == current_handle(), CUDA_ERROR_INVALID_CONTEXT, "the context is not current");
    if (--context->attachments == 0) destroy_user_context(context);
  });
}

CUresult cuCtxPushCurrent(CUcontext context) {
  return enter([&] {
    require(context != nullptr, "the context is null");
    traits_of(context);
    this_thread().contexts.push_back(context);
  });
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  return enter([&] {
    store_if_wanted(context, current_handle());
    require(current_handle() != nullptr, CUDA_ERROR_INVALID_CONTEXT, "no context is current");
    this_thread().contexts.pop_back();
  });
}

CUresult cuCtxSetCurrent(CUcontext context) {
  return enter([&] {
    if (context != nullptr) traits_of(context);
    auto& stack = this_thread().contexts;
    if (!stack.empty()) stack.pop_back();
    if (context != nullptr) stack.push_back(context);
  });
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  return enter([&] { required(context) = current_handle(); });
}

CUresult cuCtxGetDevice(CUdevice* device) { return cuCtxGetDevice_v2(device, nullptr); }

CUresult cuCtxGetDevice_v2(CUdevice* device, CUcontext context) {
  return enter([&] { required(device) = traits_of(context).device; });
}

CUresult cuCtxGetFlags(unsigned* flags) {
  return enter([&] { required(flags) = traits_of(nullptr).flags; });
}

CUresult cuCtxSetFlags(unsigned flags) {
  return enter([&] {
    const ContextPtr context = current_context();
    check_context_flags(flags);
    context->flags = flags;
    if (context->is_primary) set_primary_flags(context->device, flags & ~CU_CTX_MAP_HOST);
  });
}

CUresult cuCtxGetId(CUcontext context, unsigned long long* id) {
  // Only the current context hides its id behind a fault.
  return enter([&] {
    const ContextPtr found = context != nullptr ? context_or_current(context) : usable_context(nullptr);
    const GreenContextPtr green = green_context_for(context);
    required(id) = green ? green->id : found->id;
  });
}

CUresult cuCtxGetApiVersion(CUcontext context, unsigned* version) {
  return enter([&] {
    usable_context(context);
    required(version) = api_version;
  });
}

CUresult cuCtxSynchronize() { return cuCtxSynchronize_v2(nullptr); }

CUresult cuCtxSynchronize_v2(CUcontext handle) {
  return enter([&] {
    const ContextPtr context = usable_context(handle);
    require_no_capture(*context);
    synchronize(*context, {submit(pending_work(streams_of(*context, handle)))});
  });
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
  return enter([&] {
    const ContextPtr context = current_context();
    require(!describes_graphics_sharing(limit), CUDA_ERROR_NOT_PERMITTED, "this limit cannot be set");
    require_unsafe_call_allowed();
    size_t& setting = limit_of(*context, limit);
    setting = granted(*context, limit, value);
    if (limit == CU_LIMIT_MALLOC_HEAP_SIZE) context->heap.reset();
  });
}

CUresult cuCtxGetLimit(size_t* value, CUlimit limit) {
  return enter([&] {
    const ContextPtr context = current_context();
    const size_t for_sharing = limit == CU_LIMIT_SHMEM_SIZE ? architecture().most_shared_bytes() : 0;
    required(value) = describes_graphics_sharing(limit) ? for_sharing : limit_of(*context, limit);
  });
}

CUresult cuCtxGetCacheConfig(CUfunc_cache* config) {
  return enter([&] { required(config) = current_context()->cache_config; });
}

CUresult cuCtxSetCacheConfig(CUfunc_cache config) {
  return enter([&] {
    require_unsafe_call_allowed();
    const ContextPtr context = current_context();
    check_cache_config(config);
    context->cache_config = config;
  });
}

CUresult cuCtxGetSharedMemConfig(CUsharedconfig* config) {
  return enter([&] {
    current_context();
    required(config) = CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE;
  });
}

CUresult cuCtxSetSharedMemConfig(CUsharedconfig config) {
  return enter([&] {
    require_unsafe_call_allowed();
    current_context();
    check_bank_size(config);
  });
}

CUresult cuCtxGetStreamPriorityRange(int* least, int* greatest) {
  return enter([&] {
    current_context();
    store_if_wanted(least, least_priority);
    store_if_wanted(greatest, greatest_priority);
  });
}

// No cache line is ever made to persist.
CUresult cuCtxResetPersistingL2Cache() {
  return enter([] { current_context(); });
}

CUresult cuCtxRecordEvent(CUcontext handle, CUevent event) {
  return enter([&] {
    const ContextPtr context = usable_context(handle);
    require(lookup<Event>(event)->context == context, CUDA_ERROR_INVALID_HANDLE,
            "the event is in another context");
    require_no_capture(*context);
    lookup<Event>(event)->mark(submit(pending_work(streams_of(*context, handle))));
  });
}

CUresult cuCtxWaitEvent(CUcontext handle, CUevent event) {
  return enter([&] {
    const ContextPtr context = usable_context(handle);
    require_no_capture(*context);
    require_uncaptured(*lookup<Event>(event));
    TaskPtr& barrier = streams_of(*context, handle).barrier;
    barrier = submit({barrier, lookup<Event>(event)->latest_point()});
  });
}
