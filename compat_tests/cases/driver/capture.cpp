// Stream capture: what it records, what it forbids, and how it fails.
#include <functional>
#include <optional>

#include "compat_tests/cases/driver/fixture.hpp"

using namespace fixture;

namespace {

std::string status_of(CUstream stream) {
  CUstreamCaptureStatus status{};
  const CUresult result = cuStreamIsCapturing(stream, &status);
  return result == CUDA_SUCCESS ? compat::text(status) : compat::text(result);
}

std::string node_types(CUgraph graph) {
  CUgraphNode nodes[32] = {};
  size_t count = std::size(nodes);
  size_t edges = 0;
  PREPARE(cuGraphGetNodes(graph, nodes, &count));
  PREPARE(cuGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges));
  std::string types = "types";
  for (size_t i = 0; i < count; ++i) {
    CUgraphNodeType type{};
    PREPARE(cuGraphNodeGetType(nodes[i], &type));
    types = compat::words(types, type);
  }
  return compat::words(types, "edges", edges);
}

// The call's result inside a capture of its own, and what became of the capture.
std::string captured(CUstream stream, CUstreamCaptureMode mode, const std::function<CUresult()>& call) {
  CUgraph graph = nullptr;
  PREPARE(cuStreamBeginCapture(stream, mode));
  const CUresult result = call();
  const CUresult ended = cuStreamEndCapture(stream, &graph);
  return compat::words(result, "then", ended == CUDA_SUCCESS ? node_types(graph) : compat::text(ended));
}

}  // namespace

