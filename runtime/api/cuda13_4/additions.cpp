// The entry points that CUDA 13.4 added.
#include "runtime/api/gate.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

cudaError_t cudaMemGetLocationInfo(void* devPtr, size_t size, size_t summaryGranularity,
                                   size_t samplingGranularity, cudaMemLocation* location_out) {
  return enter<Needs::context>(
      OPENCUDART_CALL(devPtr, size, summaryGranularity, samplingGranularity, Elements{location_out}),
      [&](const Driver& cu) {
        return cu.MemGetLocationInfo(as_driver(devPtr), size, summaryGranularity, samplingGranularity,
                                     as_driver(location_out));
      });
}
