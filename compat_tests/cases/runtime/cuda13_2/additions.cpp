// The functions and fields that CUDA 13.2 added. Most need a driver as new, and say so on an older one.
#include "compat_tests/cases/runtime/support/sample_graph.hpp"
#include "compat_tests/cases/runtime/sweeps/calls.hpp"

namespace compat {
namespace {

using Fixture = SampleGraph;

cudaMemcpyAttributes* in_stream_order() { return kept(cudaMemcpyAttributes{cudaMemcpySrcAccessOrderStream}); }

std::vector<Row> calls() {
  return {
      CALL(cudaFuncGetParamCount, kernels::add, kept<size_t>()),
      CALL(cudaLaunchHostFunc_v2, the_stream(), count_call, kept<int>(), cudaHostTaskBlocking),
      CALL(cudaMemcpyWithAttributesAsync, device_ints(), pinned_ints(), 16, in_stream_order(), the_stream()),
      CALL(cudaMemcpy3DWithAttributesAsync, kept(batched_copy(device_ints(), device_ints(), 16)), 0,
           the_stream()),
      IN_SCENE(cudaGraphNodeGetParams, it.kernel, node_of_type(cudaGraphNodeTypeKernel)),
  };
}

SWEEP("new in CUDA 13.2", calls())

COMPAT_CASE("function/a kernel counts its parameters, where the driver does") {
  size_t count = 99;
  OBSERVE(cudaFuncGetParamCount(kernels::mixed, &count));
  OBSERVE(count);
  OBSERVE(cudaFuncGetParamCount(kernel_in(a_library()), &count));
  OBSERVE(count);
}

COMPAT_CASE("stream/a host function says how to wait for it, where the driver lets it") {
  cudaStream_t stream = a_stream();
  for (const unsigned mode : {0, 1, 2}) {
    int calls = 0;
    observe(words("launch with mode", mode), cudaLaunchHostFunc_v2(stream, count_call, &calls, mode));
    PREPARE(cudaStreamSynchronize(stream));
    OBSERVE(calls);
  }
}

COMPAT_CASE("copy/one copy takes attributes, where the driver lets it") {
  int* to = device_ints();
  int* from = device_ints(usual_count, 100);
  OBSERVE(cudaMemcpyWithAttributesAsync(to, from, 8, in_stream_order(), a_stream()));
  OBSERVE(cudaMemcpy3DWithAttributesAsync(kept(batched_copy(to + 3, from, 4)), 0, a_stream()));
  OBSERVE(contents(to, 5));
}

COMPAT_CASE("graph/any node gives back its parameters, where the driver does") {
  const SampleGraph it;
  cudaGraphNodeParams& read = *node_of_type(cudaGraphNodeTypeEmpty);
  OBSERVE(cudaGraphNodeGetParams(it.kernel, &read));
  OBSERVE(words(read.type, read.kernel.func == kernels::add, read.kernel.blockDim, read.kernel.functionType));
  OBSERVE(cudaGraphNodeGetParams(it.copy, &read));
  OBSERVE(words(read.type, read.memcpy.copyParams.extent, read.memcpy.copyParams.kind));
  OBSERVE(cudaGraphNodeGetParams(it.set, &read));
  OBSERVE(words(read.type, read.memset.dst == it.values, read.memset.width));
}

COMPAT_CASE("graph/a kernel node may say what kind of handle it holds") {
  int* values = device_ints();
  cudaKernel_t kernel = nullptr;
  cudaFunction_t function = nullptr;
  PREPARE(cudaGetKernel(&kernel, kernels::add));
  PREPARE(cudaGetFuncBySymbol(&function, kernels::add));
  const auto run = [&](void* handle, int type) {
    cudaGraph_t graph = a_graph();
    cudaGraphNodeParams* node = node_of_type(cudaGraphNodeTypeKernel);
    node->kernel = {{handle}, 1, 1, 0, adding(values, 0, 1).kernelParams};
    node->kernel.functionType = static_cast<cudaKernelFunctionType>(type);
    const cudaError_t result = cudaGraphAddNode(kept<cudaGraphNode_t>(), graph, nullptr, nullptr, 0, node);
    PREPARE(cudaGraphLaunch(instantiated(graph), nullptr));
    return words(result, contents(values, 1));
  };
  for (const int type : {0, 1, 4}) observe(words("stub as", type), run(kernels::add, type));
  for (const int type : {0, 1, 2}) observe(words("kernel as", type), run(kernel, type));
  for (const int type : {0, 1, 3}) observe(words("function as", type), run(function, type));
  for (const int type : {0, 1, 2, 3}) observe(words("null as", type), run(nullptr, type));
}

COMPAT_CASE("graph/a host node may say how to wait for it") {
  for (const unsigned mode : {0, 1}) {
    int calls = 0;
    cudaGraph_t graph = a_graph();
    cudaGraphNodeParams* node = node_of_type(cudaGraphNodeTypeHost);
    node->host = {count_call, &calls, mode};
    observe(words("mode", mode), cudaGraphAddNode(kept<cudaGraphNode_t>(), graph, nullptr, nullptr, 0, node));
    PREPARE(cudaGraphLaunch(instantiated(graph), nullptr));
    PREPARE(cudaDeviceSynchronize());
    OBSERVE(calls);
  }
}

}  // namespace
}  // namespace compat
