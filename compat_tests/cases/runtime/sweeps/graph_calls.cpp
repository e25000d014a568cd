// Good calls about graphs.
#include "compat_tests/cases/runtime/support/cuda13_names.hpp"
#include "compat_tests/cases/runtime/support/sample_graph.hpp"
#include "compat_tests/cases/runtime/sweeps/calls.hpp"

namespace compat {
namespace {

// What one row's arguments share. Each part is made when an argument first asks for it.
struct Fixture : SampleGraph {
  cudaGraphExec_t executable() {
    return executable_ != nullptr ? executable_ : executable_ = instantiated(graph);
  }

  cudaUserObject_t object() {
    if (object_ != nullptr) return object_;
    PREPARE(cudaUserObjectCreate(&object_, kept(0), count_call, 4, cudaUserObjectNoDestructorSync));
    PREPARE(cudaGraphRetainUserObject(graph, object_, 2, 0));
    return object_;
  }

  cudaGraph_t clone() const {
    cudaGraph_t made = nullptr;
    PREPARE(cudaGraphClone(&made, graph));
    return made;
  }

  cudaGraphNode_t* allocation() {
    if (allocation_ == nullptr)
      PREPARE(cudaGraphAddMemAllocNode(&allocation_, graph, nullptr, 0, &allocated_));
    return &allocation_;
  }

  void* allocated() {
    allocation();
    return allocated_.dptr;
  }

  cudaGraphNode_t release() {
    cudaGraphNode_t node = nullptr;
    PREPARE(cudaGraphAddMemFreeNode(&node, graph, allocation(), 1, allocated()));
    return node;
  }

