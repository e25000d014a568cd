// Stream management, and capturing a stream's work as a graph.
#include "runtime/api/gate.hpp"
#include "runtime/convert/launches.hpp"
#include "runtime/core/release.hpp"
#include "runtime/memory/allocations.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

namespace {

Status begun(Status capture) {
  if (capture) note_capture_begun();
  return capture;
}

// A broken capture ends too. Other failures leave it running.
Status ended(Status capture) {
  const cudaError_t code = capture.code();
  if (capture || code == cudaErrorStreamCaptureInvalidated || code == cudaErrorStreamCaptureUnjoined)
    note_capture_ended();
  return capture;
}

}  // namespace

cudaError_t cudaStreamCreate(cudaStream_t* pStream) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{pStream}, Acquires{Resource::stream, pStream}),
      [&](const Driver& cu) { return cu.StreamCreateWithPriority(pStream, cudaStreamDefault, 0); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* pStream, unsigned flags) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{pStream}, Flags{flags, stream_flags}, Acquires{Resource::stream, pStream}),
      [&](const Driver& cu) { return cu.StreamCreateWithPriority(pStream, flags, 0); });
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* pStream, unsigned flags, int priority) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{pStream}, Flags{flags, stream_flags}, priority,
                      Acquires{Resource::stream, pStream}),
      [&](const Driver& cu) { return cu.StreamCreateWithPriority(pStream, flags, priority); });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return enter<Needs::context>(OPENCUDART_CALL(stream, Releases{Resource::stream, stream}),
                               [&](const Driver& cu) { return cu.StreamDestroy(stream); });
}

cudaError_t cudaStreamGetPriority(cudaStream_t hStream, int* priority) {
  return enter<Needs::context>(OPENCUDART_CALL(hStream, Out{priority}),
                               [&](const Driver& cu) { return cu.StreamGetPriority(hStream, priority); });
}
OPENCUDART_PER_THREAD(cudaStreamGetPriority, _ptsz, 2)

cudaError_t cudaStreamGetFlags(cudaStream_t hStream, unsigned* flags) {
  return enter<Needs::context>(OPENCUDART_CALL(hStream, Out{flags, stream_flags}),
                               [&](const Driver& cu) { return cu.StreamGetFlags(hStream, flags); });
}
OPENCUDART_PER_THREAD(cudaStreamGetFlags, _ptsz, 2)

cudaError_t cudaStreamGetId(cudaStream_t hStream, unsigned long long* streamId) {
  return enter<Needs::context>(OPENCUDART_CALL(hStream, Out{streamId}),
                               [&](const Driver& cu) { return cu.StreamGetId(hStream, streamId); });
}
OPENCUDART_PER_THREAD(cudaStreamGetId, _ptsz, 2)

cudaError_t cudaStreamGetDevice(cudaStream_t hStream, int* device) {
  return enter<Needs::context_if_asked>(
      OPENCUDART_CALL(hStream, Out{device}), [&](const Driver& cu) -> Status {
        if (int unused = 0; device == nullptr)
          return null_argument("device", cu.StreamGetDevice(hStream, &unused));
        return cu.StreamGetDevice(hStream, device);
      });
}
OPENCUDART_PER_THREAD(cudaStreamGetDevice, _ptsz, 2)

cudaError_t cudaStreamGetAttribute(cudaStream_t hStream, cudaLaunchAttributeID attr,
                                   cudaLaunchAttributeValue* value_out) {
  return enter<Needs::context>(OPENCUDART_CALL(hStream, attr, Out{value_out}),
                               [&](const Driver& cu) -> Status {
                                 if (value_out == nullptr) return null_argument("value_out");
                                 return cu.StreamGetAttribute(hStream, as_driver(attr), as_driver(value_out));
                               });
}
OPENCUDART_PER_THREAD(cudaStreamGetAttribute, _ptsz, 3)

cudaError_t cudaStreamSetAttribute(cudaStream_t hStream, cudaLaunchAttributeID attr,
                                   const cudaLaunchAttributeValue* value) {
  return enter<Needs::context>(
      OPENCUDART_CALL(hStream, attr, value), [&] { return check_stream_attribute(attr); },
      [&](const Driver& cu) -> Status {
        if (value == nullptr) return null_argument("value");
        return cu.StreamSetAttribute(hStream, as_driver(attr), as_driver(value));
      });
}
OPENCUDART_PER_THREAD(cudaStreamSetAttribute, _ptsz, 3)

