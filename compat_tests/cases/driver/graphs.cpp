// Graphs: their shape, their nodes, instantiation and update.
#include "compat_tests/cases/driver/fixture.hpp"

using namespace fixture;

namespace {

CUgraphNode add_empty(CUgraph graph, const std::vector<CUgraphNode>& after = {}) {
  CUgraphNode node = nullptr;
  PREPARE(cuGraphAddEmptyNode(&node, graph, after.data(), after.size()));
  return node;
}

// The parameters of a one-thread launch of add or scale.
struct KernelCall {
  KernelCall(CUfunction kernel, CUdeviceptr target, unsigned amount) : word{target}, n{amount} {
    parameters.func = kernel;
  }
  KernelCall(const KernelCall&) = delete;
  KernelCall& operator=(const KernelCall&) = delete;

  CUdeviceptr word;
  unsigned n;
  void* arguments[2] = {&word, &n};
  CUDA_KERNEL_NODE_PARAMS parameters{nullptr, 1, 1, 1, 1, 1, 1, 0, arguments};
};

CUgraphNode add_kernel(CUgraph graph, const KernelCall& call, const std::vector<CUgraphNode>& after = {}) {
  CUgraphNode node = nullptr;
  PREPARE(cuGraphAddKernelNode(&node, graph, after.data(), after.size(), &call.parameters));
  return node;
}

uint32_t run(CUgraphExec exec, CUdeviceptr word) {
  PREPARE(cuMemsetD32(word, 1, 1));
  PREPARE(cuGraphLaunch(exec, nullptr));
  return word_at(word);
}

std::string update(CUgraphExec exec, CUgraph graph) {
  CUgraphExecUpdateResultInfo info{};
  const CUresult result = cuGraphExecUpdate(exec, graph, &info);
  return compat::words(result, info.result, info.errorNode != nullptr, info.errorFromNode != nullptr);
}

CUDA_MEMCPY3D linear_copy(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return {.srcMemoryType = CU_MEMORYTYPE_DEVICE,
          .srcDevice = from,
          .dstMemoryType = CU_MEMORYTYPE_DEVICE,
          .dstDevice = to,
          .WidthInBytes = bytes,
          .Height = 1,
          .Depth = 1};
}

}  // namespace

