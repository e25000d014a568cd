// A context: the owner of streams, memory and modules on one device, and the unit that a fault spoils.
#pragma once

#include <atomic>
#include <map>
#include <set>
#include <string>

#include "cpu_driver/context/devices.hpp"
#include "cpu_driver/core/handles.hpp"
#include "cpu_driver/streams/scheduler.hpp"

namespace opencudart::cpu {

class DeviceHeap;
struct Capture;
struct Stream;

struct Limits {
  std::size_t stack_bytes = 1024;
  std::size_t printf_bytes = std::size_t{8} << 20;
  std::size_t heap_bytes = std::size_t{8} << 20;
  std::size_t pending_launches = 2048;
  std::size_t fetch_granularity = 64;
  std::size_t persisting_cache_bytes = 0;
  // Once a kernel that could use them has been launched, or is in an executable graph.
  bool printf_is_fixed = false;
  bool heap_is_fixed = false;
};

// Streams that are waited for together: a context's, or a green context's.
struct StreamSet {
  std::shared_ptr<Stream> legacy_stream;
  TaskGroup work;           // That of every stream, destroyed ones included.
  TaskGroup blocking_work;  // The part of it that the legacy stream follows.
  TaskPtr barrier;          // All later work follows it.
};

// Each activation of a primary context is a new Context, with a new id, under the device's one handle.
struct Context : HandleOwner<CUcontext, CUDA_ERROR_INVALID_CONTEXT>, StreamSet {
  static constexpr const char* noun = "context";

  const std::uint64_t id = next_id();
  CUdevice device = 0;
  unsigned flags = 0;
  bool is_primary = false;
  bool destroyed = false;
  int attachments = 1;  // cuCtxAttach and cuCtxDetach.
  Limits limits;
  CUfunc_cache cache_config = CU_FUNC_CACHE_PREFER_NONE;
  std::shared_ptr<DeviceHeap> heap;
  std::set<std::shared_ptr<Context>> peers;  // Those whose memory this one may use.

  std::map<std::uint64_t, std::shared_ptr<Stream>> streams;  // By id, with the default streams.

  std::set<Capture*> captures;           // The open ones that hold a stream of this context.
  std::set<Capture*> blocking_captures;  // Those that hold a blocking one.

  // A fault halts the context's work at once. The program learns of it when it next waits or asks, and from
  // then on in every call: so a run's results do not depend on how fast the kernel was.
  std::atomic<bool> halted = false;
  CUresult fault = CUDA_SUCCESS;
  bool fault_reported = false;
  std::string kernel_output;  // From printf, not yet written.
};

using ContextPtr = std::shared_ptr<Context>;

// Those that may have work. One that is being destroyed has lost its handle, but stays until its work ends.
std::vector<ContextPtr>& working_contexts();

// A device's primary context, active or not.
struct PrimaryContext {
  CUcontext handle = new_handle<CUcontext>();
  unsigned flags = 0;
  int users = 0;
};

PrimaryContext& primary_context(CUdevice device);

// What is still known of a context once it is destroyed, reset or released. It may stay current on a thread.
struct ContextTraits {
  CUdevice device;
  unsigned flags;
};

ContextTraits traits_of(CUcontext handle);
void remember_destroyed(CUcontext handle, const Context& context);

// The fault that has spoilt a device for the rest of the process, as the manual says that one does.
CUresult& device_fault(CUdevice device);

// Null if the handle names no live context. For a green one it is the primary context, as in the rest.
ContextPtr try_context(CUcontext handle);
// The context that a handle names, or the current one for null. It may have a fault.
ContextPtr context_or_current(CUcontext handle);

CUcontext current_handle();
// The context that a handle names, or the current one for null, if it can take work.
ContextPtr usable_context(CUcontext handle);
// The current context, if it can take work.
ContextPtr current_context();

// Refuses one that cannot be set.
std::size_t& limit_of(Context& context, CUlimit limit);

// Refuses if the context has a known fault or is gone.
void require_usable(const Context& context);

// Hints to a GPU's hardware. Even there, the bank size has been fixed since compute capability 5.0.
inline void check_cache_config(CUfunc_cache config) {
  require(static_cast<unsigned>(config) <= CU_FUNC_CACHE_PREFER_EQUAL, "no such cache configuration");
}
inline void check_bank_size(CUsharedconfig config) {
  require(static_cast<unsigned>(config) <= CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE, "no such bank size");
}

void record_fault(Context& context, CUresult fault);
void flush_kernel_output(Context& context);
// What a wait or a query does last: writes the kernels' output, then refuses if there has been a fault,
// or if the process's exit may have cut the work short.
void report_progress(Context& context);
// The two ways in which a program learns how far work is. The first gives up the lock while it waits.
void synchronize(Context& context, const Tasks& work);
CUresult query(Context& context, const Tasks& work);

// Whether CUDA_LAUNCH_BLOCKING asks that each launch be waited for.
bool launches_block();
// Waits for the pending work, without the lock, and reports progress.
void finish_work_of(Context& context);

// Everything that they have been given so far.
Tasks pending_work(StreamSet& streams);

}  // namespace opencudart::cpu
