// What the functions that only CUDA 12 has, or has in another form, do.
#include <cstring>

#include "compat_tests/cases/runtime/support/sample_graph.hpp"

#include "compat_tests/cases/runtime/cuda12/hidden_forms.hpp"

using namespace compat;

COMPAT_CASE("older-form/the oldest cudaGetDeviceProperties fills the start of today's structure") {
  using Bytes = std::array<unsigned char, sizeof(cudaDeviceProp)>;
  const auto filled = [](auto get) {
    alignas(cudaDeviceProp) Bytes bytes;
    bytes.fill(0x55);
    OBSERVE(get(reinterpret_cast<cudaDeviceProp*>(bytes.data()), 0));
    const auto last = std::find_if(bytes.rbegin(), bytes.rend(), [](auto byte) { return byte != 0x55; });
    observe("bytes written", bytes.rend() - last);
    return bytes;
  };
  const Bytes older = filled(cudaGetDeviceProperties);
  const Bytes newer = filled(cudaGetDeviceProperties_v2);
  constexpr size_t from = offsetof(cudaDeviceProp, totalGlobalMem);
  constexpr size_t to = offsetof(cudaDeviceProp, hostRegisterSupported);
  OBSERVE(std::equal(&older[from], &older[to], &newer[from]));
  OBSERVE(
      std::strcmp(reinterpret_cast<const char*>(older.data()), reinterpret_cast<const char*>(newer.data())));
  OBSERVE(primary_is_active());
}