COMPAT_CASE("graph/nodes and edges are added, listed, cloned and removed") {
  start();
  CUgraph graph = nullptr;
  OBSERVE(cuGraphCreate(&graph, 1));
  OBSERVE(cuGraphCreate(nullptr, 0));
  graph = new_graph();
  CUgraphNode a = add_empty(graph);
  CUgraphNode b = add_empty(graph);
  CUgraphNode c = add_empty(graph, {b, a});
  CUgraphNode d = add_empty(graph, {a});
  CUgraphNode stranger = add_empty(new_graph());
  CUgraphNode node = nullptr;
  CUgraphNode list[6] = {};
  CUgraphNode ends[6] = {};
  size_t count = 0;
  const auto letters = [&](const CUgraphNode* nodes) {
    std::string text;
    for (size_t i = 0; i < 6; ++i) {
      const auto* at = nodes[i];
      text += at == a ? 'a' : at == b ? 'b' : at == c ? 'c' : at == d ? 'd' : at == nullptr ? '-' : '?';
    }
    return compat::words(text, count);
  };
  const auto room = [&](size_t entries) {
    std::fill_n(list, 6, stranger);
    std::fill_n(ends, 6, stranger);
    count = entries;
    return &count;
  };
  for (const size_t entries : {0, 1, 5}) {
    OBSERVE(cuGraphGetNodes(graph, list, room(entries)));
    OBSERVE(letters(list));
    OBSERVE(cuGraphGetRootNodes(graph, list, room(entries)));
    OBSERVE(letters(list));
    OBSERVE(cuGraphGetEdges(graph, list, ends, nullptr, room(entries)));
    OBSERVE(letters(list) + " " + letters(ends));
    OBSERVE(cuGraphNodeGetDependencies(c, list, nullptr, room(entries)));
    OBSERVE(letters(list));
    OBSERVE(cuGraphNodeGetDependentNodes(a, list, nullptr, room(entries)));
    OBSERVE(letters(list));
  }
  const CUgraphNode twice[] = {a, a};
  CUgraphEdgeData programmatic{CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC, 0,
                               CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC};
  OBSERVE(cuGraphGetNodes(graph, list, nullptr));
  OBSERVE(cuGraphGetEdges(graph, list, nullptr, nullptr, room(5)));
  OBSERVE(cuGraphAddEmptyNode(&node, graph, twice, 2));
  OBSERVE(cuGraphAddEmptyNode(&node, graph, &stranger, 1));
  OBSERVE(cuGraphAddEmptyNode(&node, graph, nullptr, 1));
  OBSERVE(cuGraphAddEmptyNode(&node, nullptr, nullptr, 0));
  OBSERVE(cuGraphAddEmptyNode(nullptr, graph, nullptr, 0));
  OBSERVE(cuGraphAddDependencies(graph, &a, &c, nullptr, 1));
  OBSERVE(cuGraphAddDependencies(graph, &a, &a, nullptr, 1));
  OBSERVE(cuGraphAddDependencies(graph, &a, &stranger, nullptr, 1));
  OBSERVE(cuGraphAddDependencies(graph, &a, &b, &programmatic, 1));
  OBSERVE(cuGraphAddDependencies(graph, nullptr, nullptr, nullptr, 0));
  OBSERVE(cuGraphRemoveDependencies(graph, &a, &b, nullptr, 1));
  OBSERVE(cuGraphAddDependencies(graph, &c, &a, nullptr, 1));
  CUgraphExec exec = nullptr;
  CUDA_GRAPH_INSTANTIATE_PARAMS how{};
  OBSERVE(cuGraphInstantiateWithParams(&exec, graph, &how));
  OBSERVE(compat::words(how.result_out, how.hErrNode_out != nullptr));
  OBSERVE(cuGraphRemoveDependencies(graph, &c, &a, nullptr, 1));

  OBSERVE(cuGraphGetRootNodes(graph, list, room(5)));
  OBSERVE(letters(list));

  CUgraph clone = nullptr;
  OBSERVE(cuGraphClone(&clone, graph));
  OBSERVE(cuGraphNodeFindInClone(&node, c, clone));
  OBSERVE(node == c);
  OBSERVE(cuGraphNodeFindInClone(&node, stranger, clone));
  OBSERVE(cuGraphNodeFindInClone(&node, c, graph));
  OBSERVE(cuGraphDestroyNode(b));
  OBSERVE(cuGraphGetNodes(graph, list, room(5)));
  OBSERVE(letters(list));
  OBSERVE(cuGraphGetEdges(graph, list, ends, nullptr, room(5)));
  OBSERVE(letters(list) + " " + letters(ends));
  OBSERVE(cuGraphRemoveDependencies(graph, &a, &d, nullptr, 1));
  OBSERVE(cuGraphRemoveDependencies(graph, &a, &c, nullptr, 1));
  OBSERVE(cuGraphGetRootNodes(graph, list, room(5)));
  OBSERVE(letters(list));
  OBSERVE(cuGraphDestroyNode(nullptr));
  OBSERVE(cuGraphDestroy(nullptr));
  OBSERVE(cuGraphExecDestroy(nullptr));
  OBSERVE(cuGraphLaunch(nullptr, nullptr));
  for (const unsigned flags : {1, 2, 8, 16}) {
    cuuint64_t kept = 0;
    const CUresult result = cuGraphInstantiate(&exec, clone, flags);
    if (result == CUDA_SUCCESS) PREPARE(cuGraphExecGetFlags(exec, &kept));
    compat::observe(compat::words("flags", flags), compat::words(result, kept));
  }
}

