// Primary and user contexts: their lives, the stack, limits and sticky faults.
#include "compat_tests/cases/driver/fixture.hpp"

using namespace fixture;

namespace {

// One call from each chapter, to show what the state of the current context does to it.
void observe_each_chapter() {
  CUdevice device = 0;
  CUdeviceptr block = 0;
  CUstream stream = nullptr;
  CUevent event = nullptr;
  CUmodule module = nullptr;
  CUlibrary library = nullptr;
  CUgraph graph = nullptr;
  CUgraphNode node = nullptr;
  CUmemoryPool pool = nullptr;
  CUfunc_cache cache{};
  CUstreamCaptureStatus status{};
  void* host = nullptr;
  unsigned flags = 0;
  unsigned long long id = 0;
  size_t size = 0;
  int value = 0;
  OBSERVE(current() != nullptr);
  OBSERVE(cuCtxGetDevice(&device));
  OBSERVE(cuCtxGetFlags(&flags));
  OBSERVE(cuCtxGetId(nullptr, &id));
  OBSERVE(cuCtxGetApiVersion(nullptr, &flags));
  OBSERVE(cuCtxGetLimit(&size, CU_LIMIT_STACK_SIZE));
  OBSERVE(cuCtxGetCacheConfig(&cache));
  OBSERVE(cuCtxGetStreamPriorityRange(&value, &value));
  OBSERVE(cuCtxSynchronize());
  OBSERVE(cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 0));
  OBSERVE(cuDeviceGetDefaultMemPool(&pool, 0));
  OBSERVE(cuMemGetInfo(&size, &size));
  OBSERVE(cuMemAlloc(&block, 4));
  OBSERVE(cuMemAlloc(&block, 0));
  OBSERVE(cuMemFree(0));
  OBSERVE(cuMemFreeHost(nullptr));
  OBSERVE(cuMemAllocHost(&host, 4));
  OBSERVE(cuMemcpy(0, 0, 0));
  OBSERVE(cuMemsetD8(0, 0, 0));
  OBSERVE(cuPointerGetAttribute(&flags, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address(&flags)));
  OBSERVE(cuStreamCreate(&stream, 0));
  OBSERVE(cuStreamQuery(nullptr));
  OBSERVE(cuStreamGetFlags(nullptr, &flags));
  OBSERVE(cuStreamIsCapturing(nullptr, &status));
  OBSERVE(cuEventCreate(&event, 0));
  OBSERVE(cuModuleLoadData(&module, ptx));
  OBSERVE(cuLibraryLoadData(&library, ptx, nullptr, nullptr, 0, nullptr, nullptr, 0));
  OBSERVE(cuGraphCreate(&graph, 0));
  OBSERVE(cuGraphAddEmptyNode(&node, graph, nullptr, 0));
}

std::string primary_state() {
  unsigned flags = 0;
  int active = 0;
  PREPARE(cuDevicePrimaryCtxGetState(0, &flags, &active));
  return compat::words("flags", flags, "active", active);
}

unsigned long long id_of(CUcontext context) {
  unsigned long long id = 0;
  PREPARE(cuCtxGetId(context, &id));
  return id;
}

}  // namespace

COMPAT_CASE("context/calls with no context current") {
  PREPARE(cuInit(0));
  observe_each_chapter();
  CUcontext context = nullptr;
  OBSERVE(cuCtxPopCurrent(&context));
  OBSERVE(cuCtxPushCurrent(nullptr));
  OBSERVE(cuCtxSetCurrent(nullptr));
  OBSERVE(cuCtxGetCurrent(nullptr));
  OBSERVE(cuCtxDestroy(nullptr));
}

