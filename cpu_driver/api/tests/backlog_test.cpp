// Work that piles up in one stream: it holds up no other, and it keeps the meaning that it had when it was
// queued.
#include <vector>

#include "cpu_driver/api/tests/fresh_process.hpp"

using namespace fresh;

namespace {

// Holds a stream up with a kernel, which a launch in another stream ends.
class Spinner {
 public:
  explicit Spinner(CUstream stream) { MUST(launch(kernel(spin_until_set), flag_, stream)); }
  void release() const { MUST(launch(kernel(increment), flag_, new_stream())); }

 private:
  CUdeviceptr flag_ = zeroed_word();
};

CUgraph captured(CUstream stream, const std::function<void()>& work) {
  CUgraph graph = nullptr;
  MUST(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  work();
  MUST(cuStreamEndCapture(stream, &graph));
  return graph;
}

CUgraphExec instantiated(CUgraph graph) {
  CUgraphExec executable = nullptr;
  MUST(cuGraphInstantiate(&executable, graph, 0));
  return executable;
}

// Adds one to a word at the end of `nodes` nodes.
CUgraphExec long_chain(int nodes, CUdeviceptr word) {
  CUstream stream = new_stream();
  CUgraph graph = nullptr;
  CUgraphNode last = nullptr;
  MUST(cuGraphCreate(&graph, 0));
  for (int i = 1; i < nodes; ++i)
    MUST(cuGraphAddEmptyNode(&last, graph, std::vector{last}.data(), last ? 1 : 0));
  MUST(cuStreamBeginCaptureToGraph(stream, graph, &last, nullptr, 1, CU_STREAM_CAPTURE_MODE_GLOBAL));
  MUST(launch(kernel(increment), word, stream));
  MUST(cuStreamEndCapture(stream, nullptr));
  return instantiated(graph);
}

}  // namespace

TEST_CASE("queued graphs hold up no launch, in their stream or another, however many nodes they have") {
  for (const auto& [nodes, launches] : {std::pair{70'000, 2}, std::pair{100, 1000}}) {
    const std::string output = output_of({}, [&] {
      start();
      const CUdeviceptr word = zeroed_word();
      CUgraphExec executable = long_chain(nodes, word);
      CUstream stream = new_stream();
      const Spinner spinner{stream};
      for (int i = 0; i < launches; ++i) MUST(cuGraphLaunch(executable, stream));
      spinner.release();
      show_word(word);
    });
    CHECK(output == std::to_string(launches));
  }
}

TEST_CASE("a full stream holds up no launch in another, and no capture of its own") {
  const std::string output = output_of({}, [] {
    start();
    const CUdeviceptr word = zeroed_word();
    CUstream stream = new_stream();
    CUevent event = nullptr;
    MUST(cuEventCreate(&event, 0));
    const Spinner spinner{stream};
    for (int i = 0; i < 70'000; ++i) MUST(cuEventRecord(event, stream));
    CUgraph graph = captured(stream, [&] { MUST(launch(kernel(increment), word, stream)); });
    spinner.release();
    MUST(cuGraphLaunch(instantiated(graph), stream));
    show_word(word);
  });
  CHECK(output == "1");
}

TEST_CASE("a queued launch of a graph is spared later changes, and the graph's end") {
  const std::string output = output_of({}, [] {
    start();
    CUfunction add_one = kernel(increment);
    CUdeviceptr words[] = {zeroed_word(), zeroed_word(), zeroed_word()};
    CUstream stream = new_stream();
    const auto adding_to = [&](CUdeviceptr word) {
      return captured(stream, [&] { MUST(launch(add_one, word, stream)); });
    };
    CUgraph graph = adding_to(words[0]);
    CUgraphExec executable = instantiated(graph);
    CUgraphNode node = nullptr;
    size_t count = 1;
    MUST(cuGraphGetNodes(graph, &node, &count));
    const auto launch_times = [&](int times) {
      for (int i = 0; i < times; ++i) MUST(cuGraphLaunch(executable, stream));
    };
    void* argument = &words[1];
    const CUDA_KERNEL_NODE_PARAMS changed{add_one, 1, 1, 1, 1, 1, 1, 0, &argument};
    CUgraphExecUpdateResultInfo outcome{};

    const Spinner spinner{stream};
    launch_times(1);
    MUST(cuGraphExecKernelNodeSetParams(executable, node, &changed));
    launch_times(2);
    MUST(cuGraphExecUpdate(executable, adding_to(words[2]), &outcome));
    launch_times(3);
    MUST(cuGraphNodeSetEnabled(executable, node, 0));
    launch_times(4);
    MUST(cuGraphExecDestroy(executable));
    spinner.release();
    for (const CUdeviceptr word : words) show_word(word);
  });
  CHECK(output == "123");
}

TEST_CASE("a queued graph's event nodes use the records that stood at its launch") {
  const std::string output = output_of({}, [] {
    start();
    CUstream streams[] = {new_stream(), new_stream()};
    CUevent awaited = nullptr;
    CUevent recorded = nullptr;
    for (CUevent* event : {&awaited, &recorded}) MUST(cuEventCreate(event, 0));
    CUgraphExec executable = instantiated(captured(streams[0], [&] {
      MUST(cuStreamWaitEvent(streams[0], awaited, CU_EVENT_WAIT_EXTERNAL));
      MUST(cuEventRecordWithFlags(recorded, streams[0], CU_EVENT_RECORD_EXTERNAL));
    }));
    const Spinner spinners[] = {Spinner{streams[0]}, Spinner{streams[1]}};
    MUST(cuGraphLaunch(executable, streams[0]));
    MUST(cuEventRecord(awaited, streams[1]));
    show(cuEventQuery(recorded));
    spinners[0].release();
    show(cuEventSynchronize(recorded));
  });
  CHECK(output == "CUDA_ERROR_NOT_READY CUDA_SUCCESS ");
}