COMPAT_CASE("older-form/the cudaThread functions are the cudaDevice ones") {
  size_t limit = 0;
  cudaFuncCache cache{};
  OBSERVE(cudaThreadExit());
  OBSERVE(primary_is_active());
  OBSERVE(cudaThreadSetLimit(cudaLimitStackSize, 2048));
  OBSERVE(cudaDeviceGetLimit(&limit, cudaLimitStackSize));
  OBSERVE(limit);
  OBSERVE(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
  OBSERVE(cudaThreadGetLimit(&limit, cudaLimitStackSize));
  OBSERVE(limit);
  OBSERVE(cudaThreadSetCacheConfig(cudaFuncCachePreferL1));
  OBSERVE(cudaThreadGetCacheConfig(&cache));
  OBSERVE(cache);
  int* values = pinned_ints();
  kernels::launch_add(values, 1, 5, a_stream());
  OBSERVE(cudaThreadSynchronize());
  OBSERVE(values[0]);

  on_new_thread([] { OBSERVE(cudaThreadExit()); });
  OBSERVE(primary_is_active());
  OBSERVE(cudaThreadExit());
  OBSERVE(primary_is_active());
  OBSERVE(current_context() == nullptr);
  OBSERVE(cudaThreadGetLimit(&limit, cudaLimitStackSize));
  OBSERVE(limit == 4096);
  CUcontext own = a_context();
  OBSERVE(cudaThreadExit());
  OBSERVE(current_context() == own);
  OBSERVE(primary_is_active());
}

COMPAT_CASE("older-form/doubles stay as they are, and both forms of elapsed time agree") {
  double number = 0.1;
  OBSERVE(cudaSetDoubleForDevice(&number));
  OBSERVE(cudaSetDoubleForHost(&number));
  OBSERVE(number == 0.1);
  OBSERVE(primary_is_active());

  cudaEvent_t start = a_finished_event();
  cudaEvent_t end = a_finished_event();
  std::array<float, 2> ms{-1, -2};
  OBSERVE(cudaEventElapsedTime(&ms[0], start, end));
  OBSERVE(cudaEventElapsedTime_v2(&ms[1], start, end));
  OBSERVE(ms[0] == ms[1]);
}

COMPAT_CASE("older-form/managed memory is placed by device number") {
  constexpr size_t bytes = 1 << 18;
  int* values = managed_ints(bytes / sizeof(int));
  const auto attribute = [&](cudaMemRangeAttribute which) {
    int value = -5;
    PREPARE(cudaMemRangeGetAttribute(&value, sizeof value, which, values, bytes));
    return value;
  };
  for (const int device : {0, cudaCpuDeviceId, cudaInvalidDeviceId, 99}) {
    const cudaError_t advised = cudaMemAdvise(values, bytes, cudaMemAdviseSetPreferredLocation, device);
    observe(words("prefer", device), words(advised, attribute(cudaMemRangeAttributePreferredLocation)));
    const cudaError_t moved = cudaMemPrefetchAsync(values, bytes, device, nullptr);
    observe(words("prefetch to", device), words(moved, attribute(cudaMemRangeAttributeLastPrefetchLocation)));
  }
  OBSERVE(cudaMemAdvise(values, bytes, cudaMemAdviseSetReadMostly, 99));
  OBSERVE(attribute(cudaMemRangeAttributeReadMostly));
  OBSERVE(contents(values, 3));
}

COMPAT_CASE("older-form/a batch makes each of its copies, and has a place to say which failed") {
  int* to = device_ints();
  int* from = device_ints(usual_count, 100);
  cudaStream_t stream = a_stream();
  std::array<void*, 2> destinations{to, to + 2};
  std::array<void*, 2> sources{from + 20, pinned_ints(2, 500)};
  std::array<size_t, 2> sizes{4, 8};
  cudaMemcpyAttributes attributes{cudaMemcpySrcAccessOrderStream};
  size_t failed = 7;
  OBSERVE(cudaMemcpyBatchAsync(destinations.data(), sources.data(), sizes.data(), 2, &attributes,
                               kept<size_t>(), 1, &failed, stream));
  OBSERVE(std::exchange(failed, 7));
  OBSERVE(contents(to, 5));
  OBSERVE(cudaMemcpy3DBatchAsync(1, kept(batched_copy(to, from, 8)), &failed, 0, stream));
  OBSERVE(std::exchange(failed, 7));
  OBSERVE(contents(to, 5));
  OBSERVE(cudaMemcpyBatchAsync(destinations.data(), sources.data(), sizes.data(), 2, &attributes,
                               kept<size_t>(), 1, &failed, nullptr));
  OBSERVE(failed);
}

COMPAT_CASE("older-form/graphs are built and read without edge data, until an edge has some") {
  const SampleGraph it;
  std::array<cudaGraphNode_t, 16> from{};
  std::array<cudaGraphNode_t, 16> to{};
  size_t count = 0;
  cudaGraphNodeParams* kernel = node_of_type(cudaGraphNodeTypeKernel);
  kernel->kernel = {kernels::add, 1, 2, 0, adding(it.values, 0, 100).kernelParams};
  cudaGraphNode_t added = nullptr;
  OBSERVE(cudaGraphAddNode(&added, it.graph, &it.empty, 1, kernel));
  OBSERVE(cudaGraphAddDependencies(it.graph, &it.set, &added, 1));
  OBSERVE(cudaGraphNodeGetDependencies(added, nullptr, &count));
  OBSERVE(count);
  OBSERVE(cudaGraphRemoveDependencies(it.graph, &it.set, &added, 1));
  OBSERVE(cudaGraphNodeGetDependentNodes(it.empty, to.data(), &count));
  OBSERVE(count == 1 && to[0] == added);
  OBSERVE(cudaGraphGetEdges(it.graph, from.data(), to.data(), &(count = 16)));
  OBSERVE(count);
  OBSERVE(cudaGraphLaunch(instantiated(it.graph), nullptr));
  OBSERVE(contents(it.values, 5));

  const cudaGraphEdgeData early{cudaGraphKernelNodePortProgrammatic, 0, cudaGraphDependencyTypeProgrammatic};
  PREPARE(cudaGraphAddDependencies_v2(it.graph, &it.kernel, &added, &early, 1));
  OBSERVE(cudaGraphGetEdges(it.graph, from.data(), to.data(), &(count = 16)));
  OBSERVE(cudaGraphNodeGetDependencies(added, from.data(), &(count = 16)));
  OBSERVE(cudaGraphNodeGetDependentNodes(it.kernel, to.data(), &(count = 16)));
  OBSERVE(cudaGraphRemoveDependencies(it.graph, &it.kernel, &added, 1));
}

COMPAT_CASE("older-form/a capture is read and steered without edge data") {
  cudaStream_t stream = a_stream();
  cudaStreamCaptureStatus status{};
  std::array<unsigned long long, 2> ids{1, 2};
  cudaGraph_t graph = nullptr;
  const cudaGraphNode_t* tips = nullptr;
  size_t count = 9;
  PREPARE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  kernels::launch_nothing(1, 1, 0, stream);
  OBSERVE(cudaStreamGetCaptureInfo(stream, &status, &ids[0]));
  OBSERVE(status);
  OBSERVE(cudaStreamGetCaptureInfo_v2(stream, &status, &ids[1], &graph, &tips, &count));
  OBSERVE(words(ids[0] == ids[1], count));
  cudaGraphNode_t extra = nullptr;
  PREPARE(cudaGraphAddEmptyNode(&extra, graph, nullptr, 0));
  OBSERVE(cudaStreamUpdateCaptureDependencies(stream, &extra, 1, cudaStreamAddCaptureDependencies));
  OBSERVE(cudaStreamGetCaptureInfo_v2(stream, &status, nullptr, nullptr, &tips, &count));
  OBSERVE(count);
  OBSERVE(cudaStreamEndCapture(stream, &graph));
}

COMPAT_CASE("older-form/a launch on many devices needs a real stream on each", NEEDS_GPU) {
  int* sums = device_ints(2, -1);
  void* arguments[] = {&sums};
  const cudaLaunchParams good{kernels::sum_grid, 2, 32, arguments, 0, a_stream()};
  const auto launch_with = [&](const auto& change) {
    std::array all{good, good};
    change(all[0]);
    return cudaLaunchCooperativeKernelMultiDevice(all.data(), 1, cudaCooperativeLaunchMultiDeviceNoPostSync);
  };
  OBSERVE(launch_with([](auto&) {}));
  OBSERVE(contents(sums, 2));
  OBSERVE(launch_with([](auto& it) { it.stream = nullptr; }));
  OBSERVE(launch_with([](auto& it) { it.stream = cudaStreamPerThread; }));
  OBSERVE(launch_with([](auto& it) { it.func = nullptr; }));
  OBSERVE(launch_with([](auto& it) { it.blockDim = 1025; }));
  OBSERVE(launch_with([](auto& it) { it.gridDim = 1 << 20; }));
  OBSERVE(cudaLaunchCooperativeKernelMultiDevice(std::array{good, good}.data(), 2, 0));
  a_context();
  OBSERVE(launch_with([](auto&) {}));
  OBSERVE(cudaStreamSynchronize(good.stream));
}
