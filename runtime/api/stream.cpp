// Stream management, and capturing a stream's work as a graph.
#include "runtime/api/gate.hpp"
#include "runtime/convert/launches.hpp"
#include "runtime/core/release.hpp"
#include "runtime/memory/allocations.hpp"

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
  return enter<Needs::context>(OPENCUDART_CALL(pStream), [&](const Driver& cu) {
    return cu.StreamCreateWithPriority(pStream, cudaStreamDefault, 0);
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* pStream, unsigned flags) {
  return enter<Needs::context>(OPENCUDART_CALL(pStream, flags), [&](const Driver& cu) {
    return cu.StreamCreateWithPriority(pStream, flags, 0);
  });
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* pStream, unsigned flags, int priority) {
  return enter<Needs::context>(OPENCUDART_CALL(pStream, flags, priority), [&](const Driver& cu) {
    return cu.StreamCreateWithPriority(pStream, flags, priority);
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return enter<Needs::context>(OPENCUDART_CALL(stream),
                               [&](const Driver& cu) { return cu.StreamDestroy(stream); });
}

cudaError_t cudaStreamGetPriority(cudaStream_t hStream, int* priority) {
  return enter<Needs::context>(OPENCUDART_CALL(hStream, priority),
                               [&](const Driver& cu) { return cu.StreamGetPriority(hStream, priority); });
}

cudaError_t cudaStreamGetFlags(cudaStream_t hStream, unsigned* flags) {
  return enter<Needs::context>(OPENCUDART_CALL(hStream, flags),
                               [&](const Driver& cu) { return cu.StreamGetFlags(hStream, flags); });
}

cudaError_t cudaStreamGetId(cudaStream_t hStream, unsigned long long* streamId) {
  return enter<Needs::context>(OPENCUDART_CALL(hStream, streamId),
                               [&](const Driver& cu) { return cu.StreamGetId(hStream, streamId); });
}

cudaError_t cudaStreamGetDevice(cudaStream_t hStream, int* device) {
  return enter<Needs::context_if_asked>(OPENCUDART_CALL(hStream, device), [&](const Driver& cu) -> Status {
    if (device == nullptr) return null_argument("device");
    return cu.StreamGetDevice(hStream, device);
  });
}

cudaError_t cudaStreamGetAttribute(cudaStream_t hStream, cudaLaunchAttributeID attr,
                                   cudaLaunchAttributeValue* value_out) {
  return enter<Needs::context>(OPENCUDART_CALL(hStream, attr, value_out), [&](const Driver& cu) -> Status {
    if (value_out == nullptr) return null_argument("value_out");
    return cu.StreamGetAttribute(hStream, as_driver(attr), as_driver(value_out));
  });
}

cudaError_t cudaStreamSetAttribute(cudaStream_t hStream, cudaLaunchAttributeID attr,
                                   const cudaLaunchAttributeValue* value) {
  return enter<Needs::context>(
      OPENCUDART_CALL(hStream, attr, value), [&] { return check_stream_attribute(attr); },
      [&](const Driver& cu) -> Status {
        if (value == nullptr) return null_argument("value");
        return cu.StreamSetAttribute(hStream, as_driver(attr), as_driver(value));
      });
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t dst, cudaStream_t src) {
  return enter<Needs::context>(OPENCUDART_CALL(dst, src),
                               [&](const Driver& cu) { return cu.StreamCopyAttributes(dst, src); });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return enter<Needs::context>(OPENCUDART_CALL(stream, event, flags),
                               [&](const Driver& cu) { return cu.StreamWaitEvent(stream, event, flags); });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* userData,
                                  unsigned flags) {
  return enter<Needs::context>(
      OPENCUDART_CALL(stream, callback, userData, flags), OPENCUDART_NOT_NULL(callback),
      [&](const Driver& cu) { return cu.StreamAddCallback(stream, as_driver(callback), userData, flags); });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return enter<Needs::context>(OPENCUDART_CALL(stream),
                               [&](const Driver& cu) { return cu.StreamQuery(stream); });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return enter<Needs::context>(OPENCUDART_CALL(stream),
                               [&](const Driver& cu) { return cu.StreamSynchronize(stream); });
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return enter<Needs::context>(OPENCUDART_CALL(stream, mode), [&](const Driver& cu) {
    return begun(cu.StreamBeginCapture(stream, as_driver(mode)));
  });
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph,
                                          const cudaGraphNode_t* dependencies,
                                          const cudaGraphEdgeData* dependencyData, size_t numDependencies,
                                          cudaStreamCaptureMode mode) {
  return enter<Needs::context>(
      OPENCUDART_CALL(stream, graph, dependencies, dependencyData, numDependencies, mode),
      [&](const Driver& cu) {
        return begun(cu.StreamBeginCaptureToGraph(stream, graph, dependencies, as_driver(dependencyData),
                                                  numDependencies, as_driver(mode)));
      });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* pGraph) {
  return enter<Needs::context>(OPENCUDART_CALL(stream, pGraph),
                               [&](const Driver& cu) { return ended(cu.StreamEndCapture(stream, pGraph)); });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* pCaptureStatus) {
  return enter<Needs::context>(
      OPENCUDART_CALL(stream, pCaptureStatus), OPENCUDART_NOT_NULL(pCaptureStatus),
      [&](const Driver& cu) { return cu.StreamIsCapturing(stream, as_driver(pCaptureStatus)); });
}

cudaError_t OPENCUDART_NEWEST(cudaStreamGetCaptureInfo,
                              _v3)(cudaStream_t stream, cudaStreamCaptureStatus* captureStatus_out,
                                   unsigned long long* id_out, cudaGraph_t* graph_out,
                                   const cudaGraphNode_t** dependencies_out,
                                   const cudaGraphEdgeData** edgeData_out, size_t* numDependencies_out) {
  return enter<Needs::context>(OPENCUDART_CALL(stream, captureStatus_out, id_out, graph_out, dependencies_out,
                                               edgeData_out, numDependencies_out),
                               OPENCUDART_NOT_NULL(captureStatus_out), [&](const Driver& cu) {
                                 return cu.StreamGetCaptureInfo(
                                     stream, as_driver(captureStatus_out), as_driver(id_out), graph_out,
                                     dependencies_out, as_driver(edgeData_out), numDependencies_out);
                               });
}

cudaError_t OPENCUDART_NEWEST(cudaStreamUpdateCaptureDependencies,
                              _v2)(cudaStream_t stream, cudaGraphNode_t* dependencies,
                                   const cudaGraphEdgeData* dependencyData, size_t numDependencies,
                                   unsigned flags) {
  return enter<Needs::context>(OPENCUDART_CALL(stream, dependencies, dependencyData, numDependencies, flags),
                               [&](const Driver& cu) {
                                 return cu.StreamUpdateCaptureDependencies(
                                     stream, dependencies, as_driver(dependencyData), numDependencies, flags);
                               });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return enter<Needs::context>(OPENCUDART_CALL(mode), [&](const Driver& cu) -> Status {
    if (mode == nullptr) return null_argument("mode");
    return cu.ThreadExchangeStreamCaptureMode(as_driver(mode));
  });
}