COMPAT_CASE("graph/each kind of node checks and returns its parameters") {
  CUcontext context = start();
  CUgraph graph = new_graph();
  CUgraphNode node = nullptr;
  const CUdeviceptr block = zeroed(64);
  const KernelCall call{function("add"), block, 3};
  const auto kernel_node = [&](const auto& p) { return cuGraphAddKernelNode(&node, graph, nullptr, 0, &p); };
  OBSERVE_CHANGED(kernel_node(p), call.parameters, p.func = nullptr);
  OBSERVE_CHANGED(kernel_node(p), call.parameters, p.gridDimX = 0);
  OBSERVE_CHANGED(kernel_node(p), call.parameters, p.blockDimX = 2000);
  OBSERVE_CHANGED(kernel_node(p), call.parameters, p.sharedMemBytes = 100000);
  OBSERVE_CHANGED(kernel_node(p), call.parameters, p.kernelParams = nullptr);
  char packed[16] = {};
  size_t size = sizeof packed;
  void* too_long[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                      CU_LAUNCH_PARAM_END};
  OBSERVE_CHANGED(kernel_node(p), call.parameters, p.kernelParams = nullptr, p.extra = too_long);
  CUgraphNode kernel = add_kernel(graph, call);
  CUDA_KERNEL_NODE_PARAMS got{};
  OBSERVE(cuGraphKernelNodeGetParams(kernel, &got));
  OBSERVE(compat::words(got.func == call.parameters.func, got.kern != nullptr, got.ctx == context,
                        got.extra != nullptr));
  OBSERVE(got.kernelParams == call.arguments);
  OBSERVE(*static_cast<unsigned*>(got.kernelParams[1]));
  for (int id = 0; id <= 17; ++id) {
    CUkernelNodeAttrValue value{};
    const CUresult read = cuGraphKernelNodeGetAttribute(kernel, static_cast<CUkernelNodeAttrID>(id), &value);
    const CUresult set = cuGraphKernelNodeSetAttribute(kernel, static_cast<CUkernelNodeAttrID>(id), &value);
    compat::observe(compat::words("attribute", id), compat::words(read, hex(&value, 12), set));
  }

  CUDA_MEMSET_NODE_PARAMS fill{block, 16, 7, 4, 2, 2};
  const auto set_node = [&](const auto& p) {
    return cuGraphAddMemsetNode(&node, graph, nullptr, 0, &p, context);
  };
  OBSERVE_CHANGED(set_node(p), fill, p.elementSize = 3);
  OBSERVE_CHANGED(set_node(p), fill, p.width = 0);
  OBSERVE_CHANGED(set_node(p), fill, p.height = 0);
  OBSERVE_CHANGED(set_node(p), fill, p.height = 5);
  OBSERVE_CHANGED(set_node(p), fill, p.pitch = 4);
  OBSERVE_CHANGED(set_node(p), fill, p.elementSize = 1, p.value = 0x100);
  OBSERVE(cuGraphAddMemsetNode(&node, graph, nullptr, 0, &fill, nullptr));
  OBSERVE_CHANGED(set_node(p), fill, p.height = 1);
  OBSERVE(cuGraphMemsetNodeGetParams(node, &fill));
  OBSERVE(compat::words(fill.pitch, fill.value, fill.elementSize, fill.width, fill.height));
  OBSERVE(cuGraphMemsetNodeGetParams(kernel, &fill));
  OBSERVE(cuGraphMemsetNodeSetParams(kernel, &fill));
  OBSERVE(cuGraphKernelNodeCopyAttributes(node, kernel));

  CUDA_MEMCPY3D copy = linear_copy(block, block + 32, 8);
  const auto copy_node = [&](const auto& p) {
    return cuGraphAddMemcpyNode(&node, graph, nullptr, 0, &p, context);
  };
  OBSERVE_CHANGED(copy_node(p), copy, p.WidthInBytes = 0);
  OBSERVE_CHANGED(copy_node(p), copy, p.WidthInBytes = 33);
  OBSERVE(cuGraphAddMemcpyNode(&node, graph, nullptr, 0, &copy, nullptr));
  OBSERVE_CHANGED(copy_node(p), copy, p.srcMemoryType = CU_MEMORYTYPE_UNIFIED, p.dstXInBytes = 4);
  OBSERVE(cuGraphMemcpyNodeGetParams(node, &copy));
  OBSERVE(compat::words(copy.srcMemoryType, copy.srcPitch, copy.srcHeight, copy.dstXInBytes,
                        copy.dstDevice - block));

  const CUDA_HOST_NODE_PARAMS no_function{};
  CUevent event = new_event();
  CUevent kept = nullptr;
  OBSERVE(cuGraphAddHostNode(&node, graph, nullptr, 0, &no_function));
  OBSERVE(cuGraphAddEventRecordNode(&node, graph, nullptr, 0, nullptr));
  OBSERVE(cuGraphAddEventRecordNode(&node, graph, nullptr, 0, event));
  OBSERVE(cuGraphEventWaitNodeGetEvent(node, &kept));
  OBSERVE(cuGraphEventRecordNodeGetEvent(node, &kept));
  OBSERVE(kept == event);
  CUgraph child = new_graph();
  CUgraph embedded = nullptr;
  OBSERVE(cuGraphAddChildGraphNode(&node, graph, nullptr, 0, nullptr));

  OBSERVE(cuGraphAddChildGraphNode(&node, graph, nullptr, 0, child));
  OBSERVE(cuGraphChildGraphNodeGetGraph(node, &embedded));
  OBSERVE(embedded == child);
  OBSERVE(cuGraphDestroy(embedded));
  CUgraphNodeParams generic{CU_GRAPH_NODE_TYPE_EMPTY};
  const auto any_node = [&](auto p) { return cuGraphAddNode(&node, graph, nullptr, nullptr, 0, &p); };
  OBSERVE_CHANGED(any_node(p), generic, p.reserved0[0] = 1);
  OBSERVE_CHANGED(any_node(p), generic, p.reserved1[20] = 1);
  OBSERVE_CHANGED(any_node(p), generic, p.type = static_cast<CUgraphNodeType>(15));
  OBSERVE(any_node(generic));
  OBSERVE(cuGraphNodeSetParams(node, &generic));
  OBSERVE(cuGraphNodeSetParams(kernel, &generic));
}

