// EGL interoperability.
#include "runtime/api/gate.hpp"

#pragma GCC visibility push(default)
#include <cuda_egl_interop.h>
#pragma GCC visibility pop
#include <cudaEGLTypedefs.h>

#include "runtime/convert/egl_frames.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

namespace {

Status hand_over(const CUeglFrame& frame, cudaEglFrame* out) {
  return out != nullptr ? to_runtime(frame).store(out) : null_argument("the frame");
}

}  // namespace

cudaError_t cudaGraphicsEGLRegisterImage(cudaGraphicsResource_t* pCudaResource, EGLImageKHR image,
                                         unsigned flags) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{pCudaResource}, image, Flags{flags, graphics_register_flags},
                      Acquires{Resource::graphics_resource, pCudaResource}),
      [&](const Driver& cu) {
        return OPENCUDART_FIND(cu, GraphicsEGLRegisterImage, 7000)(as_driver(pCudaResource), image, flags);
      });
}

cudaError_t cudaGraphicsResourceGetMappedEglFrame(cudaEglFrame* eglFrame, cudaGraphicsResource_t resource,
                                                  unsigned index, unsigned mipLevel) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{eglFrame}, resource, index, mipLevel), [&](const Driver& cu) -> Status {
        return Result<CUeglFrame>::from(OPENCUDART_FIND(cu, GraphicsResourceGetMappedEglFrame, 7000),
                                        as_driver(resource), index, mipLevel)
            .then([&](const CUeglFrame& frame) { return hand_over(frame, eglFrame); });
      });
}

// Only Tegra's drivers have this. Elsewhere the refusal does not even become the last error.
cudaError_t cudaEventCreateFromEGLSync(cudaEvent_t* phEvent, EGLSyncKHR eglSync, unsigned flags) {
  return enter_unrecorded(
      OPENCUDART_CALL(Out{phEvent}, eglSync, Flags{flags}, Acquires{Resource::event, phEvent}),
      [] { return refuse(cudaErrorNotSupported, "only Tegra's drivers make events from EGL syncs").code(); });
}

cudaError_t cudaEGLStreamConsumerConnect(cudaEglStreamConnection* conn, EGLStreamKHR eglStream) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{conn}, eglStream), [&](const Driver& cu) {
    return OPENCUDART_FIND(cu, EGLStreamConsumerConnect, 7000)(conn, eglStream);
  });
}

cudaError_t cudaEGLStreamConsumerConnectWithFlags(cudaEglStreamConnection* conn, EGLStreamKHR eglStream,
                                                  unsigned flags) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{conn}, eglStream, Flags{flags}), [&](const Driver& cu) {
    return OPENCUDART_FIND(cu, EGLStreamConsumerConnectWithFlags, 8000)(conn, eglStream, flags);
  });
}

cudaError_t cudaEGLStreamConsumerDisconnect(cudaEglStreamConnection* conn) {
  return enter<Needs::context>(OPENCUDART_CALL(In{conn}), [&](const Driver& cu) {
    return OPENCUDART_FIND(cu, EGLStreamConsumerDisconnect, 7000)(conn);
  });
}

cudaError_t cudaEGLStreamConsumerAcquireFrame(cudaEglStreamConnection* conn,
                                              cudaGraphicsResource_t* pCudaResource, cudaStream_t* pStream,
                                              unsigned timeout) {
  return enter<Needs::context>(OPENCUDART_CALL(In{conn}, Out{pCudaResource}, In{pStream}, timeout),
                               [&](const Driver& cu) {
                                 return OPENCUDART_FIND(cu, EGLStreamConsumerAcquireFrame, 7000)(
                                     conn, as_driver(pCudaResource), pStream, timeout);
                               });
}

cudaError_t cudaEGLStreamConsumerReleaseFrame(cudaEglStreamConnection* conn,
                                              cudaGraphicsResource_t pCudaResource, cudaStream_t* pStream) {
  return enter<Needs::context>(OPENCUDART_CALL(In{conn}, pCudaResource, In{pStream}), [&](const Driver& cu) {
    return OPENCUDART_FIND(cu, EGLStreamConsumerReleaseFrame, 7000)(conn, as_driver(pCudaResource), pStream);
  });
}

cudaError_t cudaEGLStreamProducerConnect(cudaEglStreamConnection* conn, EGLStreamKHR eglStream, EGLint width,
                                         EGLint height) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{conn}, eglStream, width, height), [&](const Driver& cu) {
    return OPENCUDART_FIND(cu, EGLStreamProducerConnect, 7000)(conn, eglStream, width, height);
  });
}

cudaError_t cudaEGLStreamProducerDisconnect(cudaEglStreamConnection* conn) {
  return enter<Needs::context>(OPENCUDART_CALL(In{conn}), [&](const Driver& cu) {
    return OPENCUDART_FIND(cu, EGLStreamProducerDisconnect, 7000)(conn);
  });
}

cudaError_t cudaEGLStreamProducerPresentFrame(cudaEglStreamConnection* conn, cudaEglFrame eglframe,
                                              cudaStream_t* pStream) {
  return enter<Needs::context>(
      OPENCUDART_CALL(In{conn}, eglframe, In{pStream}), [&](const Driver& cu) -> Status {
        return to_driver(eglframe).then([&](const CUeglFrame& frame) {
          return OPENCUDART_FIND(cu, EGLStreamProducerPresentFrame, 7000)(conn, frame, pStream);
        });
      });
}

cudaError_t cudaEGLStreamProducerReturnFrame(cudaEglStreamConnection* conn, cudaEglFrame* eglframe,
                                             cudaStream_t* pStream) {
  return enter<Needs::context>(
      OPENCUDART_CALL(In{conn}, Out{eglframe}, In{pStream}),
      [&] { return eglframe != nullptr ? ok : refuse(cudaErrorInvalidResourceHandle, "eglframe is null"); },
      [&](const Driver& cu) -> Status {
        CUeglFrame frame{};
        const Status returned =
            OPENCUDART_FIND(cu, EGLStreamProducerReturnFrame, 7000)(conn, &frame, pStream);
        return returned ? hand_over(frame, eglframe) : returned;
      });
}
