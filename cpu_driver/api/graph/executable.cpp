// The executable graphs of the manual's Graph Management, and the memory that their launches take.
#include "cpu_driver/api/gate.hpp"
#include "cpu_driver/graphs/executable_graph.hpp"
#include "cpu_driver/streams/capture.hpp"

using namespace opencudart::cpu;

namespace {

template <typename Clone>
Clone& switchable(Clone& clone) {
  require(clone.type() <= CU_GRAPH_NODE_TYPE_MEMSET, "only kernel, copy and set nodes can be switched off");
  return clone;  // NOLINT(bugprone-return-const-ref-from-parameter): the graph owns it.
}

UsageCounter& gauge_for(CUdevice device, CUgraphMem_attribute attribute) {
  GraphMemoryUsage& usage = graph_memory_usage(device);
  require(static_cast<unsigned>(attribute) <= CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH,
          "no such graph memory attribute");
  return attribute <= CU_GRAPH_MEM_ATTR_USED_MEM_HIGH ? usage.used : usage.reserved;
}

bool is_high_water_mark(CUgraphMem_attribute attribute) {
  return attribute == CU_GRAPH_MEM_ATTR_USED_MEM_HIGH || attribute == CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH;
}

// By member, which leaves the padding alone.
void store_outcome(CUgraphExecUpdateResultInfo* info, const CUgraphExecUpdateResultInfo& outcome) {
  if (info == nullptr) return;
  info->result = outcome.result;
  info->errorNode = outcome.errorNode;
  info->errorFromNode = outcome.errorFromNode;
}

}  // namespace

CUresult cuGraphInstantiate(CUgraphExec* executable, CUgraph graph, unsigned long long flags) {
  if ((flags & CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD) != 0)
    return enter([] { refuse(CUDA_ERROR_INVALID_VALUE, "an upload needs a stream"); });
  CUDA_GRAPH_INSTANTIATE_PARAMS parameters{.flags = flags};
  return cuGraphInstantiateWithParams(executable, graph, &parameters);
}

CUresult cuGraphInstantiateWithParams(CUgraphExec* executable, CUgraph graph,
                                      CUDA_GRAPH_INSTANTIATE_PARAMS* parameters) {
  return enter([&] {
    CUDA_GRAPH_INSTANTIATE_PARAMS& outcome = required(parameters);
    outcome.result_out = CUDA_GRAPH_INSTANTIATE_ERROR;
    outcome.hErrNode_out = nullptr;
    require_flags(outcome.flags, CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH |
                                     CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD |
                                     CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH |
                                     CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY);
    current_context();
    require_unsafe_call_allowed();
    CUgraphExec& result = required(executable);
    require((outcome.flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH) == 0, CUDA_ERROR_NOT_SUPPORTED,
            "kernels cannot launch graphs on the CPU driver");
    if ((outcome.flags & CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD) != 0)
      stream_outside_capture(outcome.hUploadStream);
    result = instantiate(*lookup<Graph>(graph), outcome);
    outcome.result_out = CUDA_GRAPH_INSTANTIATE_SUCCESS;
  });
}

CUresult cuGraphExecGetFlags(CUgraphExec executable, cuuint64_t* flags) {
  return enter([&] {
    required(flags) =
        lookup<ExecutableGraph>(executable)->flags & CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH;
  });
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
  return enter([&] {
    require_unsafe_call_allowed();
    withdraw(*lookup<ExecutableGraph>(executable));
  });
}

CUresult cuGraphExecUpdate(CUgraphExec executable, CUgraph graph, CUgraphExecUpdateResultInfo* info) {
  return enter([&] {
    const auto target = lookup<ExecutableGraph>(executable);
    const GraphPtr source = lookup<Graph>(graph);
    store_outcome(info, {});
    const auto outcome = update_graph(*target, *source);
    store_outcome(info, outcome);
    require(outcome.result == CU_GRAPH_EXEC_UPDATE_SUCCESS, CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE,
            "the graphs differ too much: reason {}", static_cast<int>(outcome.result));
  });
}

CUresult cuGraphNodeSetEnabled(CUgraphExec executable, CUgraphNode node, unsigned enabled) {
  return enter(
      [&] { switchable(lookup<ExecutableGraph>(executable)->twin_to_change(node)).enabled = enabled != 0; });
}

CUresult cuGraphNodeGetEnabled(CUgraphExec executable, CUgraphNode node, unsigned* enabled) {
  return enter([&] {
    required(enabled) = switchable(lookup<ExecutableGraph>(executable)->clone_of(node)).enabled ? 1 : 0;
  });
}

// An executable graph is already where it runs.
CUresult cuGraphUpload(CUgraphExec executable, CUstream stream) {
  return enter([&] {
    stream_outside_capture(stream);
    lookup<ExecutableGraph>(executable);
  });
}

CUresult cuGraphLaunch(CUgraphExec handle, CUstream stream) {
  return enter([&] {
    wait_for_room(stream);
    const StreamPtr queue = stream_outside_capture(stream);
    launch_graph(*lookup<ExecutableGraph>(handle), *queue);
    if (launches_block()) finish_work_of(*queue->context);
  });
}

CUresult cuDeviceGraphMemTrim(CUdevice device) {
  return enter([&] { graph_memory_usage(device).trim(); });
}

CUresult cuDeviceGetGraphMemAttribute(CUdevice device, CUgraphMem_attribute attribute, void* value) {
  return enter([&] {
    const UsageCounter& gauge = gauge_for(device, attribute);
    required(static_cast<cuuint64_t*>(value)) = is_high_water_mark(attribute) ? gauge.high : gauge.current;
  });
}

CUresult cuDeviceSetGraphMemAttribute(CUdevice device, CUgraphMem_attribute attribute, void* value) {
  return enter([&] {
    UsageCounter& gauge = gauge_for(device, attribute);
    require(is_high_water_mark(attribute), "only a high-water mark can be set");
    gauge.reset_high(required(static_cast<cuuint64_t*>(value)));
  });
}
