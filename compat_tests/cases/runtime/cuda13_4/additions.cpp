// The functions and fields that CUDA 13.4 added. They need a driver as new, and say so on an older one.
#include "compat_tests/cases/runtime/support/sample_graph.hpp"
#include "compat_tests/cases/runtime/sweeps/calls.hpp"

namespace compat {
namespace {

constexpr size_t granule = size_t{2} << 20;

std::vector<Row> calls() {
  return {CALL(cudaMemGetLocationInfo, device_ints(granule / sizeof(int)), granule, granule, granule,
               kept<cudaMemLocation>())};
}

SWEEP("new in CUDA 13.4", calls())

COMPAT_CASE("memory/a pointer names its locality domain") {
  int on_stack = 0;
  for (const void* pointer : {device_ints(), pinned_ints(), &on_stack}) {
    cudaPointerAttributes attributes{.localityDomainOrdinal = 99};
    OBSERVE(cudaPointerGetAttributes(&attributes, pointer));
    OBSERVE(attributes.localityDomainOrdinal);
  }
}

COMPAT_CASE("function/a kernel has a mode for its shared memory, where the driver keeps one") {
  OBSERVE(cudaFuncSetAttribute(kernels::add, cudaFuncAttributeSharedMemoryMode,
                               cudaSharedMemoryModeRequirePortable));
  cudaFuncAttributes attributes{.sharedMemoryMode = cudaSharedMemoryModeAllowNonPortable};
  OBSERVE(cudaFuncGetAttributes(&attributes, kernels::add));
  OBSERVE(static_cast<int>(attributes.sharedMemoryMode));
}

COMPAT_CASE("graph/a host node may name its context, where the driver lets it") {
  cudaGraphNodeParams* node = node_of_type(cudaGraphNodeTypeHost);
  node->host = {count_call, kept<int>()};
  OBSERVE(cudaGraphAddNode(kept<cudaGraphNode_t>(), a_graph(), nullptr, nullptr, 0, node));
  PREPARE(cudaDeviceGetExecutionCtx(&node->host.ctx, 0));
  OBSERVE(cudaGraphAddNode(kept<cudaGraphNode_t>(), a_graph(), nullptr, nullptr, 0, node));
}

}  // namespace
}  // namespace compat