#define OBSERVE_CAPTURED(...) \
  compat::observe(#__VA_ARGS__, captured(stream, CU_STREAM_CAPTURE_MODE_GLOBAL, [&] { return __VA_ARGS__; }))

COMPAT_CASE("capture/work is recorded instead of run, and events fork and join streams") {
  start();
  CUfunction add = function("add");
  CUfunction scale = function("scale");
  CUstream origin = new_stream();
  CUstream side = new_stream();
  CUevent fork = new_event();
  CUevent join = new_event();
  const CUdeviceptr word = zeroed();
  CUgraph graph = nullptr;
  CUgraph building = nullptr;
  CUstreamCaptureStatus status{};
  const CUgraphNode* frontier = nullptr;
  size_t count = 9;
  cuuint64_t id = 0;
  cuuint64_t side_id = 0;
  OBSERVE(cuStreamGetCaptureInfo(origin, &status, &id, &building, &frontier, nullptr, &count));
  OBSERVE(compat::words(status, id, count));
  OBSERVE(cuStreamBeginCapture(origin, CU_STREAM_CAPTURE_MODE_GLOBAL));
  OBSERVE(cuMemsetD32Async(word, 1, 1, origin));
  OBSERVE(cuEventRecord(fork, origin));
  OBSERVE(status_of(side));
  OBSERVE(cuStreamWaitEvent(side, fork, 0));
  OBSERVE(status_of(side));
  OBSERVE(status_of(nullptr));
  OBSERVE(launch(add, word, 2, origin));
  OBSERVE(launch(add, word, 4, side));
  OBSERVE(cuEventRecord(join, side));
  OBSERVE(cuStreamWaitEvent(origin, join, 0));
  OBSERVE(cuStreamWaitEvent(origin, fork, 0));
  OBSERVE(cuStreamGetCaptureInfo(side, &status, &side_id, nullptr, nullptr, nullptr, nullptr));
  OBSERVE(cuStreamGetCaptureInfo(origin, &status, &id, &building, &frontier, nullptr, &count));
  OBSERVE(compat::words(status, id == side_id, count));
  OBSERVE(cuGraphDestroy(building));
  OBSERVE(launch(scale, word, 10, origin));
  OBSERVE(cuStreamEndCapture(origin, &graph));
  OBSERVE(graph == building);
  OBSERVE(status_of(side));
  OBSERVE(node_types(graph));
  OBSERVE(word_at(word));
  OBSERVE(cuGraphLaunch(instantiate(graph), origin));
  OBSERVE(word_at(word));
  float elapsed = 0;
  OBSERVE(cuEventQuery(join));
  OBSERVE(cuEventSynchronize(join));
  OBSERVE(cuEventElapsedTime(&elapsed, fork, join));
  OBSERVE(cuStreamWaitEvent(side, join, 0));
  OBSERVE(status_of(side));

  CUgraphNode root = nullptr;
  count = 1;
  PREPARE(cuGraphGetRootNodes(graph, &root, &count));
  OBSERVE(cuStreamUpdateCaptureDependencies(origin, &root, nullptr, 1, 0));
  OBSERVE(cuStreamBeginCaptureToGraph(origin, graph, &root, nullptr, 1, CU_STREAM_CAPTURE_MODE_RELAXED));
  OBSERVE(cuLaunchHostFunc(origin, do_nothing, nullptr));
  OBSERVE(cuStreamUpdateCaptureDependencies(origin, &root, nullptr, 1, 2));
  OBSERVE(cuStreamUpdateCaptureDependencies(origin, &root, nullptr, 1, CU_STREAM_ADD_CAPTURE_DEPENDENCIES));
  OBSERVE(cuLaunchHostFunc(origin, do_nothing, nullptr));
  OBSERVE(cuStreamEndCapture(origin, nullptr));
  OBSERVE(status_of(origin));
}

COMPAT_CASE("capture/what each call does to a capture") {
  CUcontext context = start();
  CUstream stream = new_stream();
  CUstream idle = new_stream(CU_STREAM_NON_BLOCKING);
  CUevent event = new_event();
  CUevent outside = new_event();
  CUfunction add = function("add");
  CUdeviceptr word = zeroed();
  CUdeviceptr block = zeroed();
  CUdeviceptr managed = 0;
  CUgraphExec exec = instantiate(new_graph());
  CUmodule module = nullptr;
  CUarray array = nullptr;
  CUmemoryPool pool = nullptr;
  const CUDA_ARRAY_DESCRIPTOR shape{4, 4, CU_AD_FORMAT_FLOAT, 1};
  void* host = pinned(4);
  unsigned plain = 0;
  unsigned long long id = 0;
  int priority = 0;
  size_t size = 0;
  PREPARE(cuMemAllocManaged(&managed, 4, CU_MEM_ATTACH_GLOBAL));
  PREPARE(cuDeviceGetDefaultMemPool(&pool, 0));
  PREPARE(cuEventRecord(outside, idle));
  OBSERVE_CAPTURED(cuMemcpyHtoDAsync(word, &plain, 4, stream));
  OBSERVE_CAPTURED(cuMemcpyDtoHAsync(&plain, word, 4, stream));
  OBSERVE_CAPTURED(cuMemcpyAsync(address(host), address(&plain), 4, stream));
  OBSERVE_CAPTURED(cuMemcpyHtoDAsync(word, &plain, 0, stream));
  OBSERVE_CAPTURED(cuMemcpyHtoDAsync(word, &plain, 8, stream));
  OBSERVE_CAPTURED(cuMemsetD8Async(word, 0, 0, stream));
  OBSERVE_CAPTURED(cuMemsetD8Async(word, 0, 8, stream));
  OBSERVE_CAPTURED(cuLaunchKernel(add, 0, 1, 1, 1, 1, 1, 0, stream, nullptr, nullptr));
  OBSERVE_CAPTURED(cuStreamWriteValue32(stream, word, 1, 0));
  OBSERVE_CAPTURED(cuEventRecordWithFlags(event, stream, CU_EVENT_RECORD_EXTERNAL));
  OBSERVE_CAPTURED(cuStreamWaitEvent(stream, outside, CU_EVENT_WAIT_EXTERNAL));
  OBSERVE_CAPTURED(cuStreamWaitEvent(stream, outside, 0));
  OBSERVE_CAPTURED(cuStreamWaitEvent(stream, new_event(), 0));
  OBSERVE_CAPTURED((cuEventRecord(event, stream), cuEventQuery(event)));
  OBSERVE_CAPTURED((cuEventRecord(event, stream), cuEventSynchronize(event)));
  OBSERVE_CAPTURED((cuEventRecord(event, stream), cuStreamWaitEvent(nullptr, event, 0)));
  OBSERVE_CAPTURED(cuStreamWaitEvent(stream, event, 0));
  OBSERVE_CAPTURED(cuStreamQuery(stream));
  OBSERVE_CAPTURED(cuStreamSynchronize(stream));
  OBSERVE_CAPTURED(cuStreamQuery(idle));
  OBSERVE_CAPTURED(cuStreamSynchronize(idle));
  OBSERVE_CAPTURED(cuStreamSynchronize(nullptr));
  OBSERVE_CAPTURED(cuEventQuery(outside));
  OBSERVE_CAPTURED(cuEventSynchronize(outside));
  OBSERVE_CAPTURED(cuCtxSynchronize());
  OBSERVE_CAPTURED(cuCtxRecordEvent(context, event));
  OBSERVE_CAPTURED(cuStreamGetFlags(stream, &plain));
  OBSERVE_CAPTURED(cuStreamGetPriority(stream, &priority));
  OBSERVE_CAPTURED(cuStreamGetDevice(stream, &priority));
  OBSERVE_CAPTURED(cuStreamGetId(stream, &id));
  OBSERVE_CAPTURED(cuStreamGetFlags(nullptr, &plain));
  OBSERVE_CAPTURED(cuStreamAddCallback(stream, [](CUstream, CUresult, void*) {}, nullptr, 0));
  OBSERVE_CAPTURED(cuStreamAttachMemAsync(stream, managed, 0, CU_MEM_ATTACH_GLOBAL));
  OBSERVE_CAPTURED(cuMemPrefetchAsync(managed, 4, {CU_MEM_LOCATION_TYPE_DEVICE, 0}, 0, stream));
  OBSERVE_CAPTURED(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  OBSERVE_CAPTURED(cuGraphLaunch(exec, stream));
  OBSERVE_CAPTURED(cuGraphUpload(exec, stream));
  OBSERVE_CAPTURED(cuGraphInstantiate(&exec, new_graph(), 0));
  OBSERVE_CAPTURED(launch(add, word, 1));
  OBSERVE_CAPTURED(launch(add, word, 1, idle));
  OBSERVE_CAPTURED(cuMemcpyHtoD(word, &plain, 4));
  OBSERVE_CAPTURED(cuMemsetD8(word, 0, 4));
  OBSERVE_CAPTURED(cuMemFreeAsync(block, stream));
  OBSERVE_CAPTURED(cuMemFree(block));
  OBSERVE_CAPTURED(cuMemFree(0));
  OBSERVE_CAPTURED(cuMemFreeHost(host));
  OBSERVE_CAPTURED(cuMemAlloc(&block, 4));
  OBSERVE_CAPTURED(cuMemAllocHost(&host, 4));
  OBSERVE_CAPTURED(cuMemAllocManaged(&block, 4, CU_MEM_ATTACH_GLOBAL));
  OBSERVE_CAPTURED(cuMemHostRegister(&plain, 4, 0));
  OBSERVE_CAPTURED(cuArrayCreate(&array, &shape));
  OBSERVE_CAPTURED(cuMemGetInfo(&size, &size));
  OBSERVE_CAPTURED(cuMemPoolTrimTo(pool, 0));
  OBSERVE_CAPTURED(cuMemAllocAsync(&block, 4, idle));
  OBSERVE_CAPTURED((cuMemAllocAsync(&block, 4, stream), cuMemFreeAsync(block, stream)));
  OBSERVE_CAPTURED(cuModuleLoadData(&module, ptx));
  OBSERVE_CAPTURED(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 2048));
}

COMPAT_CASE("capture/what a launch with bad arguments does to a capture") {
  start();
  CUstream stream = new_stream();
  CUfunction add = function("add");
  CUdeviceptr words[2] = {zeroed(), 1};
  void* pointers[] = {&words[0], &words[1]};
  const auto launch_with = [&](void** arguments, std::optional<size_t> buffer_bytes) {
    size_t size = buffer_bytes.value_or(0);
    void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, words, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     CU_LAUNCH_PARAM_END};
    return cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, stream, arguments, buffer_bytes ? extra : nullptr);
  };
  OBSERVE_CAPTURED(launch_with(nullptr, 12));
  OBSERVE_CAPTURED(launch_with(nullptr, std::nullopt));
  OBSERVE_CAPTURED(launch_with(pointers, 12));
  OBSERVE_CAPTURED(launch_with(nullptr, 0));
  OBSERVE_CAPTURED(launch_with(nullptr, 16));
}

