// OpenGL and EGL interoperability, on a headless EGL context. These cases need libEGL at run time.
#include <GL/gl.h>
#include <cuda_egl_interop.h>
#include <cuda_gl_interop.h>

#include "compat_tests/cases/runtime/effects/driver_calls.hpp"

using namespace compat;

// An EGL or OpenGL function, by its name and its type's.
#define GL(name, Type) reinterpret_cast<Type>(find(#name))

namespace {

void* find(const char* name) {
  static void* egl = dlopen("libEGL.so.1", RTLD_NOW);
  PREPARE(egl == nullptr);
  return reinterpret_cast<void*>(
      reinterpret_cast<PFNEGLGETPROCADDRESSPROC>(dlsym(egl, "eglGetProcAddress"))(name));
}

EGLDisplay open_display() {
  EGLDeviceEXT device = nullptr;
  PREPARE(!GL(eglQueryDevicesEXT, PFNEGLQUERYDEVICESEXTPROC)(1, &device, kept<EGLint>()));
  EGLDisplay display =
      GL(eglGetPlatformDisplayEXT, PFNEGLGETPLATFORMDISPLAYEXTPROC)(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
  PREPARE(!GL(eglInitialize, PFNEGLINITIALIZEPROC)(display, nullptr, nullptr));
  return display;
}

void start_opengl() {
  EGLDisplay display = open_display();
  PREPARE(!GL(eglBindAPI, PFNEGLBINDAPIPROC)(EGL_OPENGL_API));
  EGLContext context =
      GL(eglCreateContext, PFNEGLCREATECONTEXTPROC)(display, nullptr, EGL_NO_CONTEXT, nullptr);
  PREPARE(!GL(eglMakeCurrent, PFNEGLMAKECURRENTPROC)(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context));
}

GLuint a_buffer() {
  GLuint buffer = 0;
  GL(glCreateBuffers, PFNGLCREATEBUFFERSPROC)(1, &buffer);
  GL(glNamedBufferData, PFNGLNAMEDBUFFERDATAPROC)(buffer, 1024, pageable_ints(), GL_DYNAMIC_DRAW);
  return buffer;
}

std::string as_opengl_sees(GLuint buffer) {
  int* values = pageable_ints();
  GL(glGetNamedBufferSubData, PFNGLGETNAMEDBUFFERSUBDATAPROC)(buffer, 0, 16, values);
  return contents(values, 4);
}

std::string described(const cudaEglFrame& frame) {
  std::string line = words("type", frame.frameType, "colours", frame.eglColorFormat);
  for (unsigned plane = 0; plane < frame.planeCount; ++plane) {
    const cudaEglPlaneDesc& it = frame.planeDesc[plane];
    line = words(line, "|", it.width, it.height, it.depth, "pitch", it.pitch, "channels", it.numChannels,
                 it.channelDesc);
    const cudaPitchedPtr& memory = frame.frame.pPitch[plane];
    if (frame.frameType == cudaEglFrameTypePitch)
      line = words(line, "memory", memory.pitch, memory.xsize, memory.ysize);
  }
  return line;
}

cudaEglFrame a_frame(cudaEglColorFormat colours, unsigned planes, unsigned channels) {
  const int others = channels == 4 ? 8 : 0;
  cudaEglFrame frame{.planeCount = planes, .frameType = cudaEglFrameTypePitch, .eglColorFormat = colours};
  for (unsigned plane = 0; plane < planes; ++plane) {
    frame.planeDesc[plane] = {64,  32,       1,
                              512, channels, {8, others, others, others, cudaChannelFormatKindUnsigned}};
    frame.frame.pPitch[plane] = {device_ints(1 << 19, 40), 512, 64, 32};
  }
  return frame;
}

}  // namespace

COMPAT_CASE("graphics/a kernel writes to an OpenGL buffer, by the new calls and by the old", NEEDS_GPU) {
  start_opengl();
  unsigned count = 0;
  int device = -1;
  OBSERVE(cudaGLGetDevices(&count, &device, 1, cudaGLDeviceListAll));
  OBSERVE(count);
  OBSERVE(device);
  OBSERVE(cudaGLSetGLDevice(0));
  OBSERVE(primary_is_active());

  const GLuint buffer = a_buffer();
  cudaGraphicsResource_t resource = nullptr;
  void* memory = nullptr;
  size_t size = 0;
  OBSERVE(cudaGraphicsGLRegisterBuffer(&resource, buffer, cudaGraphicsRegisterFlagsNone));
  OBSERVE(cudaGraphicsResourceSetMapFlags(resource, cudaGraphicsMapFlagsNone));
  OBSERVE(cudaGraphicsResourceGetMappedPointer(&memory, &size, resource));
  OBSERVE(cudaGraphicsMapResources(1, &resource, nullptr));
  OBSERVE(cudaGraphicsMapResources(1, &resource, nullptr));
  OBSERVE(cudaGraphicsSubResourceGetMappedArray(kept<cudaArray_t>(), resource, 0, 0));
  OBSERVE(cudaGraphicsResourceGetMappedPointer(&memory, &size, resource));
  OBSERVE(size);
  kernels::launch_add(static_cast<int*>(memory), 2, 10);
  OBSERVE(cudaGraphicsUnmapResources(1, &resource, nullptr));
  OBSERVE(cudaGraphicsUnmapResources(1, &resource, nullptr));
  OBSERVE(as_opengl_sees(buffer));
  OBSERVE(cudaGraphicsUnregisterResource(resource));

  cudaStream_t stream = a_stream();
  OBSERVE(cudaGLRegisterBufferObject(buffer));
  OBSERVE(cudaGLSetBufferObjectMapFlags(buffer, cudaGLMapFlagsNone));
  OBSERVE(cudaGLMapBufferObject(&memory, buffer));
  kernels::launch_add(static_cast<int*>(memory), 3, 100);
  OBSERVE(cudaGLUnmapBufferObject(buffer));
  OBSERVE(cudaGLMapBufferObjectAsync(&memory, buffer, stream));
  kernels::launch_add(static_cast<int*>(memory), 1, 1000, stream);
  OBSERVE(cudaGLUnmapBufferObjectAsync(buffer, stream));
  OBSERVE(as_opengl_sees(buffer));
  OBSERVE(cudaGLUnregisterBufferObject(buffer));
  OBSERVE(cudaGLMapBufferObject(&memory, buffer));
}

COMPAT_CASE("graphics/an OpenGL texture maps as an array and as a mipmapped array", NEEDS_GPU) {
  start_opengl();
  GLuint texture = 0;
  GL(glCreateTextures, PFNGLCREATETEXTURESPROC)(GL_TEXTURE_2D, 1, &texture);
  GL(glTextureStorage2D, PFNGLTEXTURESTORAGE2DPROC)(texture, 2, GL_R32I, 4, 4);

  cudaGraphicsResource_t resource = nullptr;
  cudaArray_t array = nullptr;
  cudaMipmappedArray_t mipmap = nullptr;
  cudaChannelFormatDesc format{};
  cudaExtent extent{};
  PREPARE(cudaFree(nullptr));
  OBSERVE(cudaGraphicsGLRegisterImage(&resource, texture, GL_TEXTURE_2D, cudaGraphicsRegisterFlagsNone));
  OBSERVE(cudaGraphicsMapResources(1, &resource, nullptr));
  OBSERVE(cudaGraphicsResourceGetMappedMipmappedArray(&mipmap, resource));
  OBSERVE(cudaGetMipmappedArrayLevel(&array, mipmap, 0));
  OBSERVE(cudaArrayGetInfo(&format, &extent, nullptr, array));
  OBSERVE(words(format, extent));
  OBSERVE(cudaGraphicsSubResourceGetMappedArray(&array, resource, 0, 1));
  OBSERVE(cudaMemcpy2DToArray(array, 0, 0, pageable_ints(4, 60), 8, 8, 2, cudaMemcpyHostToDevice));
  OBSERVE(cudaGraphicsUnmapResources(1, &resource, nullptr));

  int* values = pageable_ints();
  GL(glGetTextureImage, PFNGLGETTEXTUREIMAGEPROC)(texture, 1, GL_RED_INTEGER, GL_INT, 16, values);
  OBSERVE(contents(values, 4));
}

COMPAT_CASE("graphics/frames pass through an EGL stream, and each plane is described", NEEDS_GPU) {
  EGLDisplay display = open_display();
  const std::array frames{
      a_frame(cudaEglColorFormatARGB, 1, 4), a_frame(cudaEglColorFormatYUV420Planar, 3, 1),
      a_frame(cudaEglColorFormatYUV420SemiPlanar, 2, 1), a_frame(cudaEglColorFormatYUV422Planar, 3, 1),
      a_frame(cudaEglColorFormatYUV444SemiPlanar, 2, 1)};
  for (cudaEglFrame frame : frames) {
    const std::array<EGLint, 3> queued{EGL_STREAM_FIFO_LENGTH_KHR, 2, EGL_NONE};
    EGLStreamKHR stream = GL(eglCreateStreamKHR, PFNEGLCREATESTREAMKHRPROC)(display, queued.data());
    cudaEglStreamConnection consumer = nullptr;
    cudaEglStreamConnection producer = nullptr;
    cudaGraphicsResource_t resource = nullptr;
    const bool planar = frame.planeCount > 1;
    OBSERVE(planar ? cudaEGLStreamConsumerConnect(&consumer, stream)
                   : cudaEGLStreamConsumerConnectWithFlags(&consumer, stream, cudaEglResourceLocationVidmem));
    OBSERVE(cudaEGLStreamProducerConnect(&producer, stream, 64, 32));

    // The consumer keeps a frame until it has the next, so two must pass before one comes back.
    for (int round = 0; round < 2; ++round) {
      cudaEglFrame received{};
      PREPARE(cudaEGLStreamProducerPresentFrame(&producer, frame, nullptr));
      PREPARE(cudaEGLStreamConsumerAcquireFrame(&consumer, &resource, nullptr, 100'000));
      PREPARE(cudaGraphicsResourceGetMappedEglFrame(&received, resource, 0, 0));
      OBSERVE(words(described(received), "holding", contents(received.frame.pPitch[0].ptr, 2)));
      OBSERVE(cudaEGLStreamConsumerReleaseFrame(&consumer, resource, nullptr));
      for (cudaPitchedPtr& plane : frame.frame.pPitch) plane.ptr = device_ints(1 << 19, 70);
    }
    frame = {};
    OBSERVE(cudaEGLStreamProducerReturnFrame(&producer, &frame, nullptr));
    OBSERVE(described(frame));
    OBSERVE(cudaEGLStreamProducerDisconnect(&producer));
    OBSERVE(cudaEGLStreamConsumerDisconnect(&consumer));
  }
}

COMPAT_CASE("graphics/an EGL image of a texture is registered, and maps as a frame", NEEDS_GPU) {
  start_opengl();
  GLuint texture = 0;
  GL(glCreateTextures, PFNGLCREATETEXTURESPROC)(GL_TEXTURE_2D, 1, &texture);
  GL(glTextureStorage2D, PFNGLTEXTURESTORAGE2DPROC)(texture, 1, GL_RGBA8, 64, 32);
  EGLImage image = GL(eglCreateImage, PFNEGLCREATEIMAGEPROC)(
      open_display(), GL(eglGetCurrentContext, PFNEGLGETCURRENTCONTEXTPROC)(), EGL_GL_TEXTURE_2D,
      reinterpret_cast<EGLClientBuffer>(uintptr_t{texture}), nullptr);
  PREPARE(image == EGL_NO_IMAGE);

  cudaGraphicsResource_t resource = nullptr;
  cudaEglFrame frame{};
  PREPARE(cudaFree(nullptr));
  OBSERVE(cudaGraphicsEGLRegisterImage(&resource, image, cudaGraphicsRegisterFlagsNone));
  OBSERVE(cudaGraphicsResourceGetMappedEglFrame(&frame, resource, 0, 0));
  OBSERVE(described(frame));
}

COMPAT_CASE("graphics/each end's leaving disconnects an EGL stream", NEEDS_GPU) {
  EGLDisplay display = open_display();
  for (const bool producer_leaves : {true, false}) {
    EGLStreamKHR stream = GL(eglCreateStreamKHR, PFNEGLCREATESTREAMKHRPROC)(display, nullptr);
    const auto is_disconnected = [&] {
      EGLint state = 0;
      PREPARE(
          !GL(eglQueryStreamKHR, PFNEGLQUERYSTREAMKHRPROC)(display, stream, EGL_STREAM_STATE_KHR, &state));
      return state == EGL_STREAM_STATE_DISCONNECTED_KHR;
    };
    cudaEglStreamConnection consumer = nullptr;
    cudaEglStreamConnection producer = nullptr;
    PREPARE(cudaEGLStreamConsumerConnect(&consumer, stream));
    PREPARE(cudaEGLStreamProducerConnect(&producer, stream, 64, 32));
    OBSERVE(is_disconnected());
    OBSERVE(producer_leaves ? cudaEGLStreamProducerDisconnect(&producer)
                            : cudaEGLStreamConsumerDisconnect(&consumer));
    OBSERVE(is_disconnected());
  }
}

COMPAT_CASE("graphics/a buffer's map flags and its unregistering reach the driver", NEEDS_GPU) {
  start_opengl();
  const GLuint buffer = a_buffer();
  cudaGraphicsResource_t resource = nullptr;
  PREPARE(cudaGraphicsGLRegisterBuffer(&resource, buffer, cudaGraphicsRegisterFlagsNone));
  OBSERVE(driver_call<std::pair<void*, unsigned>>("cuGraphicsResourceSetMapFlags", [&] {
            return cudaGraphicsResourceSetMapFlags(resource, cudaGraphicsMapFlagsReadOnly);
          }) == std::pair<void*, unsigned>(resource, CU_GRAPHICS_MAP_RESOURCE_FLAGS_READ_ONLY));
  OBSERVE(driver_call<void*>("cuGraphicsUnregisterResource",
                             [&] { return cudaGraphicsUnregisterResource(resource); }) == resource);
  PREPARE(cudaGLRegisterBufferObject(buffer));
  OBSERVE(driver_call<std::pair<GLuint, unsigned>>("cuGLSetBufferObjectMapFlags", [&] {
            return cudaGLSetBufferObjectMapFlags(buffer, cudaGLMapFlagsWriteDiscard);
          }) == std::pair<GLuint, unsigned>(buffer, cudaGLMapFlagsWriteDiscard));
}