COMPAT_CASE("context/objects are usable from a thread with no context") {
  start();
  CUstream stream = new_stream();
  CUevent event = new_event();
  CUfunction add = function("add");
  const CUdeviceptr word = zeroed();
  uint32_t* host = pinned(4);
  on_another_thread([&] {
    unsigned flags = 0;
    int value = 0;
    CUdeviceptr block = 0;
    OBSERVE(cuStreamQuery(stream));
    OBSERVE(cuStreamGetFlags(stream, &flags));
    OBSERVE(cuEventRecord(event, stream));
    OBSERVE(cuEventSynchronize(event));
    OBSERVE(cuEventQuery(event));
    OBSERVE(cuStreamWaitEvent(stream, event, 0));
    OBSERVE(cuFuncGetAttribute(&value, CU_FUNC_ATTRIBUTE_NUM_REGS, add));
    OBSERVE(launch(add, word, 1, stream));
    OBSERVE(cuLaunchHostFunc(stream, do_nothing, nullptr));
    OBSERVE(cuMemsetD8Async(word, 0, 4, stream));
    OBSERVE(cuMemcpyDtoHAsync(host, word, 4, stream));
    OBSERVE(cuMemAllocAsync(&block, 4, stream));
    OBSERVE(cuStreamSynchronize(stream));
    OBSERVE(cuPointerGetAttribute(&flags, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, word));
    OBSERVE(cuMemGetAddressRange(&block, nullptr, word));
    OBSERVE(cuMemFree(word));
    OBSERVE(cuMemFreeHost(host));
    OBSERVE(cuEventDestroy(event));
    OBSERVE(cuStreamDestroy(stream));
  });
}

COMPAT_CASE("context/the primary context counts its users and keeps its address") {
  PREPARE(cuInit(0));
  CUcontext first = nullptr;
  CUcontext second = nullptr;
  unsigned flags = 0;
  OBSERVE(primary_state());
  OBSERVE(cuDevicePrimaryCtxRelease(0));
  OBSERVE(cuDevicePrimaryCtxReset(0));
  OBSERVE(cuDevicePrimaryCtxRetain(nullptr, 0));
  OBSERVE(cuDevicePrimaryCtxRetain(&first, 99));
  OBSERVE(cuDevicePrimaryCtxGetState(0, nullptr, nullptr));
  for (const unsigned tried : {3U, 7U, 8U, 0x10U, 0x80U, 0x100U, 1U, 4U}) {
    compat::observe(compat::words("flags", tried), cuDevicePrimaryCtxSetFlags(0, tried));
    OBSERVE(primary_state());
  }
  OBSERVE(cuDevicePrimaryCtxRetain(&first, 0));
  OBSERVE(current() == nullptr);
  OBSERVE(primary_state());
  OBSERVE(cuCtxSetCurrent(first));
  OBSERVE(cuCtxGetFlags(&flags));
  OBSERVE(flags);
  OBSERVE(cuDevicePrimaryCtxSetFlags(0, CU_CTX_SCHED_YIELD));
  OBSERVE(primary_state());
  OBSERVE(cuCtxDestroy(first));
  const auto first_id = id_of(first);
  OBSERVE(cuDevicePrimaryCtxRetain(&second, 0));
  OBSERVE(first == second);
  OBSERVE(cuDevicePrimaryCtxRelease(0));
  OBSERVE(primary_state());
  OBSERVE(cuDevicePrimaryCtxRelease(0));
  OBSERVE(primary_state());
  OBSERVE(cuDevicePrimaryCtxRelease(0));
  OBSERVE(current() == first);
  OBSERVE(cuCtxSynchronize());
  OBSERVE(cuDevicePrimaryCtxRetain(&second, 0));
  OBSERVE(first == second);
  OBSERVE(id_of(second) == first_id);
  OBSERVE(cuCtxSynchronize());
}

COMPAT_CASE("context/a reset frees everything and leaves the context current") {
  CUcontext context = start();
  const CUdeviceptr block = zeroed();
  uint32_t* host = pinned(4);
  CUdeviceptr pooled = 0;
  PREPARE(cuMemAllocAsync(&pooled, 4, nullptr));
  PREPARE(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 2048));
  PREPARE(cuDevicePrimaryCtxSetFlags(0, CU_CTX_SCHED_YIELD));
  OBSERVE(cuDevicePrimaryCtxReset(0));
  OBSERVE(primary_state());
  observe_each_chapter();
  OBSERVE(cuCtxSetCurrent(context));
  OBSERVE(cuCtxPushCurrent(context));
  OBSERVE(cuDevicePrimaryCtxRetain(&context, 0));
  size_t stack = 0;
  OBSERVE(cuCtxGetLimit(&stack, CU_LIMIT_STACK_SIZE));
  OBSERVE(stack);
  OBSERVE(cuMemFree(block));
  OBSERVE(cuMemFreeHost(host));
  OBSERVE(cuMemFree(pooled));
  OBSERVE(cuDevicePrimaryCtxRelease(0));
  OBSERVE(primary_state());
  OBSERVE(cuDevicePrimaryCtxRelease(0));
  OBSERVE(primary_state());
}