COMPAT_CASE("graph/an executable graph is a snapshot that can be changed node by node") {
  CUcontext context = start();
  CUfunction add = function("add");
  CUfunction scale = function("scale");
  const CUdeviceptr word = zeroed(64);
  const CUdeviceptr spare = zeroed(64);
  CUgraph graph = new_graph();
  CUgraph child = new_graph();
  add_kernel(child, {scale, word, 10});
  CUgraphNode first = add_kernel(graph, {add, word, 2});
  CUgraphNode nested = nullptr;
  CUgraphNode set = nullptr;
  CUgraphNode copy = nullptr;
  CUgraphNode record = nullptr;
  CUevent event = new_event();
  const CUDA_MEMSET_NODE_PARAMS fill{spare, 16, 7, 4, 1, 1};
  const CUDA_MEMCPY3D move = linear_copy(spare + 32, word, 4);
  PREPARE(cuGraphAddChildGraphNode(&nested, graph, &first, 1, child));
  PREPARE(cuGraphAddMemsetNode(&set, graph, nullptr, 0, &fill, context));
  PREPARE(cuGraphAddMemcpyNode(&copy, graph, &nested, 1, &move, context));
  PREPARE(cuGraphAddEventRecordNode(&record, graph, &copy, 1, event));
  CUgraphExec exec = instantiate(graph);
  OBSERVE(run(exec, word));
  OBSERVE(compat::words(word_at(spare), word_at(spare + 32)));
  const KernelCall replacement{scale, word, 5};
  OBSERVE(cuGraphKernelNodeSetParams(first, &replacement.parameters));
  OBSERVE(run(exec, word));
  OBSERVE(cuGraphExecKernelNodeSetParams(exec, first, &replacement.parameters));
  OBSERVE(run(exec, word));
  OBSERVE(cuGraphExecKernelNodeSetParams(exec, set, &replacement.parameters));
  OBSERVE(cuGraphExecKernelNodeSetParams(exec, add_kernel(graph, replacement), &replacement.parameters));
  unsigned enabled = 9;
  OBSERVE(cuGraphNodeSetEnabled(exec, first, 0));
  OBSERVE(cuGraphNodeGetEnabled(exec, first, &enabled));
  OBSERVE(enabled);
  OBSERVE(cuGraphNodeSetEnabled(exec, nested, 0));
  OBSERVE(cuGraphNodeGetEnabled(exec, record, &enabled));
  OBSERVE(run(exec, word));
  CUgraph other_child = new_graph();
  add_kernel(other_child, {add, word, 100});
  OBSERVE(cuGraphExecChildGraphNodeSetParams(exec, nested, other_child));
  OBSERVE(run(exec, word));
  add_empty(other_child);
  OBSERVE(cuGraphExecChildGraphNodeSetParams(exec, nested, other_child));
  OBSERVE_CHANGED(cuGraphExecMemsetNodeSetParams(exec, set, &p, context), fill, p.width = 2, p.value = 8);
  OBSERVE_CHANGED(cuGraphExecMemsetNodeSetParams(exec, set, &p, context), fill, p.elementSize = 1);
  OBSERVE_CHANGED(cuGraphExecMemsetNodeSetParams(exec, set, &p, context), fill, p.height = 2);
  OBSERVE_CHANGED(cuGraphExecMemcpyNodeSetParams(exec, copy, &p, context), move, p.srcPitch = p.dstPitch = 8);
  OBSERVE_CHANGED(cuGraphExecMemcpyNodeSetParams(exec, copy, &p, context), move,
                  p.srcHeight = p.dstHeight = 1);
  OBSERVE_CHANGED(cuGraphExecMemcpyNodeSetParams(exec, copy, &p, context), move, p.WidthInBytes = 8);
  OBSERVE_CHANGED(cuGraphExecMemcpyNodeSetParams(exec, copy, &p, context), move, p.Height = 2,
                  p.srcPitch = p.dstPitch = 8);
  OBSERVE_CHANGED(cuGraphExecMemcpyNodeSetParams(exec, copy, &p, context), move,
                  p.dstDevice = address(pinned(4)));
  {
    const Gate gate{nullptr};
    OBSERVE(cuGraphLaunch(exec, nullptr));
    OBSERVE(cuEventQuery(event));
    OBSERVE(cuGraphExecDestroy(exec));
  }
  OBSERVE(cuEventSynchronize(event));
  OBSERVE(word_at(word));
}

