// Streams, their ordering, events, host functions and memory operations.
#include "compat_tests/cases/driver/fixture.hpp"

using namespace fixture;

namespace {

// Whether work put on `later` is held up by work already on `earlier`.
bool follows(CUstream later, CUstream earlier) {
  CUevent event = new_event();
  bool held = true;
  {
    const Gate gate{earlier};
    PREPARE(cuEventRecord(event, later));
    for (int i = 0; i < 100 && held; ++i) {
      std::this_thread::sleep_for(std::chrono::milliseconds{1});
      held = cuEventQuery(event) == CUDA_ERROR_NOT_READY;
    }
  }
  PREPARE(cuCtxSynchronize());
  return held;
}

std::string describe(CUstream stream) {
  unsigned flags = 9;
  int priority = 9;
  CUdevice device = 9;
  CUcontext context = nullptr;
  PREPARE(cuStreamGetFlags(stream, &flags));
  PREPARE(cuStreamGetPriority(stream, &priority));
  PREPARE(cuStreamGetDevice(stream, &device));
  PREPARE(cuStreamGetCtx(stream, &context));
  return compat::words("flags", flags, "priority", priority, "device", device, context == current());
}

unsigned long long id_of(CUstream stream) {
  unsigned long long id = 0;
  PREPARE(cuStreamGetId(stream, &id));
  return id;
}

}  // namespace

COMPAT_CASE("stream/flags, priorities, ids and attributes") {
  start();
  CUstream stream = nullptr;
  OBSERVE(cuStreamCreate(nullptr, 0));
  OBSERVE(cuStreamCreate(&stream, 2));
  for (const int priority : {-100, 100, -2}) {
    OBSERVE(cuStreamCreateWithPriority(&stream, CU_STREAM_NON_BLOCKING, priority));
    OBSERVE(describe(stream));
  }
  OBSERVE(describe(nullptr));
  OBSERVE(describe(CU_STREAM_PER_THREAD));
  OBSERVE(id_of(nullptr) == id_of(CU_STREAM_LEGACY));
  OBSERVE(id_of(nullptr) == id_of(CU_STREAM_PER_THREAD));
  OBSERVE(cuStreamGetFlags(stream, nullptr));
  OBSERVE(cuStreamGetId(stream, nullptr));
  for (int id = 0; id <= 17; ++id) {
    CUstreamAttrValue value{};
    const CUresult got = cuStreamGetAttribute(stream, static_cast<CUstreamAttrID>(id), &value);
    const CUresult set = cuStreamSetAttribute(stream, static_cast<CUstreamAttrID>(id), &value);
    compat::observe(compat::words("attribute", id), compat::words(got, hex(&value, 8), set));
  }
  const auto set = [&](CUstreamAttrID id, CUstreamAttrValue value) {
    return cuStreamSetAttribute(stream, id, &value);
  };
  OBSERVE(set(CU_STREAM_ATTRIBUTE_SYNCHRONIZATION_POLICY, {.syncPolicy = CU_SYNC_POLICY_YIELD}));
  OBSERVE(set(CU_STREAM_ATTRIBUTE_SYNCHRONIZATION_POLICY, {.syncPolicy = CUsynchronizationPolicy{}}));
  OBSERVE(set(CU_STREAM_ATTRIBUTE_PRIORITY, {.priority = -50}));
  OBSERVE(set(CU_STREAM_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP, {.memSyncDomainMap = {4, 0}}));
  OBSERVE(set(CU_STREAM_ATTRIBUTE_ACCESS_POLICY_WINDOW, {.accessPolicyWindow = {nullptr, 16, 1.5F}}));
  OBSERVE(
      set(CU_STREAM_ATTRIBUTE_ACCESS_POLICY_WINDOW, {.accessPolicyWindow = {nullptr, size_t{1} << 40, 1}}));
  OBSERVE(set(
      CU_STREAM_ATTRIBUTE_ACCESS_POLICY_WINDOW,
      {.accessPolicyWindow = {nullptr, 16, 1, CU_ACCESS_PROPERTY_NORMAL, CU_ACCESS_PROPERTY_PERSISTING}}));
  CUstream copy = new_stream();
  CUstreamAttrValue value{};
  OBSERVE(cuStreamCopyAttributes(copy, stream));
  OBSERVE(cuStreamGetAttribute(copy, CU_STREAM_ATTRIBUTE_SYNCHRONIZATION_POLICY, &value));
  OBSERVE(value.syncPolicy);
  OBSERVE(describe(copy));
  OBSERVE(cuStreamDestroy(stream));
  OBSERVE(cuStreamDestroy(nullptr));
  OBSERVE(cuStreamDestroy(CU_STREAM_LEGACY));
  OBSERVE(cuStreamDestroy(CU_STREAM_PER_THREAD));
}

