#include "driver_layer/cpp/core/release.hpp"

namespace opencudart::driver::detail {
namespace {

constinit thread_local bool in_callback = false;

// A record drops its parents as it goes, and they theirs. join() makes chains of any length, so those wait
// here for their turn, where recursion could exhaust the stack.
constinit thread_local Resource* retiring = nullptr;
constinit thread_local bool is_retiring = false;

// A list without a lock, so that it is safe in a callback, across a fork and at exit.
constinit std::atomic<Resource*> postponed = nullptr;

// The stream on which pool memory was allocated, or a graphics resource mapped; null for the default one.
CUstream stream_of(const Resource& it, std::size_t parent) {
  return parent < it.parents.size() ? it.parents[parent]->as<CUstream>() : nullptr;
}

// What the driver keeps when a context goes. Returns whether the resource was such a thing.
bool release_apart_from_context(const Resource& it) {
  switch (it.kind) {
    case Kind::primary_context: CU(DevicePrimaryCtxRelease)(it.place.device); return true;
    case Kind::context: CU(CtxDestroy)(it.as<CUcontext>()); return true;
    case Kind::library: CU(LibraryUnload)(it.as<CUlibrary>()); return true;
    case Kind::memory_pool: CU(MemPoolDestroy)(it.as<CUmemoryPool>()); return true;
    case Kind::physical_memory: CU(MemRelease)(it.raw); return true;
    case Kind::address_range: CU(MemAddressFree)(it.raw, it.bytes); return true;
    default: return false;
  }
}

void release_in_context(const Resource& it) {
  const Current current{it.kind == Kind::green_context ? nullptr : it.place.context};
  switch (it.kind) {
    case Kind::green_context: return CU(GreenCtxDestroy)(it.state_as<ContextState>().green);
    case Kind::stream: return CU(StreamDestroy)(it.as<CUstream>());
    case Kind::event: return CU(EventDestroy)(it.as<CUevent>());
    case Kind::device_memory: return CU(MemFree)(it.raw);
    case Kind::pinned_memory: return CU(MemFreeHost)(it.as<void*>());
    case Kind::registered_memory: return CU(MemHostUnregister)(it.as<void*>());
    case Kind::pool_memory: return CU(MemFreeAsync)(it.raw, stream_of(it, 0));
    case Kind::ipc_memory: return CU(IpcCloseMemHandle)(it.raw);
    case Kind::array: return CU(ArrayDestroy)(it.as<CUarray>());
    case Kind::mipmap: return CU(MipmappedArrayDestroy)(it.as<CUmipmappedArray>());
    case Kind::texture: return CU(TexObjectDestroy)(it.raw);
    case Kind::surface: return CU(SurfObjectDestroy)(it.raw);
    case Kind::loaded_module: return CU(ModuleUnload)(it.as<CUmodule>());
    case Kind::linker: return CU(LinkDestroy)(it.as<CUlinkState>());
    case Kind::graph: return CU(GraphDestroy)(it.as<CUgraph>());
    case Kind::graph_exec: return CU(GraphExecDestroy)(it.as<CUgraphExec>());
    case Kind::external_memory: return CU(DestroyExternalMemory)(it.as<CUexternalMemory>());
    case Kind::external_semaphore: return CU(DestroyExternalSemaphore)(it.as<CUexternalSemaphore>());
    case Kind::graphics_resource: return CU(GraphicsUnregisterResource)(it.as<CUgraphicsResource>());
    case Kind::graphics_mapping: {
      auto* resource = it.as<CUgraphicsResource>();
      return CU(GraphicsUnmapResources)(1, &resource, stream_of(it, 1));
    }
    case Kind::mapping:
      CU(CtxSynchronize).unchecked();  // As cuMemFree does: a kernel may still be using the memory.
      return CU(MemUnmap)(it.raw, it.bytes);
    case Kind::profiler_range:
      if (--it.context->state_as<ContextState>().profiler_ranges == 0) CU(ProfilerStop)();
      return;
    default: return;
  }
}

// All else went with the context.
void release_after_context(const Resource& it) {
  if (it.kind == Kind::mapping) CU(MemUnmap)(it.raw, it.bytes);
  if (it.kind == Kind::pool_memory && !it.belongs_to_graph) CU(MemFree)(it.raw);
}

void release(const Resource& it) {
  if (it.kind == Kind::borrowed || release_apart_from_context(it)) return;
  if (health_of(it.place) == CUDA_SUCCESS) return release_in_context(it);
  release_after_context(it);
}

}  // namespace

void retire(Resource* resource) noexcept {
  if (in_callback) {
    resource->next_postponed = postponed.load();
    while (!postponed.compare_exchange_weak(resource->next_postponed, resource)) continue;
    return;
  }
  if (capture_in_progress != nullptr && !resource->belongs_to_graph) {
    resource->next_postponed = std::exchange(capture_in_progress->dropped, resource);
    return;
  }
  resource->next_postponed = std::exchange(retiring, resource);
  if (std::exchange(is_retiring, true)) return;
  while (retiring != nullptr) {
    const std::unique_ptr<Resource> next{std::exchange(retiring, retiring->next_postponed)};
    try {
      release(*next);
    } catch (const std::exception&) {  // An Error, or the lack of memory to make one.
      continue;
    }
  }
  is_retiring = false;
}

void retire_all(Resource* list) {
  while (list != nullptr) retire(std::exchange(list, list->next_postponed));
}

void release_postponed() {
  if (postponed.load(std::memory_order_relaxed) != nullptr) retire_all(postponed.exchange(nullptr));
}

InCallback::InCallback() : was_in_callback_{std::exchange(in_callback, true)} {}

InCallback::~InCallback() { in_callback = was_in_callback_; }

}  // namespace opencudart::driver::detail
