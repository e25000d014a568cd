// Profiler control.
#include "runtime/api/gate.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

cudaError_t cudaProfilerStart() {
  return enter<Needs::context>(OPENCUDART_CALL(), [&](const Driver& cu) { return cu.ProfilerStart(); });
}

cudaError_t cudaProfilerStop() {
  return enter<Needs::driver>(OPENCUDART_CALL(), [&](const Driver& cu) -> Status {
    return current_context(cu).then(
        [&](CUcontext context) { return context != nullptr ? cu.ProfilerStop() : ok; });
  });
}
