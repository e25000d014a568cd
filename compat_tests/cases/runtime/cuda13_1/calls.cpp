// Good calls to the functions that CUDA 13.1 added.
#include "compat_tests/cases/runtime/sweeps/calls.hpp"

#include "compat_tests/cases/runtime/cuda13_1/green_context.hpp"
#include "compat_tests/cases/runtime/support/sample_graph.hpp"

namespace compat {
namespace {

using Fixture = SampleGraph;

constexpr cudaDevResourceType multiprocessors = cudaDevResourceTypeSm;

std::vector<Row> calls_on(cudaExecutionContext_t (*make)()) {
  static cudaExecutionContext_t (*a_context)() = nullptr;
  a_context = make;
  return {
      CALL(cudaExecutionCtxGetDevice, kept<int>(), a_context()),
      CALL(cudaExecutionCtxGetId, a_context(), kept<unsigned long long>()),
      CALL(cudaExecutionCtxStreamCreate, kept<cudaStream_t>(), a_context(), cudaStreamNonBlocking, 0),
      CALL(cudaExecutionCtxSynchronize, a_context()),
      CALL(cudaExecutionCtxRecordEvent, a_context(), an_event()),
      CALL(cudaExecutionCtxWaitEvent, a_context(), a_finished_event()),
      CALL(cudaGraphConditionalHandleCreate_v2, kept<cudaGraphConditionalHandle>(), a_graph(), a_context(), 0,
           0),
  };
}

std::vector<Row> calls() {
  std::vector<Row> rows = calls_on(the_devices_context);
  rows.insert(rows.end(), {
                              CALL(cudaDeviceGetExecutionCtx, kept<cudaExecutionContext_t>(), 0),
                              CALL(cudaGraphGetId, a_graph(), kept<unsigned>()),
                              CALL(cudaGraphExecGetId, instantiated(a_graph()), kept<unsigned>()),
                              IN_SCENE(cudaGraphNodeGetContainingGraph, it.kernel, kept<cudaGraph_t>()),
                              IN_SCENE(cudaGraphNodeGetLocalId, it.kernel, kept<unsigned>()),
                              IN_SCENE(cudaGraphNodeGetToolsId, it.kernel, kept<unsigned long long>()),
                          });
  return rows;
}

// One serves every row, since each takes a share of the device that only its end gives back.
cudaExecutionContext_t the_green_context() {
  static cudaExecutionContext_t context = a_green_context();
  return context;
}

std::vector<Row> gpu_only_calls() {
  std::vector<Row> rows = calls_on(the_green_context);
  rows.insert(
      rows.end(),
      {
          CALL(cudaDeviceGetDevResource, 0, kept<cudaDevResource>(), multiprocessors),
          CALL(cudaExecutionCtxGetDevResource, the_green_context(), kept<cudaDevResource>(), multiprocessors),
          CALL(cudaStreamGetDevResource, the_stream(), kept<cudaDevResource>(), multiprocessors),
          CALL(cudaDevSmResourceSplitByCount, kept<cudaDevResource>(), kept(1U), all_multiprocessors(),
               kept<cudaDevResource>(), 0, 8),
          CALL(cudaDevSmResourceSplit, kept<cudaDevResource>(), fixed(1), all_multiprocessors(),
               kept<cudaDevResource>(), 0, kept<cudaDevSmResourceGroupParams>()),
          CALL(cudaDevResourceGenerateDesc, kept<cudaDevResourceDesc_t>(), some_multiprocessors(), fixed(1)),
          CALL(cudaGreenCtxCreate, kept<cudaExecutionContext_t>(), a_descriptor(), 0, 0),
          CALL(cudaExecutionCtxDestroy, a_green_context()),
      });
  return rows;
}

SWEEP("new in CUDA 13.1", calls())
SWEEP("new in CUDA 13.1, on a GPU", gpu_only_calls(), NEEDS_GPU)

}  // namespace
}  // namespace compat