COMPAT_CASE("graph/a whole-graph update needs the same shape") {
  CUcontext context = start();
  CUfunction add = function("add");
  CUfunction scale = function("scale");
  const CUdeviceptr word = zeroed(64);
  CUgraphNode first = nullptr;
  CUgraphNode second = nullptr;
  const auto chain = [&](CUfunction last, unsigned n) {
    CUgraph graph = new_graph();
    first = add_kernel(graph, {add, word, n});
    second = add_kernel(graph, {last, word, n}, {first});
    return graph;
  };
  CUgraphExec exec = instantiate(chain(add, 1));
  OBSERVE(update(exec, chain(scale, 4)));
  OBSERVE(run(exec, word));
  CUgraph graph = chain(add, 1);
  add_empty(graph);
  OBSERVE(update(exec, graph));
  graph = chain(add, 1);
  PREPARE(cuGraphRemoveDependencies(graph, &first, &second, nullptr, 1));
  OBSERVE(update(exec, graph));
  PREPARE(cuGraphAddDependencies(graph, &second, &first, nullptr, 1));
  OBSERVE(update(exec, graph));
  graph = new_graph();
  add_empty(graph, {add_kernel(graph, {add, word, 9})});
  OBSERVE(update(exec, graph));
  graph = chain(add, 1);
  const CUkernelNodeAttrValue cooperative{.cooperative = 1};
  PREPARE(cuGraphKernelNodeSetAttribute(second, CU_KERNEL_NODE_ATTRIBUTE_COOPERATIVE, &cooperative));
  OBSERVE(update(exec, graph));
  OBSERVE(cuGraphExecUpdate(exec, graph, nullptr));
  OBSERVE(update(exec, nullptr));

  const auto set_graph = [&](size_t width, size_t height) {
    CUgraph made = new_graph();
    const CUDA_MEMSET_NODE_PARAMS fill{word, 16, 7, 4, width, height};
    PREPARE(cuGraphAddMemsetNode(&first, made, nullptr, 0, &fill, context));
    return made;
  };
  OBSERVE(update(instantiate(set_graph(1, 1)), set_graph(2, 1)));
  OBSERVE(update(instantiate(set_graph(1, 1)), set_graph(1, 2)));
  OBSERVE(update(instantiate(set_graph(1, 2)), set_graph(2, 2)));
}

