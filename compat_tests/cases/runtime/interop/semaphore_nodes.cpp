// Graph nodes that signal Vulkan's semaphores, and wait for them.
#include "compat_tests/cases/runtime/interop/semaphores.hpp"
#include "compat_tests/cases/runtime/support/cuda13_names.hpp"
#include "compat_tests/cases/runtime/support/sample_graph.hpp"

using namespace compat;

namespace {

// A graph that waits for one timeline, and then signals another.
struct SemaphoreChain {
  [[nodiscard]] cudaExternalSemaphoreWaitNodeParams* waiting_for(std::uint64_t value) const {
    return kept(cudaExternalSemaphoreWaitNodeParams{kept(awaited), at_values<WaitParams>({value}), 1});
  }

  [[nodiscard]] cudaExternalSemaphoreSignalNodeParams* signalling(std::uint64_t value) const {
    return kept(cudaExternalSemaphoreSignalNodeParams{kept(signalled), at_values<SignalParams>({value}), 1});
  }

  // What a launch does when the input is just short of `value`, and then when it has reached it.
  [[nodiscard]] std::string run(cudaGraphExec_t executable, std::uint64_t value) const {
    PREPARE(cudaGraphLaunch(executable, stream));
    input.signal(value - 1);
    const bool held_up = is_held_up(stream);
    const std::uint64_t early = output.value();
    input.signal(value);
    const bool finished = finishes(stream);
    return words("held up", held_up, "at", early, "finished", finished, "at", output.value());
  }

  [[nodiscard]] std::string as_read_back() const {
    cudaExternalSemaphoreWaitNodeParams waits{};
    cudaExternalSemaphoreSignalNodeParams signals{};
    PREPARE(cudaGraphExternalSemaphoresWaitNodeGetParams(wait, &waits));
    PREPARE(cudaGraphExternalSemaphoresSignalNodeGetParams(signal, &signals));
    return words(described(waits, awaited), "then", described(signals, signalled));
  }

  static std::string described(const auto& node, cudaExternalSemaphore_t semaphore) {
    if (node.numExtSems != 1) return words(node.numExtSems, "semaphores");
    return words(*node.extSemArray == semaphore, node.paramsArray->params.fence.value);
  }

  void add_nodes() {
    OBSERVE(cudaGraphAddExternalSemaphoresWaitNode(&wait, graph, nullptr, 0, waiting_for(10)));
    OBSERVE(cudaGraphAddExternalSemaphoresSignalNode(&signal, graph, &wait, 1, signalling(11)));
  }

  TimelineSemaphore input, output;
  cudaExternalSemaphore_t awaited = input.imported();
  cudaExternalSemaphore_t signalled = output.imported();
  cudaStream_t stream = a_stream();
  cudaGraph_t graph = a_graph();
  cudaGraphNode_t wait{}, signal{};
};

cudaGraphNodeParams* as_any_node(const cudaExternalSemaphoreWaitNodeParams* params) {
  cudaGraphNodeParams* node = node_of_type(cudaGraphNodeTypeExtSemaphoreWait);
  node->extSemWait = {params->extSemArray, params->paramsArray, params->numExtSems};
  return node;
}

cudaGraphNodeParams* as_any_node(const cudaExternalSemaphoreSignalNodeParams* params) {
  cudaGraphNodeParams* node = node_of_type(cudaGraphNodeTypeExtSemaphoreSignal);
  node->extSemSignal = {params->extSemArray, params->paramsArray, params->numExtSems};
  return node;
}

}  // namespace

COMPAT_CASE("semaphore/nodes wait and signal, give back their parameters, and take new ones", NEEDS_GPU) {
  SemaphoreChain it;
  it.add_nodes();
  OBSERVE(it.as_read_back());
  OBSERVE(it.run(instantiated(it.graph), 10));

  OBSERVE(cudaGraphExternalSemaphoresWaitNodeSetParams(it.wait, it.waiting_for(20)));
  OBSERVE(cudaGraphExternalSemaphoresSignalNodeSetParams(it.signal, it.signalling(21)));
  OBSERVE(it.as_read_back());
  cudaGraphExec_t executable = instantiated(it.graph);
  OBSERVE(it.run(executable, 20));

  OBSERVE(cudaGraphExecExternalSemaphoresWaitNodeSetParams(executable, it.wait, it.waiting_for(30)));
  OBSERVE(cudaGraphExecExternalSemaphoresSignalNodeSetParams(executable, it.signal, it.signalling(31)));
  OBSERVE(it.as_read_back());
  OBSERVE(it.run(executable, 30));
}

