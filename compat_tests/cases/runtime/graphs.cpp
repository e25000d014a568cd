// Graphs: their structure, their nodes' parameters, and what they do when launched.
#include <cstring>
#include <fstream>
#include <regex>
#include <thread>

#include "compat_tests/cases/runtime/support/cuda13_names.hpp"
#include "compat_tests/cases/runtime/support/sample_graph.hpp"

using namespace compat;

namespace {

std::string ran(cudaGraphExec_t executable, const int* values) {
  const cudaError_t result = cudaGraphLaunch(executable, nullptr);
  return words(result, contents(values, 5));
}

std::string copy_in(cudaGraphNode_t node) {
  cudaMemcpy3DParms it{};
  const cudaError_t result = cudaGraphMemcpyNodeGetParams(node, &it);
  const auto end = [](cudaArray_t array, cudaPos start, cudaPitchedPtr memory) {
    return words(array != nullptr ? "array" : "memory", "at", start, "pitch", memory.pitch, memory.xsize,
                 memory.ysize);
  };
  return words(result, "from", end(it.srcArray, it.srcPos, it.srcPtr), "to",
               end(it.dstArray, it.dstPos, it.dstPtr), "extent", it.extent, "kind", it.kind);
}

std::string table() {
  void* address = nullptr;
  PREPARE(cudaGetSymbolAddress(&address, kernels::table));
  return contents(address, 4);
}

}  // namespace

COMPAT_CASE("graph/nodes and edges can be listed, added, removed and cloned") {
  const SampleGraph it;
  std::array<cudaGraphNode_t, 16> from{};
  std::array<cudaGraphNode_t, 16> to{};
  std::array<cudaGraphEdgeData, 16> data{};
  size_t count = from.size();
  OBSERVE(cudaGraphGetNodes(it.graph, from.data(), &count));
  for (size_t i = 0; i < count; ++i) {
    cudaGraphNodeType type{};
    PREPARE(cudaGraphNodeGetType(from[i], &type));
    OBSERVE(type);
  }
  OBSERVE(cudaGraphGetRootNodes(it.graph, from.data(), &count));
  OBSERVE(count == 1 && from[0] == it.set);
  OBSERVE(cudaGraphAddDependencies(it.graph, &it.set, &it.empty, nullptr, 1));
  OBSERVE(cudaGraphAddDependencies(it.graph, &it.set, &it.empty, nullptr, 1));
  OBSERVE(cudaGraphNodeGetDependencies(it.empty, nullptr, nullptr, &count));
  OBSERVE(count);
  OBSERVE(cudaGraphNodeGetDependentNodes(it.set, nullptr, nullptr, &count));
  OBSERVE(count);
  OBSERVE(cudaGraphRemoveDependencies(it.graph, &it.set, &it.empty, nullptr, 1));
  OBSERVE(cudaGraphDestroyNode(it.empty));
  OBSERVE(cudaGraphGetEdges(it.graph, nullptr, nullptr, nullptr, &count));
  OBSERVE(count);

  cudaGraph_t clone = nullptr;
  cudaGraphNode_t twin = nullptr;
  OBSERVE(cudaGraphClone(&clone, it.graph));
  OBSERVE(cudaGraphNodeFindInClone(&twin, it.kernel, clone));
  OBSERVE(twin != it.kernel);
  OBSERVE(cudaGraphDestroy(it.graph));
  OBSERVE(ran(instantiated(clone), it.values));
  OBSERVE(contents(it.result, 5));
  OBSERVE(*it.calls);
  std::FILE* file = std::tmpfile();
  OBSERVE(cudaGraphDebugDotPrint(clone, path_of(file).c_str(), 0));
  OBSERVE(std::fgetc(file));

  cudaGraph_t pair = a_graph_adding(it.values, 1);
  count = 1;
  PREPARE(cudaGraphGetNodes(pair, from.data(), &count));
  PREPARE(cudaGraphAddKernelNode(to.data(), pair, nullptr, 0, kept(adding(it.values, 1, 1))));
  data[0] = {cudaGraphKernelNodePortProgrammatic, 0, cudaGraphDependencyTypeProgrammatic};
  OBSERVE(cudaGraphAddDependencies(pair, from.data(), to.data(), data.data(), 1));
  data = {};
  OBSERVE(cudaGraphGetEdges(pair, from.data(), to.data(), nullptr, &count));
  OBSERVE(cudaGraphGetEdges(pair, from.data(), to.data(), data.data(), &count));
  OBSERVE(words(data[0].from_port, data[0].to_port, data[0].type));
  OBSERVE(cudaGraphAddDependencies(pair, to.data(), from.data(), nullptr, 1));
  OBSERVE(cudaGraphInstantiate(kept<cudaGraphExec_t>(), pair, 0));
}

