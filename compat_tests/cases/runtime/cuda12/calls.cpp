// Good calls to the functions that only CUDA 12 has, or has in another form.
#include "compat_tests/cases/runtime/sweeps/calls.hpp"

#include "compat_tests/cases/runtime/cuda12/hidden_forms.hpp"
#include "compat_tests/cases/runtime/support/sample_graph.hpp"

namespace compat {
namespace {

using Fixture = SampleGraph;

constexpr size_t bytes = usual_count * sizeof(int);

cudaGraphNode_t* nodes() { return new cudaGraphNode_t[16]; }
size_t* room() { return kept<size_t>(16); }

std::vector<Row> calls() {
  return {
      CALL(cudaGetDeviceProperties, kept<cudaDeviceProp>(), 0),
      CALL(cudaThreadSynchronize),
      CALL(cudaThreadGetLimit, kept<size_t>(), cudaLimitStackSize),
      CALL(cudaThreadSetLimit, cudaLimitStackSize, 1024),
      CALL(cudaThreadGetCacheConfig, kept<cudaFuncCache>()),
      CALL(cudaThreadSetCacheConfig, cudaFuncCachePreferNone),
      CALL(cudaSetDoubleForDevice, kept(1.5)),
      CALL(cudaSetDoubleForHost, kept(1.5)),
      CALL(cudaEventElapsedTime_v2, kept<float>(), a_finished_event(), a_finished_event()),

      CALL(cudaMemAdvise, managed_ints(), bytes, cudaMemAdviseSetPreferredLocation, 0),
      CALL(cudaMemPrefetchAsync, managed_ints(), bytes, 0, the_stream()),
      CALL(cudaMemcpyBatchAsync, kept<void*>(device_ints()), kept<void*>(pinned_ints()), kept(bytes), 1,
           kept(cudaMemcpyAttributes{cudaMemcpySrcAccessOrderStream}), kept<size_t>(), 1, kept<size_t>(),
           the_stream()),
      CALL(cudaMemcpy3DBatchAsync, 1, kept(batched_copy(device_ints(), device_ints(), 16)), kept<size_t>(), 0,
           the_stream()),

      CALL(cudaStreamGetCaptureInfo, a_capturing_stream(), kept<cudaStreamCaptureStatus>(),
           kept<unsigned long long>()),
      CALL(cudaStreamGetCaptureInfo_v2, a_capturing_stream(), kept<cudaStreamCaptureStatus>(),
           kept<unsigned long long>(), kept<cudaGraph_t>(), kept<const cudaGraphNode_t*>(), kept<size_t>()),
      CALL(cudaStreamUpdateCaptureDependencies, a_capturing_stream(), nullptr, 0,
           cudaStreamSetCaptureDependencies),
      IN_SCENE(cudaGraphGetEdges, it.graph, nodes(), nodes(), room()),
      IN_SCENE(cudaGraphNodeGetDependencies, it.kernel, nodes(), room()),
      IN_SCENE(cudaGraphNodeGetDependentNodes, it.kernel, nodes(), room()),
      IN_SCENE(cudaGraphAddDependencies, it.graph, &it.set, &it.empty, 1),
      IN_SCENE(cudaGraphRemoveDependencies, it.graph, &it.set, &it.kernel, 1),
      IN_SCENE(cudaGraphAddNode, nodes(), it.graph, &it.empty, 1, node_of_type(cudaGraphNodeTypeEmpty)),
  };
}

std::vector<Row> gpu_only_calls() {
  return {
      CALL(cudaLaunchCooperativeKernelMultiDevice,
           kept(cudaLaunchParams{kernels::nothing, 1, 1, nullptr, 0, the_stream()}), 1, 0),
      CALL(cudaSignalExternalSemaphoresAsync, kept<cudaExternalSemaphore_t>(),
           kept<cudaExternalSemaphoreSignalParams_v1>(), fixed(0), the_stream()),
      CALL(cudaWaitExternalSemaphoresAsync, kept<cudaExternalSemaphore_t>(),
           kept<cudaExternalSemaphoreWaitParams_v1>(), fixed(0), the_stream()),
  };
}

SWEEP("only in CUDA 12", calls())
SWEEP("only in CUDA 12, on a GPU", gpu_only_calls(), NEEDS_GPU)

}  // namespace
}  // namespace compat