COMPAT_CASE("capture/modes decide which threads may make unsafe calls") {
  CUcontext context = start();
  CUstream stream = new_stream(CU_STREAM_NON_BLOCKING);
  const CUstreamCaptureMode modes[] = {CU_STREAM_CAPTURE_MODE_GLOBAL, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL,
                                       CU_STREAM_CAPTURE_MODE_RELAXED};
  const auto elsewhere = [&](auto call) {
    CUresult result{};
    on_another_thread([&] {
      PREPARE(cuCtxSetCurrent(context));
      result = call();
    });
    return result;
  };
  for (const auto mode : modes) {
    for (const auto thread_mode : modes) {
      const auto allocate = [&] {
        CUdeviceptr block = 0;
        CUstreamCaptureMode exchanged = thread_mode;
        PREPARE(cuThreadExchangeStreamCaptureMode(&exchanged));
        const CUresult result = cuMemAlloc(&block, 4);
        PREPARE(cuThreadExchangeStreamCaptureMode(&exchanged));
        return result;
      };
      const std::string label = compat::words("capture", mode, "thread", thread_mode);
      compat::observe(label + " here", captured(stream, mode, allocate));
      compat::observe(label + " elsewhere", captured(stream, mode, [&] { return elsewhere(allocate); }));
    }
    OBSERVE(captured(stream, mode, cuCtxSynchronize));
    OBSERVE(captured(stream, mode, [] { return cuStreamSynchronize(nullptr); }));
    CUgraph graph = nullptr;
    OBSERVE(captured(stream, mode,
                     [&] { return elsewhere([&] { return cuStreamEndCapture(stream, &graph); }); }));
  }
}