COMPAT_CASE("graph/each node gives back its parameters, and takes new ones") {
  const SampleGraph it;
  cudaKernelNodeParams kernel = adding(it.values, 2, 7);
  kernel.gridDim = {1, 1, 1};
  kernel.sharedMemBytes = 32;
  OBSERVE(cudaGraphKernelNodeSetParams(it.kernel, &kernel));
  kernel = {};
  OBSERVE(cudaGraphKernelNodeGetParams(it.kernel, &kernel));
  OBSERVE(words(kernel.func == kernels::add, kernel.gridDim, kernel.blockDim, kernel.sharedMemBytes,
                *static_cast<int*>(kernel.kernelParams[1]), kernel.extra == nullptr));
  OBSERVE(cudaGraphKernelNodeGetParams(it.set, &kernel));
  cudaLaunchAttributeValue value{};
  value.priority = -1;
  cudaGraphNode_t other = SampleGraph{}.kernel;
  OBSERVE(cudaGraphKernelNodeSetAttribute(it.kernel, cudaLaunchAttributePriority, &value));
  OBSERVE(cudaGraphKernelNodeCopyAttributes(other, it.kernel));
  for (cudaGraphNode_t node : {it.kernel, other}) {
    OBSERVE(cudaGraphKernelNodeGetAttribute(node, cudaLaunchAttributePriority, &value));
    OBSERVE(value.priority);
  }

  cudaMemsetParams set{};
  OBSERVE(cudaGraphMemsetNodeSetParams(it.set, kept(setting(it.values, 3))));
  OBSERVE(cudaGraphMemsetNodeGetParams(it.set, &set));
  OBSERVE(words(set.dst == it.values, set.value, set.elementSize, set.width, set.height));
  int calls = 0;
  cudaHostNodeParams host{};
  OBSERVE(cudaGraphHostNodeSetParams(it.host, kept(cudaHostNodeParams{count_call, &calls})));
  OBSERVE(cudaGraphHostNodeGetParams(it.host, &host));
  OBSERVE(host.fn == count_call && host.userData == &calls);
  cudaGraph_t child = nullptr;
  OBSERVE(cudaGraphChildGraphNodeGetGraph(it.child, &child));
  OBSERVE(node_count(child));
  cudaEvent_t event = nullptr;
  OBSERVE(cudaGraphEventRecordNodeSetEvent(it.record, it.awaited));
  OBSERVE(cudaGraphEventRecordNodeGetEvent(it.record, &event));
  OBSERVE(event == it.awaited);
  OBSERVE(cudaGraphEventWaitNodeSetEvent(it.wait, it.recorded));
  OBSERVE(cudaGraphEventWaitNodeGetEvent(it.wait, &event));
  OBSERVE(event == it.recorded);
  OBSERVE(ran(instantiated(it.graph), it.values));
  OBSERVE(calls);

  // A captured launch names its kernel as well as one added by hand.
  cudaStream_t stream = a_stream();
  PREPARE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  kernels::launch_nothing({2, 3, 4}, {5, 6, 7}, 0, stream);
  PREPARE(cudaStreamEndCapture(stream, &child));
  PREPARE(cudaGraphGetNodes(child, &other, kept<size_t>(1)));
  OBSERVE(cudaGraphKernelNodeGetParams(other, &kernel));
  OBSERVE(words(kernel.func == kernels::nothing, kernel.gridDim, kernel.blockDim));
}

