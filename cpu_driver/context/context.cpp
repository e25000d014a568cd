// Finds contexts from handles, and keeps their faults and their output.
#include "cpu_driver/context/context.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <utility>

#include "cpu_driver/context/green_context.hpp"
#include "cpu_driver/context/process.hpp"
#include "cpu_driver/context/thread_state.hpp"
#include "cpu_driver/memory/pool.hpp"
#include "cpu_driver/streams/stream.hpp"

namespace opencudart::cpu {
namespace {

using PrimaryContexts = std::map<CUdevice, PrimaryContext>;

using DestroyedContexts = std::map<CUcontext, ContextTraits>;

}  // namespace

std::vector<ContextPtr>& working_contexts() { return immortal<std::vector<ContextPtr>>(); }

PrimaryContext& primary_context(CUdevice device) {
  return immortal<PrimaryContexts>()[device_at(device).ordinal];
}

CUcontext current_handle() {
  require(!this_thread().in_host_function, CUDA_ERROR_NOT_PERMITTED, "a host function has no context");
  const auto& stack = this_thread().contexts;
  return stack.empty() ? nullptr : stack.back();
}

ContextPtr try_context(CUcontext handle) {
  if (auto context = try_lookup<Context>(handle)) return context;
  const GreenContextPtr green = handle != nullptr ? green_context_for(handle) : nullptr;
  return green ? green->primary : nullptr;
}

ContextPtr context_or_current(CUcontext handle) {
  if (handle == nullptr) handle = current_handle();
  if (auto context = try_context(handle)) return context;
  require(handle != nullptr, CUDA_ERROR_INVALID_CONTEXT, "no context is current");
  require(!immortal<DestroyedContexts>().contains(handle), CUDA_ERROR_CONTEXT_IS_DESTROYED,
          "the context was destroyed, reset or released");
  return lookup<Context>(handle);
}

ContextTraits traits_of(CUcontext handle) {
  if (handle == nullptr) handle = current_handle();
  if (!try_lookup<Context>(handle) && immortal<DestroyedContexts>().contains(handle))
    return immortal<DestroyedContexts>()[handle];
  const ContextPtr context = context_or_current(handle);
  return {context->device, context->flags | (context->is_primary ? unsigned{CU_CTX_MAP_HOST} : 0U)};
}

void remember_destroyed(CUcontext handle, const Context& context) {
  immortal<DestroyedContexts>()[handle] = {context.device,
                                           context.is_primary ? unsigned{CU_CTX_MAP_HOST} : context.flags};
}

CUresult& device_fault(CUdevice device) { return immortal<std::map<CUdevice, CUresult>>()[device]; }

ContextPtr usable_context(CUcontext handle) {
  ContextPtr context = context_or_current(handle);
  require_usable(*context);
  return context;
}

ContextPtr current_context() { return usable_context(nullptr); }

std::size_t& limit_of(Context& context, CUlimit limit) {
  switch (limit) {
    case CU_LIMIT_STACK_SIZE: return context.limits.stack_bytes;
    case CU_LIMIT_PRINTF_FIFO_SIZE: return context.limits.printf_bytes;
    case CU_LIMIT_MALLOC_HEAP_SIZE: return context.limits.heap_bytes;
    case CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT: return context.limits.pending_launches;
    case CU_LIMIT_MAX_L2_FETCH_GRANULARITY: return context.limits.fetch_granularity;
    case CU_LIMIT_PERSISTING_L2_CACHE_SIZE: return context.limits.persisting_cache_bytes;
    default:
      refuse(static_cast<unsigned>(limit) < CU_LIMIT_MAX ? CUDA_ERROR_UNSUPPORTED_LIMIT
                                                         : CUDA_ERROR_INVALID_VALUE,
             "this device has no limit {}", static_cast<int>(limit));
  }
}

void require_usable(const Context& context) {
  require(!context.destroyed, CUDA_ERROR_CONTEXT_IS_DESTROYED, "the context was destroyed");
  require(!context.fault_reported, context.fault, "an earlier kernel in this context failed");
}

void record_fault(Context& context, CUresult fault) {
  if (!context.halted.exchange(true)) device_fault(context.device) = context.fault = fault;
}

void flush_kernel_output(Context& context) {
  if (context.kernel_output.empty()) return;
  const std::string output = std::exchange(context.kernel_output, {});
  const Interruptible interruptible;
  std::fwrite(output.data(), 1, output.size(), stdout);
  std::fflush(stdout);
}

void report_progress(Context& context) {
  flush_kernel_output(context);
  context.fault_reported = context.fault != CUDA_SUCCESS;
  require(!context.fault_reported, context.fault, "a kernel in this context failed");
  require(phase() != Phase::exited, CUDA_ERROR_DEINITIALIZED, "the process is exiting");
}

void synchronize(Context& context, const Tasks& work) {
  std::uint64_t latest = 0;
  for (const TaskPtr& task : work) latest = std::max(latest, task ? task->number : 0);
  wait(submit(work));
  settle_pools(latest);
  report_progress(context);
}

CUresult query(Context& context, const Tasks& work) {
  const bool done = std::ranges::all_of(work, is_done);
  if (done) std::ranges::for_each(work, note_seen);
  report_progress(context);
  return done ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

bool launches_block() {
  static const bool asked = [] {
    const char* value = std::getenv("CUDA_LAUNCH_BLOCKING");
    return value != nullptr && std::strtol(value, nullptr, 10) == 1;
  }();
  return asked;
}

void finish_work_of(Context& context) {
  wait(submit(pending_work(context)));
  report_progress(context);
}

Tasks pending_work(StreamSet& streams) { return {streams.barrier, streams.work.join()}; }

}  // namespace opencudart::cpu