 private:
  cudaGraphExec_t executable_ = nullptr;
  cudaUserObject_t object_ = nullptr;
  cudaGraphNode_t allocation_ = nullptr;
  cudaMemAllocNodeParams allocated_ = allocating(1024);
};

constexpr cudaMemcpyKind down = cudaMemcpyDeviceToHost;
constexpr cudaMemcpyKind across = cudaMemcpyDeviceToDevice;
constexpr cudaLaunchAttributeID priority = cudaLaunchAttributePriority;

cudaGraphNode_t* node() { return kept<cudaGraphNode_t>(); }
cudaGraphNode_t* nodes() { return new cudaGraphNode_t[16]; }
cudaGraphEdgeData* edges() { return new cudaGraphEdgeData[16]{}; }
size_t* room() { return kept<size_t>(16); }
cudaHostNodeParams* counting() { return kept(cudaHostNodeParams{count_call}); }

cudaGraphNodeParams* any_node_counting() {
  cudaGraphNodeParams* host = node_of_type(cudaGraphNodeTypeHost);
  host->host.fn = count_call;
  return host;
}

// A copy node's update may not change the kinds of memory, so those that write to a symbol start from the
// device.
cudaGraphNode_t device_copy(Fixture& it) {
  PREPARE(cudaGraphMemcpyNodeSetParams1D(it.copy, device_ints(), it.values, 16, across));
  return it.copy;
}

std::vector<Row> graph_calls() {
  return {
      CALL(cudaGraphCreate, kept<cudaGraph_t>(), 0),
      IN_SCENE(cudaGraphDestroy, it.graph),
      IN_SCENE(cudaGraphClone, kept<cudaGraph_t>(), it.graph),
      IN_SCENE(cudaGraphNodeFindInClone, node(), it.kernel, it.clone()),
      IN_SCENE(cudaGraphDebugDotPrint, it.graph, "/dev/null", 0),
      IN_SCENE(cudaGraphGetNodes, it.graph, nodes(), room()),
      IN_SCENE(cudaGraphGetRootNodes, it.graph, nodes(), room()),
      IN_SCENE(cudaGraphGetEdges, it.graph, nodes(), nodes(), edges(), room()),
      IN_SCENE(cudaGraphNodeGetType, it.kernel, kept<cudaGraphNodeType>()),
      IN_SCENE(cudaGraphNodeGetDependencies, it.kernel, nodes(), edges(), room()),
      IN_SCENE(cudaGraphNodeGetDependentNodes, it.kernel, nodes(), edges(), room()),
      IN_SCENE(cudaGraphAddDependencies, it.graph, &it.set, &it.empty, edges(), 1),
      IN_SCENE(cudaGraphRemoveDependencies, it.graph, &it.set, &it.kernel, edges(), 1),
      IN_SCENE(cudaGraphDestroyNode, it.empty),
      CALL(cudaUserObjectCreate, kept<cudaUserObject_t>(), kept(0), count_call, 1,
           cudaUserObjectNoDestructorSync),
      IN_SCENE(cudaUserObjectRetain, it.object(), 1),
      IN_SCENE(cudaUserObjectRelease, it.object(), fixed(1)),
      IN_SCENE(cudaGraphRetainUserObject, it.graph, it.object(), 1, 0),
      IN_SCENE(cudaGraphReleaseUserObject, it.graph, it.object(), fixed(1)),

      IN_SCENE(cudaGraphInstantiate, kept<cudaGraphExec_t>(), it.graph, 0),
      IN_SCENE(cudaGraphInstantiateWithFlags, kept<cudaGraphExec_t>(), it.graph, 0),
      IN_SCENE(cudaGraphInstantiateWithParams, kept<cudaGraphExec_t>(), it.graph,
               kept<cudaGraphInstantiateParams>()),
      IN_SCENE(cudaGraphExecDestroy, it.executable()),
      IN_SCENE(cudaGraphExecGetFlags, it.executable(), kept<unsigned long long>()),
      IN_SCENE(cudaGraphExecUpdate, it.executable(), it.graph, kept<cudaGraphExecUpdateResultInfo>()),
      IN_SCENE(cudaGraphNodeGetEnabled, it.executable(), it.kernel, kept<unsigned>()),
      IN_SCENE(cudaGraphNodeSetEnabled, it.executable(), it.kernel, 0),
      IN_SCENE(cudaGraphUpload, it.executable(), the_stream()),
      IN_SCENE(cudaGraphLaunch, it.executable(), the_stream()),

      IN_SCENE(cudaGraphAddNode, node(), it.graph, &it.empty, edges(), 1, any_node_counting()),
      IN_SCENE(cudaGraphNodeSetParams, it.host, any_node_counting()),
      IN_SCENE(cudaGraphExecNodeSetParams, it.executable(), it.host, any_node_counting()),
      IN_SCENE(cudaGraphConditionalHandleCreate, kept<cudaGraphConditionalHandle>(), it.graph, 0, 0),
      IN_SCENE(cudaGraphAddEmptyNode, node(), it.graph, &it.empty, 1),
      IN_SCENE(cudaGraphAddKernelNode, node(), it.graph, &it.empty, 1, kept(adding(it.values, 4, 2))),
      IN_SCENE(cudaGraphKernelNodeGetParams, it.kernel, kept<cudaKernelNodeParams>()),
      IN_SCENE(cudaGraphKernelNodeSetParams, it.kernel, kept(adding(it.values, 4, 2))),
      IN_SCENE(cudaGraphExecKernelNodeSetParams, it.executable(), it.kernel, kept(adding(it.values, 4, 2))),
      IN_SCENE(cudaGraphKernelNodeGetAttribute, it.kernel, priority, kept<cudaLaunchAttributeValue>()),
      IN_SCENE(cudaGraphKernelNodeSetAttribute, it.kernel, priority, kept<cudaLaunchAttributeValue>()),
      IN_SCENE(cudaGraphKernelNodeCopyAttributes, it.kernel, SampleGraph{}.kernel),
      IN_SCENE(cudaGraphAddHostNode, node(), it.graph, &it.empty, 1, counting()),
      IN_SCENE(cudaGraphHostNodeGetParams, it.host, kept<cudaHostNodeParams>()),
      IN_SCENE(cudaGraphHostNodeSetParams, it.host, counting()),
      IN_SCENE(cudaGraphExecHostNodeSetParams, it.executable(), it.host, counting()),
      IN_SCENE(cudaGraphAddChildGraphNode, node(), it.graph, &it.empty, 1, a_graph_adding(it.values, 2)),
      IN_SCENE(cudaGraphChildGraphNodeGetGraph, it.child, kept<cudaGraph_t>()),
      IN_SCENE(cudaGraphExecChildGraphNodeSetParams, it.executable(), it.child, a_graph_adding(it.values, 2)),

      IN_SCENE(cudaGraphAddEventRecordNode, node(), it.graph, &it.empty, 1, an_event()),
      IN_SCENE(cudaGraphEventRecordNodeGetEvent, it.record, kept<cudaEvent_t>()),
      IN_SCENE(cudaGraphEventRecordNodeSetEvent, it.record, an_event()),
      IN_SCENE(cudaGraphExecEventRecordNodeSetEvent, it.executable(), it.record, an_event()),
      IN_SCENE(cudaGraphAddEventWaitNode, node(), it.graph, &it.empty, 1, an_event()),
      IN_SCENE(cudaGraphEventWaitNodeGetEvent, it.wait, kept<cudaEvent_t>()),
      IN_SCENE(cudaGraphEventWaitNodeSetEvent, it.wait, an_event()),
      IN_SCENE(cudaGraphExecEventWaitNodeSetEvent, it.executable(), it.wait, an_event()),

      IN_SCENE(cudaGraphAddMemsetNode, node(), it.graph, &it.empty, 1, kept(setting(it.values, 1))),
      IN_SCENE(cudaGraphMemsetNodeGetParams, it.set, kept<cudaMemsetParams>()),
      IN_SCENE(cudaGraphMemsetNodeSetParams, it.set, kept(setting(it.values, 1))),
      IN_SCENE(cudaGraphExecMemsetNodeSetParams, it.executable(), it.set, kept(setting(it.values, 1))),
      IN_SCENE(cudaGraphAddMemAllocNode, node(), it.graph, &it.empty, 1, kept(allocating(1024))),
      IN_SCENE(cudaGraphMemAllocNodeGetParams, *it.allocation(), kept<cudaMemAllocNodeParams>()),
      IN_SCENE(cudaGraphAddMemFreeNode, node(), it.graph, it.allocation(), 1, it.allocated()),
      IN_SCENE(cudaGraphMemFreeNodeGetParams, it.release(), kept<void*>()),
      CALL(cudaDeviceGraphMemTrim, 0),
      CALL(cudaDeviceGetGraphMemAttribute, 0, cudaGraphMemAttrUsedMemHigh, kept<size_t>()),
      CALL(cudaDeviceSetGraphMemAttribute, 0, cudaGraphMemAttrUsedMemHigh, kept<size_t>()),

      IN_SCENE(cudaGraphAddMemcpyNode, node(), it.graph, &it.empty, 1,
               kept(copying(it.result, it.values, 16))),
      IN_SCENE(cudaGraphAddMemcpyNode1D, node(), it.graph, &it.empty, 1, it.result, it.values, 16, down),
      IN_SCENE(cudaGraphAddMemcpyNodeToSymbol, node(), it.graph, &it.empty, 1, kernels::table, it.values, 8,
               4, across),
      IN_SCENE(cudaGraphAddMemcpyNodeFromSymbol, node(), it.graph, &it.empty, 1, it.result, kernels::table, 8,
               4, down),
      IN_SCENE(cudaGraphMemcpyNodeGetParams, it.copy, kept<cudaMemcpy3DParms>()),
      IN_SCENE(cudaGraphMemcpyNodeSetParams, it.copy, kept(copying(it.result, it.values, 8))),
      IN_SCENE(cudaGraphMemcpyNodeSetParams1D, it.copy, it.result, it.values, 8, down),
      IN_SCENE(cudaGraphMemcpyNodeSetParamsToSymbol, it.copy, kernels::table, it.values, 8, 4, across),
      IN_SCENE(cudaGraphMemcpyNodeSetParamsFromSymbol, it.copy, it.result, kernels::table, 8, 4, down),
      IN_SCENE(cudaGraphExecMemcpyNodeSetParams, it.executable(), it.copy,
               kept(copying(it.result, it.values, 8, down))),
      IN_SCENE(cudaGraphExecMemcpyNodeSetParams1D, it.executable(), it.copy, it.result, it.values, 8, down),
      IN_SCENE(cudaGraphExecMemcpyNodeSetParamsToSymbol, (device_copy(it), it.executable()), it.copy,
               kernels::table, it.values, 8, 4, across),
      IN_SCENE(cudaGraphExecMemcpyNodeSetParamsFromSymbol, it.executable(), it.copy, it.result,
               kernels::table, 8, 4, down),
  };
}

SWEEP("graphs", graph_calls())

}  // namespace
}  // namespace compat
