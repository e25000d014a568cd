// Calls that return nothing, and change when work happens or how it runs.
#include <chrono>
#include <thread>

#include "compat_tests/cases/runtime/support/sample_graph.hpp"

using namespace compat;

namespace {

void let_other_work_run() { std::this_thread::sleep_for(std::chrono::milliseconds{100}); }

}  // namespace

COMPAT_CASE("order/waiting for an event outlasts the work before it") {
  for (const unsigned flags : {cudaEventDefault, cudaEventBlockingSync}) {
    cudaStream_t stream = a_stream();
    cudaEvent_t event = an_event(flags);
    StreamBlocker blocker{stream};
    PREPARE(cudaEventRecord(event, stream));
    const std::jthread opener{[&] {
      let_other_work_run();
      blocker.open();
    }};
    OBSERVE(cudaEventSynchronize(event));
    OBSERVE(cudaEventQuery(event));
  }
}

COMPAT_CASE("order/an executable graph waits for the event that it was given last") {
  cudaStream_t stream = a_stream();
  cudaStream_t dammed = a_stream();
  cudaEvent_t pending = an_event();
  cudaGraph_t graph = a_graph();
  cudaGraphNode_t wait = nullptr;
  int* values = device_ints();
  PREPARE(cudaGraphAddEventWaitNode(&wait, graph, nullptr, 0, a_finished_event()));
  PREPARE(cudaGraphAddMemsetNode(kept<cudaGraphNode_t>(), graph, &wait, 1, kept(setting(values, 9))));
  cudaGraphExec_t executable = instantiated(graph);
  OBSERVE(cudaGraphExecEventWaitNodeSetEvent(executable, wait, pending));

  StreamBlocker blocker{dammed};
  PREPARE(cudaEventRecord(pending, dammed));
  PREPARE(cudaGraphLaunch(executable, stream));
  let_other_work_run();
  OBSERVE(cudaStreamQuery(stream));
  blocker.open();
  OBSERVE(contents(values, 5));
}

COMPAT_CASE("order/an upload reserves a graph's memory, and runs nothing", NEEDS_GPU) {
  int* values = device_ints();
  cudaGraph_t graph = a_graph_adding(values, 10);
  PREPARE(cudaGraphAddMemAllocNode(kept<cudaGraphNode_t>(), graph, nullptr, 0, kept(allocating(4096))));
  cudaGraphExec_t executable = instantiated(graph);
  const auto reserves_memory = [] {
    size_t bytes = 0;
    PREPARE(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrReservedMemCurrent, &bytes));
    return bytes > 0;
  };
  OBSERVE(reserves_memory());
  OBSERVE(cudaGraphUpload(executable, a_stream()));
  OBSERVE(contents(values, 2));
  OBSERVE(reserves_memory());
}

COMPAT_CASE("order/a kernel that prefers the L1 cache fits fewer blocks of shared memory", NEEDS_GPU) {
  PREPARE(cudaFree(nullptr));
  const auto blocks_with = [](cudaFuncCache preference) {
    int blocks = 0;
    PREPARE(cudaFuncSetCacheConfig(kernels::use_shared, preference));
    PREPARE(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernels::use_shared, 32, 8192));
    return blocks;
  };
  OBSERVE(blocks_with(cudaFuncCachePreferL1) < blocks_with(cudaFuncCachePreferShared));
}