COMPAT_CASE("context/user contexts form a stack on each thread") {
  PREPARE(cuInit(0));
  CUcontext popped = nullptr;
  OBSERVE(cuCtxCreate(nullptr, nullptr, 0, 0));
  OBSERVE(cuCtxCreate(&popped, nullptr, 0, 99));
  OBSERVE(cuCtxCreate(&popped, nullptr, 3, 0));
  OBSERVE(cuCtxCreate(&popped, nullptr, 0x100, 0));
  CUcontext lower = new_context();
  CUcontext upper = new_context();
  unsigned value = 0;
  OBSERVE(current() == upper);
  OBSERVE(id_of(lower) < id_of(upper));
  OBSERVE(cuCtxGetFlags(&value));
  OBSERVE(value);
  OBSERVE(cuCtxSetFlags(CU_CTX_SYNC_MEMOPS | CU_CTX_SCHED_YIELD));
  OBSERVE(cuCtxGetFlags(&value));
  OBSERVE(value);
  OBSERVE(cuCtxSetFlags(0x100));
  OBSERVE(cuCtxGetApiVersion(lower, &value));
  OBSERVE(value);
  OBSERVE(cuCtxEnablePeerAccess(lower, 1));
  OBSERVE(cuCtxEnablePeerAccess(upper, 0));
  OBSERVE(cuCtxEnablePeerAccess(nullptr, 0));
  OBSERVE(cuCtxDisablePeerAccess(lower));
  OBSERVE(cuCtxDisablePeerAccess(upper));
  on_another_thread([] { OBSERVE(current() == nullptr); });
  OBSERVE(cuCtxPopCurrent(&popped));
  OBSERVE(popped == upper && current() == lower);
  OBSERVE(cuCtxPushCurrent(upper));
  OBSERVE(cuCtxPushCurrent(upper));
  OBSERVE(cuCtxSetCurrent(nullptr));
  OBSERVE(current() == upper);
  OBSERVE(cuCtxPushCurrent(lower));
  OBSERVE(cuCtxPopCurrent(nullptr));
  OBSERVE(cuCtxDestroy(upper));
  OBSERVE(current() == lower);
  on_another_thread([&] { OBSERVE(cuCtxDestroy(lower)); });
  OBSERVE(current() == lower);
  observe_each_chapter();
  OBSERVE(cuCtxPopCurrent(&popped));
  OBSERVE(current() == nullptr);
}

COMPAT_CASE("context/objects of one context in another") {
  start();
  CUstream stream = new_stream();
  CUevent event = new_event();
  CUfunction add = function("add");
  const CUdeviceptr word = zeroed();
  new_context();
  CUevent own_event = new_event();
  float elapsed = 0;
  OBSERVE(launch(add, word, 1));
  OBSERVE(launch(add, word, 1, stream));
  OBSERVE(launch(function("add"), word, 1, stream));
  OBSERVE(cuEventRecord(event, nullptr));
  OBSERVE(cuEventRecord(event, stream));
  OBSERVE(cuStreamWaitEvent(nullptr, event, 0));
  OBSERVE(cuEventRecord(own_event, nullptr));
  OBSERVE(cuEventSynchronize(own_event));
  OBSERVE(cuEventElapsedTime(&elapsed, event, own_event));
  OBSERVE(cuMemsetD8Async(word, 1, 4, stream));
  OBSERVE(cuStreamSynchronize(stream));
  OBSERVE(word_at(word));
  OBSERVE(cuMemsetD8(word, 2, 4));
  OBSERVE(word_at(word));
  OBSERVE(cuMemFree(word));
}

