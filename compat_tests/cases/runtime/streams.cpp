// Streams, events, and the order that they give to work.
#include "compat_tests/cases/runtime/support/cuda13_names.hpp"
#include "compat_tests/cases/runtime/support/props.hpp"

using namespace compat;

namespace {

struct Notice {
  cudaStream_t stream = nullptr;
  cudaError_t status = cudaErrorUnknown;
};

void take_notice(cudaStream_t stream, cudaError_t status, void* notice) {
  *static_cast<Notice*>(notice) = {stream, status};
}

}  // namespace

COMPAT_CASE("stream/a stream keeps its flags, priority, identity and attributes") {
  int greatest = 0;
  PREPARE(cudaDeviceGetStreamPriorityRange(nullptr, &greatest));
  cudaStream_t urgent = nullptr;
  cudaStream_t plain = nullptr;
  OBSERVE(cudaStreamCreateWithPriority(&urgent, cudaStreamNonBlocking, -1000));
  OBSERVE(cudaStreamCreate(&plain));
  std::vector<unsigned long long> ids;
  for (cudaStream_t stream : {urgent, plain, cudaStream_t{}, cudaStreamLegacy, cudaStreamPerThread}) {
    unsigned flags = 9;
    int priority = 9;
    int device = 9;
    PREPARE(cudaStreamGetFlags(stream, &flags));
    PREPARE(cudaStreamGetPriority(stream, &priority));
    PREPARE(cudaStreamGetDevice(stream, &device));
    PREPARE(cudaStreamGetId(stream, &ids.emplace_back()));
    OBSERVE(words(flags, priority == greatest, device, std::ranges::count(ids, ids.back())));
  }
  cudaLaunchAttributeValue value{};
  value.syncPolicy = cudaSyncPolicyYield;
  OBSERVE(cudaStreamSetAttribute(urgent, cudaLaunchAttributeSynchronizationPolicy, &value));
  OBSERVE(cudaStreamCopyAttributes(plain, urgent));
  value = {};
  OBSERVE(cudaStreamGetAttribute(plain, cudaLaunchAttributeSynchronizationPolicy, &value));
  OBSERVE(value.syncPolicy);
  for (int attribute = 0; attribute <= 17; ++attribute) {
    observe(words("attribute", attribute),
            cudaStreamGetAttribute(plain, static_cast<cudaLaunchAttributeID>(attribute), &value));
  }
  OBSERVE(cudaStreamDestroy(plain));
  OBSERVE(cudaStreamDestroy(cudaStreamLegacy));
  OBSERVE(cudaStreamDestroy(cudaStreamPerThread));
}

COMPAT_CASE("stream/the legacy stream waits for blocking streams alone, and events order the rest") {
  int* values = device_ints();
  kernels::launch_add(values, 1, 0);  // Loads the kernel now, since loading may wait for the device.
  cudaStream_t blocking = a_stream(cudaStreamDefault);
  cudaStream_t free_running = a_stream();
  cudaStream_t waiting = a_stream();
  cudaEvent_t event = an_event();
  PREPARE(cudaDeviceSynchronize());

  StreamBlocker blocker{blocking};
  OBSERVE(cudaMemsetAsync(values, 0, 8, blocking));
  OBSERVE(cudaEventRecord(event, blocking));
  OBSERVE(cudaStreamWaitEvent(waiting, event, 0));
  kernels::launch_add(values, 3, 5, waiting);
  OBSERVE(cudaEventQuery(event));
  OBSERVE(cudaStreamQuery(blocking));
  OBSERVE(cudaStreamQuery(nullptr));
  OBSERVE(cudaStreamQuery(waiting));
  OBSERVE(cudaStreamQuery(free_running));
  OBSERVE(cudaStreamQuery(cudaStreamPerThread));
  OBSERVE(cudaStreamDestroy(blocking));
  blocker.open();
  OBSERVE(cudaEventSynchronize(event));
  OBSERVE(cudaStreamSynchronize(waiting));
  OBSERVE(contents(values, 4));
}

COMPAT_CASE("stream/callbacks learn their stream and status, and may not call the runtime") {
  cudaStream_t stream = a_stream();
  int calls = 0;
  Notice notice;
  OBSERVE(cudaLaunchHostFunc(stream, count_call, &calls));
  OBSERVE(cudaStreamAddCallback(stream, take_notice, &notice, 0));
  OBSERVE(cudaStreamSynchronize(stream));
  OBSERVE(calls);
  OBSERVE(notice.stream == stream);
  OBSERVE(notice.status);
  OBSERVE(cudaStreamAddCallback(nullptr, take_notice, &notice, 0));
  OBSERVE(cudaStreamSynchronize(nullptr));
  OBSERVE(notice.stream == nullptr);
  OBSERVE(cudaLaunchHostFunc(
      stream, [](void* result) { static_cast<Notice*>(result)->status = cudaStreamQuery(nullptr); },
      &notice));
  OBSERVE(cudaStreamSynchronize(stream));
  OBSERVE(notice.status);
}