COMPAT_CASE("graph/memory nodes own an address that launches allocate and free") {
  start();
  CUgraph graph = new_graph();
  CUgraph clone = nullptr;
  CUgraphNode allocation = nullptr;
  CUgraphNode node = nullptr;
  CUgraphExec second = nullptr;
  const auto usage = [] {
    cuuint64_t values[4] = {};
    for (int i = 0; i < 4; ++i)
      PREPARE(cuDeviceGetGraphMemAttribute(0, static_cast<CUgraphMem_attribute>(i), values + i));
    return compat::words(values[0], values[1], values[2], values[3]);
  };
  CUDA_MEM_ALLOC_NODE_PARAMS request{
      {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED, .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}}};
  OBSERVE(cuGraphAddMemAllocNode(&allocation, graph, nullptr, 0, &request));
  request.bytesize = 1000;
  OBSERVE_CHANGED(cuGraphAddMemAllocNode(&node, graph, nullptr, 0, &p), request,
                  p.poolProps.location.id = 99);
  OBSERVE(cuGraphAddMemAllocNode(&allocation, graph, nullptr, 0, &request));
  CUgraphNode user = add_kernel(graph, {function("scale"), request.dptr, 0}, {allocation});
  OBSERVE(cuGraphClone(&clone, graph));
  OBSERVE(cuGraphDestroyNode(user));
  OBSERVE(cuGraphRemoveDependencies(graph, &allocation, &user, nullptr, 1));
  OBSERVE(cuGraphAddChildGraphNode(&node, new_graph(), nullptr, 0, graph));
  OBSERVE(cuGraphAddMemFreeNode(&node, graph, &user, 1, zeroed()));
  OBSERVE(usage());
  CUgraphExec exec = instantiate(graph);
  OBSERVE(cuGraphInstantiate(&second, graph, 0));
  OBSERVE(cuMemFree(request.dptr));
  OBSERVE(cuGraphLaunch(exec, nullptr));
  OBSERVE(word_at(request.dptr));
  OBSERVE(usage());
  OBSERVE(cuGraphLaunch(exec, nullptr));
  OBSERVE(cuMemFreeAsync(request.dptr, nullptr));
  OBSERVE(cuGraphLaunch(exec, nullptr));
  OBSERVE(cuCtxSynchronize());
  OBSERVE(cuMemFree(request.dptr));
  OBSERVE(cuGraphExecDestroy(exec));
  exec = instantiate(graph, CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH);
  OBSERVE(cuGraphLaunch(exec, nullptr));
  OBSERVE(cuGraphLaunch(exec, nullptr));
  CUgraph freeing = new_graph();
  OBSERVE(cuGraphAddMemFreeNode(&node, freeing, nullptr, 0, request.dptr));
  OBSERVE(cuGraphAddMemFreeNode(&node, freeing, nullptr, 0, request.dptr));
  second = instantiate(freeing);
  OBSERVE(cuGraphLaunch(second, nullptr));
  OBSERVE(cuGraphLaunch(second, nullptr));
  OBSERVE(cuCtxSynchronize());
  OBSERVE(usage());
  OBSERVE(cuDeviceGraphMemTrim(0));
  OBSERVE(usage());
  cuuint64_t zero = 0;
  OBSERVE(cuDeviceSetGraphMemAttribute(0, CU_GRAPH_MEM_ATTR_USED_MEM_HIGH, &zero));
  OBSERVE(cuDeviceSetGraphMemAttribute(0, CU_GRAPH_MEM_ATTR_USED_MEM_CURRENT, &zero));
  OBSERVE(usage());
}