cudaError_t cudaStreamCopyAttributes(cudaStream_t dst, cudaStream_t src) {
  return enter<Needs::context>(OPENCUDART_CALL(dst, src),
                               [&](const Driver& cu) { return cu.StreamCopyAttributes(dst, src); });
}
OPENCUDART_PER_THREAD(cudaStreamCopyAttributes, _ptsz, 2)

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return enter<Needs::context>(OPENCUDART_CALL(stream, event, Flags{flags, event_wait_flags}),
                               [&](const Driver& cu) { return cu.StreamWaitEvent(stream, event, flags); });
}
OPENCUDART_PER_THREAD(cudaStreamWaitEvent, _ptsz, 3)

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* userData,
                                  unsigned flags) {
  return enter<Needs::context>(
      OPENCUDART_CALL(stream, callback, userData, Flags{flags}), OPENCUDART_NOT_NULL(callback),
      [&](const Driver& cu) { return cu.StreamAddCallback(stream, as_driver(callback), userData, flags); });
}
OPENCUDART_PER_THREAD(cudaStreamAddCallback, _ptsz, 4)

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return enter<Needs::context>(OPENCUDART_CALL(stream, Waits{.polls = true}),
                               [&](const Driver& cu) { return cu.StreamQuery(stream); });
}
OPENCUDART_PER_THREAD(cudaStreamQuery, _ptsz, 1)

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return enter<Needs::context>(OPENCUDART_CALL(stream, Waits{}),
                               [&](const Driver& cu) { return cu.StreamSynchronize(stream); });
}
OPENCUDART_PER_THREAD(cudaStreamSynchronize, _ptsz, 1)

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return enter<Needs::context>(OPENCUDART_CALL(stream, mode), [&](const Driver& cu) {
    return begun(cu.StreamBeginCapture(stream, as_driver(mode)));
  });
}
OPENCUDART_PER_THREAD(cudaStreamBeginCapture, _ptsz, 2)

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph,
                                          const cudaGraphNode_t* dependencies,
                                          const cudaGraphEdgeData* dependencyData, size_t numDependencies,
                                          cudaStreamCaptureMode mode) {
  return enter<Needs::context>(
      OPENCUDART_CALL(stream, graph, dependencies, dependencyData, numDependencies, mode,
                      CapturesInto{graph}),
      [&](const Driver& cu) {
        return begun(cu.StreamBeginCaptureToGraph(stream, graph, dependencies, as_driver(dependencyData),
                                                  numDependencies, as_driver(mode)));
      });
}
OPENCUDART_PER_THREAD(cudaStreamBeginCaptureToGraph, _ptsz, 6)

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* pGraph) {
  return enter<Needs::context>(OPENCUDART_CALL(stream, Out{pGraph}, Acquires{Resource::graph, pGraph},
                                               FailsWith{cudaErrorInvalidValue}),
                               [&](const Driver& cu) { return ended(cu.StreamEndCapture(stream, pGraph)); });
}
OPENCUDART_PER_THREAD(cudaStreamEndCapture, _ptsz, 2)

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* pCaptureStatus) {
  return enter<Needs::context>(
      OPENCUDART_CALL(stream, Out{pCaptureStatus}), OPENCUDART_NOT_NULL(pCaptureStatus),
      [&](const Driver& cu) { return cu.StreamIsCapturing(stream, as_driver(pCaptureStatus)); });
}
OPENCUDART_PER_THREAD(cudaStreamIsCapturing, _ptsz, 2)

cudaError_t OPENCUDART_NEWEST(cudaStreamGetCaptureInfo,
                              _v3)(cudaStream_t stream, cudaStreamCaptureStatus* captureStatus_out,
                                   unsigned long long* id_out, cudaGraph_t* graph_out,
                                   const cudaGraphNode_t** dependencies_out,
                                   const cudaGraphEdgeData** edgeData_out, size_t* numDependencies_out) {
  return enter<Needs::context>(
      OPENCUDART_CALL(stream, Out{captureStatus_out}, Out{id_out}, Out{graph_out}, Out{dependencies_out},
                      Out{edgeData_out}, Out{numDependencies_out}),
      OPENCUDART_NOT_NULL(captureStatus_out), [&](const Driver& cu) {
        return cu.StreamGetCaptureInfo(stream, as_driver(captureStatus_out), as_driver(id_out), graph_out,
                                       dependencies_out, as_driver(edgeData_out), numDependencies_out);
      });
}
OPENCUDART_PER_THREAD(OPENCUDART_NEWEST(cudaStreamGetCaptureInfo, _v3), _ptsz, 7)

cudaError_t OPENCUDART_NEWEST(cudaStreamUpdateCaptureDependencies,
                              _v2)(cudaStream_t stream, cudaGraphNode_t* dependencies,
                                   const cudaGraphEdgeData* dependencyData, size_t numDependencies,
                                   unsigned flags) {
  return enter<Needs::context>(OPENCUDART_CALL(stream, Elements{dependencies}, dependencyData,
                                               numDependencies, Flags{flags, capture_dependency_flags}),
                               [&](const Driver& cu) {
                                 return cu.StreamUpdateCaptureDependencies(
                                     stream, dependencies, as_driver(dependencyData), numDependencies, flags);
                               });
}
OPENCUDART_PER_THREAD(OPENCUDART_NEWEST(cudaStreamUpdateCaptureDependencies, _v2), _ptsz, 5)

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{mode}), [&](const Driver& cu) -> Status {
    if (mode == nullptr) return null_argument("mode");
    return cu.ThreadExchangeStreamCaptureMode(as_driver(mode));
  });
}
