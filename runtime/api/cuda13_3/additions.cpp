// The entry points that CUDA 13.3 added.
#include <map>

#include "runtime/api/cuda13_2/node_parameters.hpp"
#include "runtime/api/gate.hpp"
#include "runtime/core/locks.hpp"
#include "runtime/memory/allocations.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

namespace {

// A graph's entry lasts until the next recapture to that handle, since the driver never says when it has
// made its last call. Guarded by Lock::registry.
std::map<CUgraph, cudaGraphRecaptureCallbackData>& recapture_callbacks() {
  using Callbacks = std::map<CUgraph, cudaGraphRecaptureCallbackData>;
  static constinit Published<Callbacks> callbacks;
  return callbacks.get(std::make_unique<Callbacks>);
}

CUresult report_mismatch(void* graph, CUgraphNode node, const CUgraphNodeParams* original,
                         const CUgraphNodeParams* recaptured, CUgraphRecaptureStatus status) {
  auto lock = locked(Lock::registry);
  const auto [callback, data] = recapture_callbacks()[static_cast<CUgraph>(graph)];
  lock.unlock();

  // Null for a node that the runtime has no terms for.
  const auto converted = [](const CUgraphNodeParams* drivers, cudaGraphNodeParams& room) {
    return drivers != nullptr && store_node(process().driver.legacy, *drivers, &room) ? &room : nullptr;
  };
  cudaGraphNodeParams before{};
  cudaGraphNodeParams after{};
  return static_cast<CUresult>(callback(data, node, converted(original, before), converted(recaptured, after),
                                        static_cast<cudaGraphRecaptureStatus>(status)));
}

}  // namespace

cudaError_t cudaStreamBeginRecaptureToGraph(cudaStream_t stream, cudaStreamCaptureMode mode,
                                            cudaGraph_t graph, cudaGraphRecaptureCallbackData* callbackData) {
  return enter<Needs::context>(
      OPENCUDART_CALL(stream, mode, graph, In{callbackData}, CapturesInto{graph}), [&](const Driver& cu) {
        const bool calls_back = callbackData != nullptr && callbackData->callbackFunc != nullptr;
        const Status begun = cu.StreamBeginRecaptureToGraph(stream, as_driver(mode), graph,
                                                            calls_back ? report_mismatch : nullptr, graph);
        if (begun) note_capture_begun();
        const auto lock = locked(Lock::registry);
        if (begun && calls_back) recapture_callbacks()[graph] = *callbackData;
        return begun;
      });
}
OPENCUDART_PER_THREAD(cudaStreamBeginRecaptureToGraph, _ptsz, 4)

OPENCUDART_UNDECLARED(cudaSubgridCreate)
OPENCUDART_UNDECLARED(cudaSubgridWorkerGridCreate)
OPENCUDART_UNDECLARED(cudaSubgridWorksetCreate)