COMPAT_CASE("graph/conditional nodes follow their handle's default, and user objects outlive their graphs") {
  CUcontext context = start();
  const CUdeviceptr word = zeroed();
  CUfunction add = function("add");
  CUgraphNode node = nullptr;
  CUgraph graph = nullptr;
  CUgraphNodeParams branch{CU_GRAPH_NODE_TYPE_CONDITIONAL};
  const auto add_branch = [&](CUgraphConditionalNodeType type, unsigned bodies, unsigned value) {
    graph = new_graph();
    branch.conditional = {0, type, bodies, nullptr, context};
    PREPARE(cuGraphConditionalHandleCreate(&branch.conditional.handle, graph, context, value,
                                           CU_GRAPH_COND_ASSIGN_DEFAULT));
    return cuGraphAddNode(&node, graph, nullptr, nullptr, 0, &branch);
  };
  for (const auto type : {CU_GRAPH_COND_TYPE_IF, CU_GRAPH_COND_TYPE_SWITCH}) {
    for (const unsigned value : {0, 1, 2}) {
      PREPARE(add_branch(type, 2, value));
      add_kernel(branch.conditional.phGraph_out[0], {add, word, 10});
      add_kernel(branch.conditional.phGraph_out[1], {add, word, 20});
      compat::observe(compat::words("type", type, "value", value), run(instantiate(graph), word));
    }
  }
  CUgraph clone = nullptr;
  CUgraphExec exec = nullptr;
  const CUDA_HOST_NODE_PARAMS host{do_nothing};
  OBSERVE(cuGraphClone(&clone, graph));
  OBSERVE(cuGraphInstantiate(&exec, graph, 0));
  OBSERVE(cuGraphAddHostNode(&node, branch.conditional.phGraph_out[0], nullptr, 0, &host));
  branch.conditional.phGraph_out = nullptr;
  OBSERVE(cuGraphAddNode(&node, graph, nullptr, nullptr, 0, &branch));
  OBSERVE(add_branch(CU_GRAPH_COND_TYPE_IF, 3, 0));
  OBSERVE(add_branch(CU_GRAPH_COND_TYPE_WHILE, 2, 0));
  OBSERVE(add_branch(CU_GRAPH_COND_TYPE_SWITCH, 0, 0));
  CUDA_GRAPH_INSTANTIATE_PARAMS how{};
  OBSERVE(cuGraphInstantiateWithParams(&exec, graph, &how));
  OBSERVE(how.result_out);

  static std::atomic<int> destroyed{0};
  const CUhostFn destroy = [](void*) { ++destroyed; };
  const auto settled = [](int attempts) {
    while (attempts-- > 0 && destroyed == 0) std::this_thread::sleep_for(std::chrono::milliseconds{1});
    return destroyed.load();
  };
  CUuserObject object = nullptr;
  graph = new_graph();
  OBSERVE(cuUserObjectCreate(&object, nullptr, destroy, 1, 0));
  OBSERVE(cuUserObjectCreate(&object, nullptr, destroy, 0, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC));
  OBSERVE(cuUserObjectCreate(&object, nullptr, nullptr, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC));
  OBSERVE(cuUserObjectCreate(&object, nullptr, destroy, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC));
  OBSERVE(cuUserObjectRetain(object, 0));
  OBSERVE(cuGraphRetainUserObject(graph, object, 1, 2));
  OBSERVE(cuGraphRetainUserObject(graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE));
  exec = instantiate(graph);
  OBSERVE(cuGraphDestroy(graph));
  OBSERVE(settled(20));
  OBSERVE(cuGraphExecDestroy(exec));
  OBSERVE(settled(1000));
}