COMPAT_CASE("stream/the legacy stream orders itself with blocking streams only") {
  start();
  CUstream blocking = new_stream();
  CUstream non_blocking = new_stream(CU_STREAM_NON_BLOCKING);
  OBSERVE(follows(blocking, CU_STREAM_LEGACY));
  OBSERVE(follows(CU_STREAM_LEGACY, blocking));
  OBSERVE(follows(non_blocking, CU_STREAM_LEGACY));
  OBSERVE(follows(CU_STREAM_LEGACY, non_blocking));
  OBSERVE(follows(CU_STREAM_PER_THREAD, CU_STREAM_LEGACY));
  OBSERVE(follows(CU_STREAM_LEGACY, CU_STREAM_PER_THREAD));
  OBSERVE(follows(CU_STREAM_PER_THREAD, blocking));
  {
    const Gate gate{blocking};
    OBSERVE(cuStreamQuery(blocking));
    OBSERVE(cuStreamQuery(CU_STREAM_LEGACY));
    OBSERVE(cuStreamQuery(non_blocking));
  }
  PREPARE(cuCtxSynchronize());
  {
    const Gate gate{CU_STREAM_LEGACY};
    OBSERVE(cuStreamQuery(blocking));
  }
  OBSERVE_WAIT(blocking, cuStreamSynchronize(CU_STREAM_LEGACY));
  OBSERVE_WAIT(CU_STREAM_LEGACY, cuStreamSynchronize(blocking));
  OBSERVE_WAIT(non_blocking, cuCtxSynchronize());
  OBSERVE_WAIT(blocking, cuStreamDestroy(blocking));
}

COMPAT_CASE("stream/events record, order and time work") {
  CUcontext context = start();
  CUevent event = nullptr;
  for (const unsigned flags : {1, 2, 3, 4, 8})
    compat::observe(compat::words("flags", flags), cuEventCreate(&event, flags));
  OBSERVE(cuEventCreate(nullptr, 0));
  CUevent begin = new_event();
  CUevent end = new_event();
  CUevent untimed = new_event(CU_EVENT_DISABLE_TIMING);
  CUstream first = new_stream(CU_STREAM_NON_BLOCKING);
  CUstream second = new_stream(CU_STREAM_NON_BLOCKING);
  float elapsed = -1;
  OBSERVE(cuEventQuery(begin));
  OBSERVE(cuEventSynchronize(begin));
  OBSERVE(cuStreamWaitEvent(first, begin, 0));
  OBSERVE(cuEventElapsedTime(&elapsed, begin, end));
  OBSERVE(cuEventRecord(begin, first));
  OBSERVE(cuEventRecord(untimed, first));
  OBSERVE(cuEventSynchronize(untimed));
  {
    const Gate gate{first};
    OBSERVE(cuEventRecord(end, first));
    OBSERVE(cuEventQuery(end));
    OBSERVE(cuEventElapsedTime(&elapsed, begin, end));
    OBSERVE(cuEventElapsedTime(&elapsed, untimed, end));
    OBSERVE(cuStreamWaitEvent(second, end, 0));
    std::this_thread::sleep_for(std::chrono::milliseconds{10});
    OBSERVE(cuStreamQuery(second));
  }
  OBSERVE(cuStreamSynchronize(second));
  OBSERVE(cuEventElapsedTime(&elapsed, begin, end));
  OBSERVE(elapsed > 5);
  OBSERVE(cuEventElapsedTime(&elapsed, end, begin));
  OBSERVE(elapsed < 0);
  {
    const Gate gate{first};
    OBSERVE(cuCtxRecordEvent(context, end));
    OBSERVE(cuEventQuery(end));
    OBSERVE(cuCtxWaitEvent(context, end));
    OBSERVE(cuEventDestroy(end));
  }
  OBSERVE(cuEventElapsedTime(nullptr, begin, begin));
  OBSERVE(cuEventElapsedTime(&elapsed, begin, nullptr));
  OBSERVE(cuEventRecordWithFlags(begin, first, CU_EVENT_RECORD_EXTERNAL));
  OBSERVE(cuEventRecordWithFlags(begin, first, 2));
  OBSERVE(cuStreamWaitEvent(first, begin, CU_EVENT_WAIT_EXTERNAL));
  OBSERVE(cuStreamWaitEvent(first, begin, 2));
  OBSERVE(cuStreamWaitEvent(first, nullptr, 0));
  OBSERVE(cuEventRecord(nullptr, first));
  OBSERVE(cuEventQuery(nullptr));
  OBSERVE(cuEventSynchronize(nullptr));
  OBSERVE(cuEventDestroy(nullptr));
}