COMPAT_CASE("semaphore/the calls for any type of node add and change theirs", NEEDS_GPU) {
  SemaphoreChain it;
  OBSERVE(cudaGraphAddNode(&it.wait, it.graph, nullptr, nullptr, 0, as_any_node(it.waiting_for(10))));
  OBSERVE(cudaGraphAddNode(&it.signal, it.graph, &it.wait, nullptr, 1, as_any_node(it.signalling(11))));
  OBSERVE(it.as_read_back());
  OBSERVE(cudaGraphNodeSetParams(it.wait, as_any_node(it.waiting_for(20))));
  OBSERVE(cudaGraphNodeSetParams(it.signal, as_any_node(it.signalling(21))));
  cudaGraphExec_t executable = instantiated(it.graph);
  OBSERVE(it.run(executable, 20));
  OBSERVE(cudaGraphExecNodeSetParams(executable, it.wait, as_any_node(it.waiting_for(30))));
  OBSERVE(cudaGraphExecNodeSetParams(executable, it.signal, as_any_node(it.signalling(31))));
  OBSERVE(it.run(executable, 30));
}

COMPAT_CASE("semaphore/a captured wait and signal become nodes", NEEDS_GPU) {
  SemaphoreChain it;
  PREPARE(cudaStreamBeginCapture(it.stream, cudaStreamCaptureModeGlobal));
  OBSERVE(cudaWaitExternalSemaphoresAsync(&it.awaited, at_values<WaitParams>({10}), 1, it.stream));
  OBSERVE(cudaSignalExternalSemaphoresAsync(&it.signalled, at_values<SignalParams>({11}), 1, it.stream));
  PREPARE(cudaStreamEndCapture(it.stream, &it.graph));
  PREPARE(cudaGraphGetEdges(it.graph, &it.wait, &it.signal, nullptr, kept<size_t>(1)));
  OBSERVE(it.as_read_back());
  OBSERVE(it.run(instantiated(it.graph), 10));
}

COMPAT_CASE("semaphore/a node refuses the other type's calls, and an executable one another count",
            NEEDS_GPU) {
  SemaphoreChain it;
  it.add_nodes();
  cudaGraphExec_t executable = instantiated(it.graph);
  OBSERVE(cudaGraphExternalSemaphoresWaitNodeGetParams(it.signal, it.waiting_for(0)));
  OBSERVE(cudaGraphExternalSemaphoresSignalNodeGetParams(it.wait, it.signalling(0)));
  OBSERVE(cudaGraphExternalSemaphoresWaitNodeSetParams(it.signal, it.waiting_for(20)));
  OBSERVE(cudaGraphExternalSemaphoresSignalNodeSetParams(it.wait, it.signalling(21)));
  OBSERVE(cudaGraphExecExternalSemaphoresWaitNodeSetParams(executable, it.signal, it.waiting_for(20)));
  OBSERVE(cudaGraphExecExternalSemaphoresSignalNodeSetParams(executable, it.wait, it.signalling(21)));

  std::array both{it.awaited, it.signalled};
  const cudaExternalSemaphoreWaitNodeParams two_waits{both.data(), at_values<WaitParams>({1, 2}), 2};
  const cudaExternalSemaphoreSignalNodeParams two_signals{both.data(), at_values<SignalParams>({1, 2}), 2};
  OBSERVE(cudaGraphExecExternalSemaphoresWaitNodeSetParams(executable, it.wait, &two_waits));
  OBSERVE(cudaGraphExecExternalSemaphoresSignalNodeSetParams(executable, it.signal, &two_signals));
  OBSERVE(it.run(executable, 10));
  OBSERVE(cudaGraphExternalSemaphoresWaitNodeSetParams(it.wait, &two_waits));
  OBSERVE(cudaGraphExternalSemaphoresSignalNodeSetParams(it.signal, &two_signals));
  OBSERVE(it.as_read_back());
}