COMPAT_CASE("graph/a copy node is described in four ways, and read back in one") {
  const SampleGraph it;
  OBSERVE(copy_in(it.copy));
  for (int number = 0; number <= 5; ++number) {
    const cudaError_t result = cudaGraphMemcpyNodeSetParams1D(it.copy, it.result, pinned_ints(), 8,
                                                              static_cast<cudaMemcpyKind>(number));
    observe(words("kind", number), words(result, copy_in(it.copy)));
  }
  cudaArray_t array = an_array({8, 8, 8});
  cudaMemcpy3DParms copy{.srcPos = {4, 2, 1},
                         .srcPtr = {it.values, 32, 5, 6},
                         .dstArray = array,
                         .dstPos = {1, 2, 3},
                         .extent = {4, 3, 2},
                         .kind = cudaMemcpyDeviceToDevice};
  OBSERVE(cudaGraphMemcpyNodeSetParams(it.copy, &copy));
  OBSERVE(copy_in(it.copy));
  copy = {.srcArray = array,
          .srcPos = {3, 2, 1},
          .dstPtr = {it.result, 32, 5, 6},
          .extent = {4, 3, 2},
          .kind = cudaMemcpyDefault};
  OBSERVE(cudaGraphMemcpyNodeSetParams(it.copy, &copy));
  OBSERVE(copy_in(it.copy));
  OBSERVE(cudaGraphMemcpyNodeSetParamsToSymbol(it.copy, kernels::table, it.values, 8, 4,
                                               cudaMemcpyDeviceToDevice));
  OBSERVE(copy_in(it.copy));
  OBSERVE(ran(instantiated(it.graph), it.values));
  OBSERVE(table());
  OBSERVE(cudaGraphMemcpyNodeSetParamsFromSymbol(it.copy, it.result, kernels::table, 8, 8,
                                                 cudaMemcpyDeviceToHost));
  OBSERVE(copy_in(it.copy));
  OBSERVE(ran(instantiated(it.graph), it.result));

  cudaGraph_t graph = a_graph();
  std::array<cudaGraphNode_t, 4> chain{};
  int* host = pinned_ints(8, 60);
  int* device = device_ints();
  OBSERVE(cudaGraphAddMemcpyNodeToSymbol(&chain[0], graph, nullptr, 0, kernels::table, host, 8, 0,
                                         cudaMemcpyHostToDevice));
  OBSERVE(cudaGraphAddMemcpyNodeFromSymbol(&chain[1], graph, &chain[0], 1, device, kernels::table, 8, 4,
                                           cudaMemcpyDeviceToDevice));
  OBSERVE(cudaGraphAddMemcpyNode(&chain[2], graph, &chain[1], 1, kept(copying(device + 2, host, 4))));
  OBSERVE(cudaGraphAddMemcpyNode1D(&chain[3], graph, &chain[2], 1, device + 3, host + 7, 4,
                                   cudaMemcpyHostToDevice));
  cudaGraphExec_t executable = instantiated(graph);
  OBSERVE(ran(executable, device));
  OBSERVE(cudaGraphExecMemcpyNodeSetParamsToSymbol(executable, chain[0], kernels::table, host + 2, 16, 0,
                                                   cudaMemcpyHostToDevice));
  OBSERVE(cudaGraphExecMemcpyNodeSetParamsFromSymbol(executable, chain[1], device, kernels::table, 8, 8,
                                                     cudaMemcpyDeviceToDevice));
  OBSERVE(cudaGraphExecMemcpyNodeSetParams(executable, chain[2], kept(copying(device + 2, host + 1, 4))));
  OBSERVE(
      cudaGraphExecMemcpyNodeSetParams1D(executable, chain[3], device + 4, host, 4, cudaMemcpyHostToDevice));
  OBSERVE(ran(executable, device));
}

COMPAT_CASE("graph/an executable graph is updated node by node, or from another graph") {
  const SampleGraph it;
  cudaGraphExec_t executable = nullptr;
  unsigned long long flags = 0;
  OBSERVE(cudaGraphInstantiateWithFlags(&executable, it.graph, cudaGraphInstantiateFlagUseNodePriority));
  OBSERVE(cudaGraphExecGetFlags(executable, &flags));
  OBSERVE(flags);
  OBSERVE(cudaGraphUpload(executable, nullptr));
  OBSERVE(ran(executable, it.values));

  int calls = 0;
  cudaEvent_t event = an_event();
  OBSERVE(cudaGraphExecMemsetNodeSetParams(executable, it.set, kept(setting(it.values, 1000))));
  OBSERVE(cudaGraphExecKernelNodeSetParams(executable, it.kernel, kept(adding(it.values, 2, 5))));
  OBSERVE(cudaGraphExecHostNodeSetParams(executable, it.host, kept(cudaHostNodeParams{count_call, &calls})));
  OBSERVE(cudaGraphExecChildGraphNodeSetParams(executable, it.child, a_graph_adding(it.values, 70)));
  OBSERVE(cudaGraphExecEventRecordNodeSetEvent(executable, it.record, event));
  OBSERVE(cudaGraphExecEventWaitNodeSetEvent(executable, it.wait, a_finished_event()));
  OBSERVE(ran(executable, it.values));
  OBSERVE(calls);
  OBSERVE(cudaEventElapsedTime(kept<float>(), event, event));

  unsigned enabled = 9;
  OBSERVE(cudaGraphNodeSetEnabled(executable, it.kernel, 0));
  OBSERVE(cudaGraphNodeGetEnabled(executable, it.kernel, &enabled));
  OBSERVE(enabled);
  OBSERVE(ran(executable, it.values));
  OBSERVE(cudaGraphNodeSetEnabled(executable, it.empty, 0));
  OBSERVE(cudaGraphNodeSetEnabled(executable, it.kernel, 1));

  const SampleGraph next;
  cudaGraphExecUpdateResultInfo info{};
  OBSERVE(cudaGraphExecUpdate(executable, next.graph, &info));
  OBSERVE(info.result);
  OBSERVE(ran(executable, next.values));
  OBSERVE(cudaGraphExecUpdate(executable, a_graph(), &info));
  OBSERVE(info.result);
  OBSERVE(cudaGraphExecDestroy(executable));

  cudaGraphInstantiateParams params{cudaGraphInstantiateFlagUpload, a_stream(), nullptr,
                                    cudaGraphInstantiateError};
  OBSERVE(cudaGraphInstantiateWithParams(&executable, it.graph, &params));
  OBSERVE(params.result_out);
  OBSERVE(ran(executable, it.values));
}