COMPAT_CASE("context/limits, cache settings and priorities") {
  start();
  size_t value = 0;
  const auto set = [&](CUlimit limit, size_t wanted) {
    const CUresult result = cuCtxSetLimit(limit, wanted);
    PREPARE(cuCtxGetLimit(&value, limit));
    compat::observe(compat::words("limit", limit, "set to", wanted), compat::words(result, value));
  };
  for (const int limit : {0, 2, 3, 4, 5, 8, 15}) {
    value = 0;
    const CUresult result = cuCtxGetLimit(&value, static_cast<CUlimit>(limit));
    compat::observe(compat::words("limit", limit), compat::words(result, value));
  }
  for (const size_t size : {size_t{0}, size_t{1}, size_t{2049}, mib}) set(CU_LIMIT_STACK_SIZE, size);
  for (const size_t size : {size_t{0}, size_t{1}, 9 * mib + 1, 16 * mib})
    set(CU_LIMIT_MALLOC_HEAP_SIZE, size);
  for (const size_t size : {16 * mib, 16 * mib + 1}) set(CU_LIMIT_PRINTF_FIFO_SIZE, size);
  for (const size_t size : {0, 1, 32, 33, 128, 129}) set(CU_LIMIT_MAX_L2_FETCH_GRANULARITY, size);
  for (const size_t size : {1, 4096}) set(CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT, size);
  set(CU_LIMIT_PERSISTING_L2_CACHE_SIZE, 0);
  OBSERVE(cuCtxSetLimit(CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH, 2));
  OBSERVE(cuCtxSetLimit(CU_LIMIT_SHMEM_SIZE, 2));
  OBSERVE(cuCtxSetLimit(static_cast<CUlimit>(15), 0));
  OBSERVE(cuCtxGetLimit(nullptr, CU_LIMIT_STACK_SIZE));
  OBSERVE(cuCtxResetPersistingL2Cache());

  CUfunc_cache cache{};
  OBSERVE(cuCtxSetCacheConfig(CU_FUNC_CACHE_PREFER_L1));
  OBSERVE(cuCtxGetCacheConfig(&cache));
  OBSERVE(cache);
  OBSERVE(cuCtxGetCacheConfig(nullptr));
  int least = 0;
  int greatest = 0;
  OBSERVE(cuCtxGetStreamPriorityRange(&least, &greatest));
  OBSERVE(compat::words(least, greatest));
  OBSERVE(cuCtxGetStreamPriorityRange(nullptr, nullptr));
}

COMPAT_CASE("context/a fault sticks to its context") {
  start();
  CUfunction add = function("add");
  CUstream idle = new_stream(CU_STREAM_NON_BLOCKING);
  CUevent unrecorded = new_event();
  CUevent done = new_event();
  PREPARE(cuEventRecord(done, idle));
  const CUdeviceptr word = zeroed();
  unsigned flags = 0;
  int value = 0;
  OBSERVE(launch(add, 16, 1));
  OBSERVE(cuCtxSynchronize());
  observe_each_chapter();
  OBSERVE(launch(add, word, 1));
  OBSERVE(cuFuncGetAttribute(&value, CU_FUNC_ATTRIBUTE_NUM_REGS, add));
  OBSERVE(cuPointerGetAttribute(&flags, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, word));
  OBSERVE(cuStreamQuery(idle));
  OBSERVE(cuStreamGetFlags(idle, &flags));
  OBSERVE(cuEventQuery(unrecorded));
  OBSERVE(cuEventQuery(done));
  OBSERVE(cuEventSynchronize(done));
  OBSERVE(cuEventRecord(done, idle));
  OBSERVE(cuEventDestroy(done));
  OBSERVE(cuStreamDestroy(idle));
  OBSERVE(cuMemFree(word));
  CUcontext context = nullptr;
  OBSERVE(cuDevicePrimaryCtxRetain(&context, 0));
  OBSERVE(cuDevicePrimaryCtxReset(0));
  OBSERVE(cuDevicePrimaryCtxRetain(&context, 0));
  OBSERVE(cuCtxSynchronize());
  OBSERVE(cuDevicePrimaryCtxRetain(&context, 0));
  OBSERVE(cuCtxCreate(&context, nullptr, 0, 0));
}
