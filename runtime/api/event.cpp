// Event management.
#include "runtime/api/gate.hpp"
#include "runtime/core/release.hpp"

using namespace opencudart::runtime;

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return enter<Needs::context>(OPENCUDART_CALL(event),
                               [&](const Driver& cu) { return cu.EventCreate(event, cudaEventDefault); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return enter<Needs::context>(OPENCUDART_CALL(event, flags), [&](const Driver& cu) -> Status {
    const Status known =
        check_flags(flags, cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess);
    if (!known) return known;
    return cu.EventCreate(event, flags);
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return enter<Needs::context>(OPENCUDART_CALL(event),
                               [&](const Driver& cu) { return cu.EventDestroy(event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return enter<Needs::context>(OPENCUDART_CALL(event, stream),
                               [&](const Driver& cu) { return cu.EventRecord(event, stream); });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return enter<Needs::context>(OPENCUDART_CALL(event, stream, flags), [&](const Driver& cu) {
    return cu.EventRecordWithFlags(event, stream, flags);
  });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return enter<Needs::context_if_asked>(OPENCUDART_CALL(event),
                                        [&](const Driver& cu) { return cu.EventQuery(event); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return enter<Needs::context_if_asked>(OPENCUDART_CALL(event),
                                        [&](const Driver& cu) { return cu.EventSynchronize(event); });
}

cudaError_t OPENCUDART_NEWEST(cudaEventElapsedTime, _v2)(float* ms, cudaEvent_t start, cudaEvent_t end) {
  return enter<Needs::context_if_asked>(OPENCUDART_CALL(ms, start, end), [&](const Driver& cu) -> Status {
    if (ms == nullptr) return null_argument("ms");
    return cu.EventElapsedTime(ms, start, end);
  });
}