COMPAT_CASE("event/time runs between two recorded, finished, timed events") {
  cudaStream_t stream = a_stream();
  cudaEvent_t start = an_event();
  cudaEvent_t untimed = an_event(cudaEventDisableTiming);
  cudaEvent_t end = nullptr;
  float ms = -5;
  OBSERVE(cudaEventCreate(&end));
  OBSERVE(cudaEventQuery(end));
  OBSERVE(cudaEventSynchronize(end));
  OBSERVE(cudaEventElapsedTime(&ms, start, end));
  OBSERVE(cudaEventRecord(start, stream));
  StreamBlocker blocker{stream};
  OBSERVE(cudaEventRecordWithFlags(end, stream, cudaEventRecordDefault));
  OBSERVE(cudaEventRecord(untimed, stream));
  cudaGetLastError();
  OBSERVE(cudaEventElapsedTime(&ms, start, end));
  OBSERVE(cudaGetLastError());
  blocker.open();
  OBSERVE(cudaStreamSynchronize(stream));
  OBSERVE(cudaEventElapsedTime(&ms, start, end));
  OBSERVE(ms > 0);
  OBSERVE(cudaEventElapsedTime(&ms, end, start));
  OBSERVE(ms < 0);
  OBSERVE(cudaEventElapsedTime(&ms, start, untimed));
  OBSERVE(cudaEventRecordWithFlags(end, stream, cudaEventRecordExternal));
  OBSERVE(cudaStreamWaitEvent(stream, end, cudaEventWaitExternal));
  for (const unsigned flags : {1, 2, 3, 4, 8})
    observe(words("flags", flags), cudaEventCreateWithFlags(&end, flags));
  OBSERVE(cudaEventDestroy(start));
}

COMPAT_CASE("capture/streams fork and join by events, and nothing runs until the graph does") {
  int* values = device_ints();
  cudaStream_t stream = a_stream();
  cudaStream_t branch = a_stream();
  cudaEvent_t event = an_event();
  cudaStreamCaptureStatus status{};
  cudaGraph_t growing = nullptr;
  const cudaGraphNode_t* tips = nullptr;
  size_t count = 9;
  OBSERVE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  OBSERVE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  OBSERVE(cudaEventRecord(event, stream));
  OBSERVE(cudaStreamWaitEvent(branch, event, 0));
  kernels::launch_add(values, 1, 10, stream);
  kernels::launch_add(values + 1, 1, 20, branch);
  OBSERVE(cudaStreamIsCapturing(branch, &status));
  OBSERVE(status);
  OBSERVE(cudaEventRecord(event, branch));
  OBSERVE(cudaStreamWaitEvent(stream, event, 0));
  OBSERVE(cudaStreamGetCaptureInfo(stream, &status, nullptr, &growing, &tips, nullptr, &count));
  OBSERVE(count);
  cudaGraphNode_t extra = nullptr;
  OBSERVE(cudaGraphAddKernelNode(&extra, growing, tips, count, kept(adding(values, 3, 100))));
  OBSERVE(cudaStreamUpdateCaptureDependencies(stream, &extra, nullptr, 1, cudaStreamSetCaptureDependencies));
  OBSERVE(cudaStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &tips, nullptr, &count));
  OBSERVE(count == 1 && *tips == extra);
  cudaGraph_t graph = nullptr;
  OBSERVE(cudaStreamEndCapture(stream, &graph));
  OBSERVE(graph == growing);
  OBSERVE(contents(values, 3));

  OBSERVE(cudaStreamBeginCaptureToGraph(stream, graph, &extra, nullptr, 1, cudaStreamCaptureModeThreadLocal));
  kernels::launch_add(values, 1, 1000, stream);
  OBSERVE(cudaStreamEndCapture(stream, &graph));
  OBSERVE(node_count(graph));
  OBSERVE(cudaGraphLaunch(instantiated(graph), stream));
  OBSERVE(contents(values, 3));
  OBSERVE(cudaStreamEndCapture(stream, &graph));
  OBSERVE(cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal));
}

COMPAT_CASE("capture/the mode decides whose unsafe calls break a capture") {
  cudaStream_t stream = a_stream();
  for (const auto mode :
       {cudaStreamCaptureModeGlobal, cudaStreamCaptureModeThreadLocal, cudaStreamCaptureModeRelaxed}) {
    const auto during = [&](const char* what, const std::function<void()>& act) {
      PREPARE(cudaStreamBeginCapture(stream, mode));
      act();
      observe(words("mode", mode, what), cudaStreamEndCapture(stream, kept<cudaGraph_t>()));
    };
    const auto allocate = [] { OBSERVE(cudaMalloc(kept<void*>(), 16)); };
    during("here", allocate);
    during("elsewhere", [&] { on_new_thread(allocate); });
    during("relaxed here", [&] {
      cudaStreamCaptureMode own = cudaStreamCaptureModeRelaxed;
      OBSERVE(cudaThreadExchangeStreamCaptureMode(&own));
      OBSERVE(own);
      allocate();
      PREPARE(cudaThreadExchangeStreamCaptureMode(&own));
    });
    during("a first call elsewhere", [] {
      on_new_thread([] {
        OBSERVE(cudaSetDevice(0));
        OBSERVE(cudaFuncGetAttributes(kept<cudaFuncAttributes>(), kernels::mixed));
      });
    });
  }
}