COMPAT_CASE("graph/cudaGraphAddNode adds every type, and a condition picks what runs") {
  int* values = device_ints();
  cudaGraph_t graph = a_graph();
  cudaGraphNode_t last = nullptr;
  const auto add = [&](cudaGraphNodeParams* params) {
    return cudaGraphAddNode(&last, graph, kept(last), nullptr, last != nullptr ? 1 : 0, params);
  };

  cudaGraphNodeParams* set = node_of_type(cudaGraphNodeTypeMemset);
  set->memset = {values, 0, 5, sizeof(int), 2, 1};
  OBSERVE(add(set));
  cudaGraphNodeParams* kernel = node_of_type(cudaGraphNodeTypeKernel);
  kernel->kernel = {kernels::add, 1, 3, 0, adding(values, 0, 10).kernelParams};
  OBSERVE(add(kernel));
  cudaGraphNode_t kernel_node = last;
  cudaGraphNodeParams* copy = node_of_type(cudaGraphNodeTypeMemcpy);
  copy->memcpy.copyParams = copying(values + 4, values, 4);
  OBSERVE(add(copy));
  cudaGraphNodeParams* child = node_of_type(cudaGraphNodeTypeGraph);
  child->graph.graph = a_graph_adding(values, 100);
  OBSERVE(add(child));
  OBSERVE(add(node_of_type(cudaGraphNodeTypeEmpty)));
  OBSERVE(add(node_of_type(static_cast<cudaGraphNodeType>(12))));
  OBSERVE(add(node_of_type(cudaGraphNodeTypeCount)));
  set->reserved0[1] = 1;
  OBSERVE(add(set));

  kernel->kernel.blockDim = 1;
  OBSERVE(cudaGraphNodeSetParams(kernel_node, kernel));
  OBSERVE(cudaGraphNodeSetParams(kernel_node, copy));
  cudaGraphExec_t executable = instantiated(graph);
  OBSERVE(ran(executable, values));
  kernel->kernel.blockDim = 2;
  OBSERVE(cudaGraphExecNodeSetParams(executable, kernel_node, kernel));
  OBSERVE(ran(executable, values));

  for (const unsigned condition : {0, 1}) {
    graph = a_graph();
    last = nullptr;
    cudaGraphNodeParams* choice = node_of_type(cudaGraphNodeTypeConditional);
    OBSERVE(cudaGraphConditionalHandleCreate(&choice->conditional.handle, graph, condition,
                                             cudaGraphCondAssignDefault));
    choice->conditional.type = cudaGraphCondTypeIf;
    choice->conditional.size = 2;
    PREPARE(add(choice));
    for (const int branch : {0, 1})
      PREPARE(cudaGraphAddKernelNode(&last, choice->conditional.phGraph_out[branch], nullptr, 0,
                                     kept(adding(values + branch, 1, 1000))));
    OBSERVE(ran(instantiated(graph), values));
  }
}