COMPAT_CASE("capture/captures that end badly") {
  start();
  constexpr auto relaxed = CU_STREAM_CAPTURE_MODE_RELAXED;
  CUstream origin = new_stream();
  CUstream side = new_stream();
  CUevent event = new_event();
  const CUdeviceptr word = zeroed();
  CUgraph graph = new_graph();
  const auto fork = [&] {
    PREPARE(cuStreamBeginCapture(origin, relaxed));
    PREPARE(cuEventRecord(event, origin));
    PREPARE(cuStreamWaitEvent(side, event, 0));
  };
  OBSERVE(cuStreamEndCapture(origin, &graph));
  OBSERVE(graph == nullptr);
  OBSERVE(cuStreamBeginCapture(nullptr, relaxed));
  OBSERVE(cuStreamBeginCapture(origin, static_cast<CUstreamCaptureMode>(3)));
  OBSERVE(cuStreamIsCapturing(origin, nullptr));
  OBSERVE(captured(CU_STREAM_PER_THREAD, relaxed,
                   [&] { return cuMemsetD8Async(word, 0, 4, CU_STREAM_PER_THREAD); }));
  fork();
  OBSERVE(cuStreamEndCapture(origin, &graph));
  fork();
  OBSERVE(cuMemsetD8Async(word, 0, 4, side));
  OBSERVE(cuStreamEndCapture(origin, &graph));
  OBSERVE(compat::words(graph == nullptr, status_of(origin), status_of(side)));
  fork();
  OBSERVE(cuStreamEndCapture(side, &graph));
  OBSERVE(compat::words(status_of(origin), status_of(side)));
  OBSERVE(cuMemsetD8Async(word, 0, 4, origin));
  OBSERVE(cuEventRecord(event, origin));
  OBSERVE(cuStreamSynchronize(origin));
  OBSERVE(cuStreamBeginCapture(origin, relaxed));
  OBSERVE(cuStreamEndCapture(origin, &graph));

  PREPARE(cuStreamBeginCapture(origin, relaxed));
  PREPARE(cuStreamBeginCapture(side, relaxed));
  PREPARE(cuEventRecord(event, origin));
  OBSERVE(cuStreamWaitEvent(side, event, 0));
  OBSERVE(cuStreamEndCapture(origin, &graph));
  OBSERVE(cuStreamEndCapture(side, &graph));
  fork();
  OBSERVE(cuStreamDestroy(origin));
  OBSERVE(status_of(side));
}

