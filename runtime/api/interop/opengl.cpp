// OpenGL interoperability.
#include <GL/gl.h>  // On ARM64, NVIDIA's header leaves this to us.

#include "runtime/api/gate.hpp"
#include "runtime/api/interop/graphics.hpp"

#pragma GCC visibility push(default)
#include <cuda_gl_interop.h>
#pragma GCC visibility pop
#include <cudaGLTypedefs.h>

using namespace opencudart;
using namespace opencudart::runtime;

cudaError_t cudaGLGetDevices(unsigned* pCudaDeviceCount, int* pCudaDevices, unsigned cudaDeviceCount,
                             cudaGLDeviceList deviceList) {
  return enter<Needs::driver>(
      OPENCUDART_CALL(Out{pCudaDeviceCount}, Elements{pCudaDevices}, cudaDeviceCount, deviceList),
      [&](const Driver& cu) -> Status {
        static_assert(int{cudaGLDeviceListNextFrame} == int{CU_GL_DEVICE_LIST_NEXT_FRAME});
        if (deviceList < cudaGLDeviceListAll || deviceList > cudaGLDeviceListNextFrame) {
          return refuse(cudaErrorInvalidValue, "{} is not a cudaGLDeviceList", static_cast<int>(deviceList));
        }
        return OPENCUDART_FIND(cu, GLGetDevices, 6050)(pCudaDeviceCount, pCudaDevices, cudaDeviceCount,
                                                       static_cast<CUGLDeviceList>(deviceList));
      });
}

cudaError_t cudaGraphicsGLRegisterImage(cudaGraphicsResource_t* resource, GLuint image, GLenum target,
                                        unsigned flags) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{resource}, image, target, Flags{flags, graphics_register_flags},
                      Acquires{Resource::graphics_resource, resource}),
      [&](const Driver& cu) {
        return OPENCUDART_FIND(cu, GraphicsGLRegisterImage, 3000)(as_driver(resource), image, target, flags);
      });
}

cudaError_t cudaGraphicsGLRegisterBuffer(cudaGraphicsResource_t* resource, GLuint buffer, unsigned flags) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{resource}, buffer, Flags{flags, graphics_register_flags},
                                               Acquires{Resource::graphics_resource, resource}),
                               [&](const Driver& cu) {
                                 return OPENCUDART_FIND(cu, GraphicsGLRegisterBuffer, 3000)(
                                     as_driver(resource), buffer, flags);
                               });
}

cudaError_t cudaGLSetGLDevice(int device) {
  return enter<Needs::driver>(OPENCUDART_CALL(device), [&](const Driver& cu) {
    const Status unused = check_device_is_unused(cu, device);
    return unused ? choose_device(cu, this_thread(), device) : unused;
  });
}

cudaError_t cudaGLRegisterBufferObject(GLuint bufObj) {
  return enter<Needs::context>(OPENCUDART_CALL(bufObj), [&](const Driver& cu) {
    return OPENCUDART_FIND(cu, GLRegisterBufferObject, 2000)(bufObj);
  });
}

cudaError_t cudaGLUnregisterBufferObject(GLuint bufObj) {
  return enter<Needs::context>(OPENCUDART_CALL(bufObj), [&](const Driver& cu) -> Status {
    // A fault, and then the lack of a current OpenGL context, come before the buffer's being unknown.
    unsigned long long id = 0;
    if (Status healthy = cu.CtxGetId(nullptr, &id); !healthy) return healthy;
    unsigned count = 0;
    int device = 0;
    const Status has_context =
        OPENCUDART_FIND(cu, GLGetDevices, 6050)(&count, &device, 1, CU_GL_DEVICE_LIST_ALL);
    if (!has_context) return has_context;
    return OPENCUDART_FIND(cu, GLUnregisterBufferObject, 2000)(bufObj);
  });
}

cudaError_t cudaGLSetBufferObjectMapFlags(GLuint bufObj, unsigned flags) {
  return enter<Needs::context>(OPENCUDART_CALL(bufObj, Flags{flags}), [&](const Driver& cu) {
    return OPENCUDART_FIND(cu, GLSetBufferObjectMapFlags, 2030)(bufObj, flags);
  });
}

cudaError_t cudaGLMapBufferObject(void** devPtr, GLuint bufObj) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{devPtr}, bufObj), [&](const Driver& cu) {
    size_t size = 0;
    return OPENCUDART_FIND(cu, GLMapBufferObject, 3020)(as_driver(devPtr), &size, bufObj);
  });
}

cudaError_t cudaGLMapBufferObjectAsync(void** devPtr, GLuint bufObj, cudaStream_t stream) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{devPtr}, bufObj, stream), [&](const Driver& cu) {
    size_t size = 0;
    return OPENCUDART_FIND(cu, GLMapBufferObjectAsync, 3020)(as_driver(devPtr), &size, bufObj, stream);
  });
}

cudaError_t cudaGLUnmapBufferObject(GLuint bufObj) {
  return enter<Needs::context>(OPENCUDART_CALL(bufObj), [&](const Driver& cu) {
    return OPENCUDART_FIND(cu, GLUnmapBufferObject, 2000)(bufObj);
  });
}

cudaError_t cudaGLUnmapBufferObjectAsync(GLuint bufObj, cudaStream_t stream) {
  return enter<Needs::context>(OPENCUDART_CALL(bufObj, stream), [&](const Driver& cu) {
    return OPENCUDART_FIND(cu, GLUnmapBufferObjectAsync, 2030)(bufObj, stream);
  });
}