COMPAT_CASE("graph/a graph owns memory and user objects") {
  cudaGraph_t graph = a_graph();
  int* result = pinned_ints();
  std::array<cudaGraphNode_t, 4> chain{};
  cudaMemAllocNodeParams allocation = allocating(4096);
  OBSERVE(cudaGraphAddMemAllocNode(&chain[0], graph, nullptr, 0, &allocation));
  auto* values = static_cast<int*>(allocation.dptr);
  OBSERVE(cudaGraphAddMemsetNode(&chain[1], graph, &chain[0], 1, kept(setting(values, 8))));
  OBSERVE(
      cudaGraphAddMemcpyNode1D(&chain[2], graph, &chain[1], 1, result, values, 16, cudaMemcpyDeviceToHost));
  OBSERVE(cudaGraphAddMemFreeNode(&chain[3], graph, &chain[2], 1, values));
  allocation = {};
  void* freed = nullptr;
  OBSERVE(cudaGraphMemAllocNodeGetParams(chain[0], &allocation));
  OBSERVE(words(allocation.bytesize, allocation.dptr == values, allocation.poolProps.location.type));
  OBSERVE(cudaGraphMemFreeNodeGetParams(chain[3], static_cast<void*>(&freed)));
  OBSERVE(freed == values);
  cudaGraphExec_t executable = instantiated(graph);
  OBSERVE(ran(executable, result));
  OBSERVE(cudaGraphClone(kept<cudaGraph_t>(), graph));

  const auto holds = [](cudaGraphMemAttributeType attribute) {
    size_t bytes = 0;
    PREPARE(cudaDeviceGetGraphMemAttribute(0, attribute, &bytes));
    return bytes > 0;
  };
  OBSERVE(holds(cudaGraphMemAttrReservedMemHigh));
  PREPARE(cudaGraphExecDestroy(executable));
  OBSERVE(cudaDeviceGraphMemTrim(0));
  OBSERVE(holds(cudaGraphMemAttrReservedMemCurrent));
  OBSERVE(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrReservedMemHigh, kept<size_t>()));
  OBSERVE(holds(cudaGraphMemAttrReservedMemHigh));
  cudaGraphNodeParams* generic = node_of_type(cudaGraphNodeTypeMemAlloc);
  generic->alloc = {allocating(64).poolProps, nullptr, 0, 64};
  OBSERVE(cudaGraphAddNode(chain.data(), a_graph(), nullptr, nullptr, 0, generic));
  OBSERVE(generic->alloc.dptr != nullptr);

  static std::atomic<bool> destroyed = false;
  cudaUserObject_t object = nullptr;
  graph = a_graph();
  OBSERVE(cudaUserObjectCreate(
      &object, nullptr, [](void*) { destroyed = true; }, 1, cudaUserObjectNoDestructorSync));
  OBSERVE(cudaUserObjectRetain(object, 2));
  OBSERVE(cudaGraphRetainUserObject(graph, object, 2, cudaGraphUserObjectMove));
  OBSERVE(cudaUserObjectRelease(object, 1));
  OBSERVE(cudaGraphReleaseUserObject(graph, object, 1));
  OBSERVE(destroyed.load());
  OBSERVE(cudaGraphDestroy(graph));
  for (int waited = 0; waited < 5000 && !destroyed; ++waited)
    std::this_thread::sleep_for(std::chrono::milliseconds{1});
  OBSERVE(destroyed.load());
}

COMPAT_CASE("graph/a drawing shows copies in the runtime's terms", NEEDS_GPU) {
  static std::array<int, 4> host;
  int* device = device_ints();
  cudaGraph_t graph = nullptr;
  PREPARE(cudaGraphCreate(&graph, 0));
  PREPARE(cudaGraphAddMemcpyNode1D(kept<cudaGraphNode_t>(), graph, nullptr, 0, device, host.data(),
                                   sizeof host, cudaMemcpyHostToDevice));
  PREPARE(cudaGraphAddMemcpyNode1D(kept<cudaGraphNode_t>(), graph, nullptr, 0, host.data(), device,
                                   sizeof host, cudaMemcpyDeviceToHost));
  for (const unsigned flags : {0, +cudaGraphDebugDotFlagsMemcpyNodeParams, +cudaGraphDebugDotFlagsVerbose}) {
    std::FILE* file = std::tmpfile();
    OBSERVE(cudaGraphDebugDotPrint(graph, path_of(file).c_str(), flags));
    std::ifstream drawing{path_of(file)};
    const std::regex address{"0x[0-9A-Fa-f]+"};
    for (std::string line; std::getline(drawing, line);)
      observe("a line", std::regex_replace(line, address, "ADDRESS"));
  }
}