COMPAT_CASE("capture/nodes that are taken out of a stream's dependencies need not be joined") {
  start();
  CUstream origin = new_stream();
  CUstream side = new_stream();
  CUstream third = new_stream();
  CUevent event = new_event();
  const CUdeviceptr word = zeroed();
  std::vector<CUgraphNode> nodes;  // Those of the capture in progress.
  const auto work = [&](CUstream stream) {
    CUstreamCaptureStatus status{};
    const CUgraphNode* frontier = nullptr;
    size_t count = 0;
    PREPARE(cuMemsetD32Async(word, 1, 1, stream));
    PREPARE(cuStreamGetCaptureInfo(stream, &status, nullptr, nullptr, &frontier, nullptr, &count));
    nodes.push_back(frontier[0]);
  };
  const auto follow = [&](CUstream follower, CUstream leader) {
    PREPARE(cuEventRecord(event, leader));
    PREPARE(cuStreamWaitEvent(follower, event, 0));
  };
  const auto update = [&](CUstream stream, unsigned flags, std::initializer_list<size_t> indices) {
    std::vector<CUgraphNode> chosen;
    for (const size_t index : indices) chosen.push_back(nodes.at(index));
    PREPARE(cuStreamUpdateCaptureDependencies(stream, chosen.data(), nullptr, chosen.size(), flags));
  };
  const auto set = [&](CUstream stream, std::initializer_list<size_t> indices) {
    update(stream, CU_STREAM_SET_CAPTURE_DEPENDENCIES, indices);
  };
  const auto add = [&](CUstream stream, std::initializer_list<size_t> indices) {
    update(stream, CU_STREAM_ADD_CAPTURE_DEPENDENCIES, indices);
  };
  const auto graph = [&] {
    CUstreamCaptureStatus status{};
    CUgraph building = nullptr;
    PREPARE(cuStreamGetCaptureInfo(origin, &status, nullptr, &building, nullptr, nullptr, nullptr));
    return building;
  };
  const auto by_hand = [&](std::initializer_list<size_t> indices) {
    std::vector<CUgraphNode> chosen;
    for (const size_t index : indices) chosen.push_back(nodes.at(index));
    PREPARE(cuGraphAddEmptyNode(&nodes.emplace_back(), graph(), chosen.data(), chosen.size()));
  };
  const auto link = [&](size_t from, size_t to) {
    PREPARE(cuGraphAddDependencies(graph(), &nodes.at(from), &nodes.at(to), nullptr, 1));
  };
#define OBSERVE_STEPS(...)                                                            \
  compat::observe(#__VA_ARGS__, captured(origin, CU_STREAM_CAPTURE_MODE_GLOBAL, [&] { \
                    nodes.clear();                                                    \
                    __VA_ARGS__;                                                      \
                    return CUDA_SUCCESS;                                              \
                  }))
  OBSERVE_STEPS(work(origin), set(origin, {}));
  OBSERVE_STEPS(work(origin), set(origin, {}), work(origin));
  OBSERVE_STEPS(work(origin), work(origin), set(origin, {0}), work(origin));
  OBSERVE_STEPS(work(origin), follow(side, origin), set(origin, {}));
  OBSERVE_STEPS(work(origin), follow(side, origin), set(origin, {}), work(origin));
  OBSERVE_STEPS(work(origin), work(origin), follow(side, origin), set(origin, {0}));
  OBSERVE_STEPS(work(origin), follow(side, origin), work(origin), set(origin, {}));
  OBSERVE_STEPS(work(origin), follow(side, origin), work(side), set(origin, {}));
  OBSERVE_STEPS(work(origin), follow(side, origin), work(side), set(side, {}));
  OBSERVE_STEPS(work(origin), follow(side, origin), work(side), set(side, {0}));
  OBSERVE_STEPS(work(origin), follow(side, origin), work(side), set(side, {1}));
  OBSERVE_STEPS(work(origin), follow(side, origin), work(side), set(side, {}), add(side, {1}));
  OBSERVE_STEPS(work(origin), follow(side, origin), work(side), set(side, {}), work(side));
  OBSERVE_STEPS(work(origin), follow(side, origin), work(side), set(side, {1}), work(side));
  OBSERVE_STEPS(work(origin), follow(side, origin), work(side), set(origin, {1}));
  OBSERVE_STEPS(work(origin), follow(side, origin), work(side), add(origin, {1}));
  OBSERVE_STEPS(work(origin), follow(side, origin), work(side), follow(origin, side), set(origin, {}));
  OBSERVE_STEPS(work(origin), follow(side, origin), work(side), follow(origin, side), set(origin, {0}),
                work(origin));
  OBSERVE_STEPS(work(origin), follow(side, origin), work(side), follow(origin, side), work(origin),
                set(origin, {}));
  OBSERVE_STEPS(work(origin), follow(side, origin), work(side), follow(third, side), set(third, {}));
  OBSERVE_STEPS(work(origin), follow(side, origin), work(side), follow(third, side), set(side, {}));
  OBSERVE_STEPS(work(origin), follow(side, origin), work(side), follow(third, side), work(third),
                set(third, {}));
  OBSERVE_STEPS(work(origin), work(origin), set(origin, {0}), follow(side, origin), set(side, {1}));
  OBSERVE_STEPS(work(origin), by_hand({}));
  OBSERVE_STEPS(work(origin), by_hand({0}));
  OBSERVE_STEPS(work(origin), by_hand({0}), set(origin, {1}));
  OBSERVE_STEPS(work(origin), follow(side, origin), by_hand({0}), set(side, {1}));
  OBSERVE_STEPS(work(origin), follow(side, origin), by_hand({0}), add(side, {1}));
  OBSERVE_STEPS(work(origin), follow(side, origin), work(side), by_hand({1}));
  OBSERVE_STEPS(work(origin), follow(side, origin), work(side), by_hand({1}), set(origin, {2}));
  OBSERVE_STEPS(work(origin), follow(side, origin), work(side), work(origin), link(1, 2));
#undef OBSERVE_STEPS
}
