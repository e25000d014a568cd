// Event management.
#include "runtime/api/gate.hpp"
#include "runtime/core/release.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{event}, Acquires{Resource::event, event}),
                               [&](const Driver& cu) { return cu.EventCreate(event, cudaEventDefault); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return enter<Needs::context>(
      OPENCUDART_CALL(
          Out{event}, Flags{flags, event_flags}, Acquires{Resource::event, event},
          InvalidIf{(flags & (cudaEventInterprocess | cudaEventDisableTiming)) == cudaEventInterprocess,
                    "cudaEventInterprocess needs cudaEventDisableTiming too"}),
      [&](const Driver& cu) -> Status {
        const Status known =
            check_flags(flags, cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess);
        if (!known) return known;
        return cu.EventCreate(event, flags);
      });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return enter<Needs::context>(OPENCUDART_CALL(event, Releases{Resource::event, event}),
                               [&](const Driver& cu) { return cu.EventDestroy(event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return enter<Needs::context>(OPENCUDART_CALL(event, stream, RecordsEvent{event}),
                               [&](const Driver& cu) { return cu.EventRecord(event, stream); });
}
OPENCUDART_PER_THREAD(cudaEventRecord, _ptsz, 2)

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return enter<Needs::context>(
      OPENCUDART_CALL(event, stream, Flags{flags, event_record_flags}, RecordsEvent{event}),
      [&](const Driver& cu) { return cu.EventRecordWithFlags(event, stream, flags); });
}
OPENCUDART_PER_THREAD(cudaEventRecordWithFlags, _ptsz, 3)

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return enter<Needs::context_if_asked>(OPENCUDART_CALL(event, Waits{.event = event, .polls = true}),
                                        [&](const Driver& cu) { return cu.EventQuery(event); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return enter<Needs::context_if_asked>(OPENCUDART_CALL(event, Waits{event}),
                                        [&](const Driver& cu) { return cu.EventSynchronize(event); });
}

cudaError_t OPENCUDART_NEWEST(cudaEventElapsedTime, _v2)(float* ms, cudaEvent_t start, cudaEvent_t end) {
  return enter<Needs::context_if_asked>(OPENCUDART_CALL(Out{ms}, start, end, TimesEvents{start, end}),
                                        [&](const Driver& cu) -> Status {
                                          if (ms == nullptr) return null_argument("ms");
                                          return cu.EventElapsedTime(ms, start, end);
                                        });
}
