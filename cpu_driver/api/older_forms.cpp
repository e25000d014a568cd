// Each older form, in terms of today's.
#include "cpu_driver/api/older_forms.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

#include "cpu_driver/api/gate.hpp"
#include "cpu_driver/context/thread_state.hpp"
#include "cpu_driver/streams/capture.hpp"

namespace opencudart::cpu::older {
namespace {

constexpr size_t no_one_copy = SIZE_MAX;  // The failure is not laid to any one copy of the batch.

CUmemLocation location_of(CUdevice device) {
  return {device == CU_DEVICE_CPU ? CU_MEM_LOCATION_TYPE_HOST : CU_MEM_LOCATION_TYPE_DEVICE, device};
}

// Unlike today's batches, these take a null stream from a per-thread twin. One that they refuse leaves
// `failed` as it was.
CUstream begin_batch(CUstream stream, size_t* failed) {
  if (stream == nullptr && default_stream_is_per_thread) stream = CU_STREAM_PER_THREAD;
  if (stream != nullptr && stream != CU_STREAM_LEGACY) store_if_wanted(failed, no_one_copy);
  return stream;
}

// Zeroed if there is no such edge.
CUgraphEdgeData data_of_edge(CUgraphNode from, CUgraphNode to) {
  size_t count = 0;
  cuGraphNodeGetDependencies(to, nullptr, nullptr, &count);
  std::vector<CUgraphNode> sources(count);
  std::vector<CUgraphEdgeData> data(count);
  if (count != 0) cuGraphNodeGetDependencies(to, sources.data(), data.data(), &count);
  const auto found = std::ranges::find(sources, from);
  return found != sources.end() ? data[found - sources.begin()] : CUgraphEdgeData{};
}

// The older structure is the start of today's. Null becomes one that names no kernel, and is refused.
CUDA_KERNEL_NODE_PARAMS widen(const CUDA_KERNEL_NODE_PARAMS_v1* parameters) {
  static_assert(offsetof(CUDA_KERNEL_NODE_PARAMS, kern) == sizeof *parameters);
  CUDA_KERNEL_NODE_PARAMS widened{};
  if (parameters != nullptr) std::memcpy(&widened, parameters, sizeof *parameters);
  return widened;
}

}  // namespace

CUresult CtxCreate_v3020(CUcontext* context, unsigned flags, CUdevice device) {
  return cuCtxCreate(context, nullptr, flags, device);
}

CUresult CtxCreate_v11040(CUcontext* context, CUexecAffinityParam* affinities, int count, unsigned flags,
                          CUdevice device) {
  CUctxCreateParams parameters{affinities, count, nullptr};
  return cuCtxCreate(context, &parameters, flags, device);
}

CUresult GetProcAddress_v11030(const char* name, void** function, int version, cuuint64_t flags) {
  const CUresult result = cuGetProcAddress(name, function, version, flags, nullptr);
  return result == CUDA_SUCCESS && *function == nullptr ? CUDA_ERROR_NOT_FOUND : result;
}

CUresult MemAdvise_v8000(CUdeviceptr address, size_t size, CUmem_advise advice, CUdevice device) {
  // In this form a capture's refusal comes before bad advice.
  if (const CUresult refused = enter([] { require_unsafe_call_allowed(); }, "cuMemAdvise");
      refused != CUDA_SUCCESS)
    return refused;
  const CUresult result = cuMemAdvise(address, size, advice, location_of(device));
  const bool is_the_devices_fault = result == CUDA_ERROR_INVALID_VALUE && device != CU_DEVICE_CPU &&
                                    cuDeviceGet(&device, device) != CUDA_SUCCESS;
  return is_the_devices_fault ? CUDA_ERROR_INVALID_DEVICE : result;
}

CUresult MemPrefetchAsync_v8000(CUdeviceptr address, size_t size, CUdevice device, CUstream stream) {
  return cuMemPrefetchAsync(address, size, location_of(device), 0, stream);
}

CUresult MemcpyBatchAsync_v12080(CUdeviceptr* to, CUdeviceptr* from, size_t* sizes, size_t count,
                                 CUmemcpyAttributes* attributes, size_t* first_copies, size_t attribute_count,
                                 size_t* failed, CUstream stream) {
  return cuMemcpyBatchAsync(to, from, sizes, count, attributes, first_copies, attribute_count,
                            begin_batch(stream, failed));
}

CUresult Memcpy3DBatchAsync_v12080(size_t count, CUDA_MEMCPY3D_BATCH_OP* operations, size_t* failed,
                                   unsigned long long flags, CUstream stream) {
  return cuMemcpy3DBatchAsync(count, operations, flags, begin_batch(stream, failed));
}

CUresult StreamBeginCapture_v10000(CUstream stream) {
  return cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL);
}

