// VDPAU interoperability.
#include "runtime/api/gate.hpp"
#include "runtime/api/interop/graphics.hpp"

#pragma GCC visibility push(default)
#include <cuda_vdpau_interop.h>
#pragma GCC visibility pop
#include <cudaVDPAUTypedefs.h>

using namespace opencudart;
using namespace opencudart::runtime;

cudaError_t cudaVDPAUGetDevice(int* device, VdpDevice vdpDevice, VdpGetProcAddress* vdpGetProcAddress) {
  return enter<Needs::driver>(
      OPENCUDART_CALL(Out{device}, vdpDevice, vdpGetProcAddress), [&](const Driver& cu) {
        return OPENCUDART_FIND(cu, VDPAUGetDevice, 3010)(device, vdpDevice, vdpGetProcAddress);
      });
}

cudaError_t cudaVDPAUSetVDPAUDevice(int device, VdpDevice vdpDevice, VdpGetProcAddress* vdpGetProcAddress) {
  return enter<Needs::driver>(
      OPENCUDART_CALL(device, vdpDevice, vdpGetProcAddress), [&](const Driver& cu) -> Status {
        if (Status unused = check_device_is_unused(cu, device); !unused) return unused;
        if (vdpGetProcAddress == nullptr) return null_argument("vdpGetProcAddress");
        // The public driver ties a context to a VDPAU device only as it creates one.
        CUcontext context = nullptr;
        return OPENCUDART_FIND(cu, VDPAUCtxCreate, 3020)(&context, 0, device, vdpDevice, vdpGetProcAddress);
      });
}

cudaError_t cudaGraphicsVDPAURegisterVideoSurface(cudaGraphicsResource_t* resource,
                                                  VdpVideoSurface vdpSurface, unsigned flags) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{resource}, vdpSurface, Flags{flags},
                                               Acquires{Resource::graphics_resource, resource}),
                               [&](const Driver& cu) {
                                 return OPENCUDART_FIND(cu, GraphicsVDPAURegisterVideoSurface, 3010)(
                                     as_driver(resource), vdpSurface, flags);
                               });
}

cudaError_t cudaGraphicsVDPAURegisterOutputSurface(cudaGraphicsResource_t* resource,
                                                   VdpOutputSurface vdpSurface, unsigned flags) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{resource}, vdpSurface, Flags{flags},
                                               Acquires{Resource::graphics_resource, resource}),
                               [&](const Driver& cu) {
                                 return OPENCUDART_FIND(cu, GraphicsVDPAURegisterOutputSurface, 3010)(
                                     as_driver(resource), vdpSurface, flags);
                               });
}