COMPAT_CASE("stream/host functions run in order, on another thread, and may not use the device") {
  start();
  static CUstream stream = new_stream();
  static CUevent event = new_event();
  static const auto caller = std::this_thread::get_id();
  OBSERVE(cuLaunchHostFunc(stream, nullptr, nullptr));
  OBSERVE(cuStreamAddCallback(stream, nullptr, nullptr, 0));
  const CUhostFn try_calls = [](void*) {
    CUdeviceptr block = 0;
    CUcontext context = nullptr;
    int count = 0;
    OBSERVE(std::this_thread::get_id() == caller);
    OBSERVE(cuDeviceGetCount(&count));
    OBSERVE(cuCtxGetCurrent(&context));
    OBSERVE(cuMemAlloc(&block, 4));
    OBSERVE(cuStreamQuery(stream));
    OBSERVE(cuStreamQuery(nullptr));
    OBSERVE(cuEventQuery(event));
    OBSERVE(cuDriverGetVersion(&count));
    OBSERVE(cuStreamGetPriority(stream, &count));
    OBSERVE(cuEventDestroy(event));
  };
  const CUstreamCallback report = [](CUstream given, CUresult status, void* expected) {
    OBSERVE(given == expected);
    OBSERVE(status);
  };
  OBSERVE(cuStreamAddCallback(stream, report, stream, 1));
  PREPARE(cuLaunchHostFunc(stream, try_calls, nullptr));
  PREPARE(cuStreamAddCallback(stream, report, stream, 0));
  PREPARE(cuStreamAddCallback(nullptr, report, nullptr, 0));
  OBSERVE(cuCtxSynchronize());

  // After a fault, a callback still runs and is told of it; a host function does not run.
  CUfunction add = function("add");
  static std::atomic<int> told{-1};
  static std::atomic<bool> ran{false};
  {
    const Gate gate{stream};
    PREPARE(launch(add, 16, 1, stream));
    PREPARE(cuLaunchHostFunc(stream, [](void*) { ran = true; }, nullptr));
    PREPARE(cuStreamAddCallback(stream, [](CUstream, CUresult status, void*) { told = status; }, nullptr, 0));
  }
  OBSERVE(cuStreamSynchronize(stream));
  for (int i = 0; i < 1000 && told < 0; ++i) std::this_thread::sleep_for(std::chrono::milliseconds{1});
  OBSERVE(told.load());
  OBSERVE(ran.load());
}

COMPAT_CASE("stream/memory operations write words and wait for them") {
  start();
  CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
  uint32_t* flag = pinned(8);
  const CUdeviceptr words = zeroed(16);
  *flag = 0;
  OBSERVE(cuStreamWaitValue32(stream, address(flag), 5, CU_STREAM_WAIT_VALUE_GEQ));
  OBSERVE(cuStreamWriteValue32(stream, words, 0x11, 0));
  OBSERVE(cuStreamWriteValue64(stream, words + 8, 0x2200000033, 0));
  OBSERVE(cuStreamQuery(stream));
  std::atomic_ref{*flag}.store(6);
  OBSERVE(cuStreamSynchronize(stream));
  OBSERVE(hex_at(words, 16));
  CUstreamBatchMemOpParams batch[2] = {};
  batch[0].waitValue = {CU_STREAM_MEM_OP_WAIT_VALUE_32, words, {0x11}, CU_STREAM_WAIT_VALUE_EQ};
  batch[1].writeValue = {CU_STREAM_MEM_OP_WRITE_VALUE_32, words + 4, {0x44}};
  OBSERVE(cuStreamBatchMemOp(stream, 2, batch, 0));
  OBSERVE(word_at(words + 4));
  OBSERVE(cuStreamBatchMemOp(stream, 2, batch, 1));
  OBSERVE(cuStreamBatchMemOp(stream, 0, batch, 0));
  OBSERVE(cuStreamWriteValue32(stream, words + 1, 0, 0));
  OBSERVE(cuStreamWriteValue64(stream, words + 4, 0, 0));
  OBSERVE(cuStreamWriteValue32(stream, words, 0, 8));
  OBSERVE(cuStreamWriteValue32(stream, 0, 0, 0));
}