CUresult StreamGetCaptureInfo_v10010(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id) {
  return cuStreamGetCaptureInfo(stream, status, id, nullptr, nullptr, nullptr, nullptr);
}

CUresult StreamGetCaptureInfo_v11030(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id,
                                     CUgraph* graph, const CUgraphNode** dependencies, size_t* count) {
  return cuStreamGetCaptureInfo(stream, status, id, graph, dependencies, nullptr, count);
}

CUresult StreamUpdateCaptureDependencies_v11030(CUstream stream, CUgraphNode* dependencies, size_t count,
                                                unsigned flags) {
  return cuStreamUpdateCaptureDependencies(stream, dependencies, nullptr, count, flags);
}

CUresult GraphAddNode_v12020(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                             CUgraphNodeParams* parameters) {
  return cuGraphAddNode(node, graph, after, nullptr, count, parameters);
}

CUresult GraphAddKernelNode_v10000(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                                   const CUDA_KERNEL_NODE_PARAMS_v1* parameters) {
  const auto widened = widen(parameters);
  return cuGraphAddKernelNode(node, graph, after, count, &widened);
}

CUresult GraphKernelNodeGetParams_v10000(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS_v1* parameters) {
  CUDA_KERNEL_NODE_PARAMS widened{};
  const CUresult result = cuGraphKernelNodeGetParams(node, parameters != nullptr ? &widened : nullptr);
  if (result == CUDA_SUCCESS) std::memcpy(parameters, &widened, sizeof *parameters);
  return result;
}

CUresult GraphKernelNodeSetParams_v10000(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS_v1* parameters) {
  const auto widened = widen(parameters);
  return cuGraphKernelNodeSetParams(node, &widened);
}

CUresult GraphExecKernelNodeSetParams_v10010(CUgraphExec executable, CUgraphNode node,
                                             const CUDA_KERNEL_NODE_PARAMS_v1* parameters) {
  const auto widened = widen(parameters);
  return cuGraphExecKernelNodeSetParams(executable, node, &widened);
}

CUresult GraphGetEdges_v10000(CUgraph graph, CUgraphNode* from, CUgraphNode* to, size_t* count) {
  return cuGraphGetEdges(graph, from, to, nullptr, count);
}

CUresult GraphNodeGetDependencies_v10000(CUgraphNode node, CUgraphNode* nodes, size_t* count) {
  return cuGraphNodeGetDependencies(node, nodes, nullptr, count);
}

CUresult GraphNodeGetDependentNodes_v10000(CUgraphNode node, CUgraphNode* nodes, size_t* count) {
  return cuGraphNodeGetDependentNodes(node, nodes, nullptr, count);
}

CUresult GraphAddDependencies_v10000(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                     size_t count) {
  return cuGraphAddDependencies(graph, from, to, nullptr, count);
}

CUresult GraphRemoveDependencies_v10000(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                        size_t count) {
  if (from == nullptr || to == nullptr || count == 0)
    return cuGraphRemoveDependencies(graph, from, to, nullptr, count);
  // This form removes an edge whatever data it has. Finding that out allocates, hence the gate.
  return enter<Needs::nothing>([&] {
    CUresult result = CUDA_SUCCESS;
    for (size_t i = 0; i < count && result == CUDA_SUCCESS; ++i) {
      const CUgraphEdgeData data = data_of_edge(from[i], to[i]);
      result = cuGraphRemoveDependencies(graph, from + i, to + i, &data, 1);
    }
    return result;
  });
}

CUresult GraphInstantiate_v10000(CUgraphExec* executable, CUgraph graph, CUgraphNode* failed, char* log,
                                 size_t log_size) {
  CUDA_GRAPH_INSTANTIATE_PARAMS parameters{};
  const CUresult result = cuGraphInstantiateWithParams(executable, graph, &parameters);
  store_if_wanted(failed, parameters.hErrNode_out);
  if (log_size != 0) store_if_wanted(log, '\0');
  return result;
}

CUresult GraphExecUpdate_v10020(CUgraphExec executable, CUgraph graph, CUgraphNode* failed,
                                CUgraphExecUpdateResult* outcome) {
  CUgraphExecUpdateResultInfo info{};
  const CUresult result = cuGraphExecUpdate(executable, graph, &info);
  store_if_wanted(failed, info.errorNode);
  store_if_wanted(outcome, info.result);
  return result;
}

}  // namespace opencudart::cpu::older
