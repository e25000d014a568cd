// Graphics, external resources and other processes.
#include <cudaEGL.h>
#include <cudaEGLTypedefs.h>
#include <cudaGL.h>
#include <cudaGLTypedefs.h>
#include <vdpau/vdpau.h>

// These need the one above.
#include <cudaVDPAU.h>
#include <cudaVDPAUTypedefs.h>

#include "driver_layer/interposer/interpose.hpp"

namespace opencudart::interposer {

OPENCUDART_INTERPOSE(cuIpcGetEventHandle, , 4010, (pHandle, event), Out{pHandle}, event)
OPENCUDART_INTERPOSE(cuIpcOpenEventHandle, , 4010, (phEvent, handle), Out{phEvent}, handle,
                     Acquires{Resource::event, phEvent})
OPENCUDART_INTERPOSE(cuIpcGetMemHandle, , 4010, (pHandle, dptr), Out{pHandle}, dptr)
OPENCUDART_INTERPOSE(cuIpcOpenMemHandle, _v2, 11000, (pdptr, handle, flags), Out{pdptr}, handle, flags,
                     Acquires{Resource::imported_memory, pdptr})
OPENCUDART_INTERPOSE(cuIpcCloseMemHandle, , 4010, (dptr), dptr, Releases{Resource::imported_memory, dptr})
OPENCUDART_INTERPOSE(cuImportExternalMemory, , 10000, (extMem_out, memHandleDesc), Out{extMem_out},
                     memHandleDesc, Acquires{Resource::external_memory, extMem_out})
OPENCUDART_INTERPOSE(cuExternalMemoryGetMappedBuffer, , 10000, (devPtr, extMem, bufferDesc), Out{devPtr},
                     extMem, bufferDesc, Acquires{Resource::imported_memory, devPtr})
OPENCUDART_INTERPOSE(cuExternalMemoryGetMappedMipmappedArray, , 10000, (mipmap, extMem, mipmapDesc),
                     Out{mipmap}, extMem, mipmapDesc, Acquires{Resource::array, mipmap})
OPENCUDART_INTERPOSE(cuDestroyExternalMemory, , 10000, (extMem), extMem,
                     Releases{Resource::external_memory, extMem})
OPENCUDART_INTERPOSE(cuImportExternalSemaphore, , 10000, (extSem_out, semHandleDesc), Out{extSem_out},
                     semHandleDesc, Acquires{Resource::external_semaphore, extSem_out})
OPENCUDART_INTERPOSE(cuDestroyExternalSemaphore, , 10000, (extSem), extSem,
                     Releases{Resource::external_semaphore, extSem})
OPENCUDART_INTERPOSE(cuGraphicsUnregisterResource, , 3000, (resource), resource,
                     Releases{Resource::graphics_resource, resource})
OPENCUDART_INTERPOSE(cuGraphicsSubResourceGetMappedArray, , 3000, (pArray, resource, arrayIndex, mipLevel),
                     Out{pArray}, resource, arrayIndex, mipLevel)
OPENCUDART_INTERPOSE(cuGraphicsResourceGetMappedMipmappedArray, , 5000, (pMipmappedArray, resource),
                     Out{pMipmappedArray}, resource)
OPENCUDART_INTERPOSE(cuGraphicsResourceGetMappedPointer, _v2, 3020, (pDevPtr, pSize, resource), Out{pDevPtr},
                     Out{pSize}, resource)
OPENCUDART_INTERPOSE(cuGraphicsResourceSetMapFlags, _v2, 6050, (resource, flags), resource, flags)
OPENCUDART_INTERPOSE_PER_THREAD(cuGraphicsMapResources, , 3000, _ptsz, 7000, (count, resources, hStream),
                                count, Elements{resources}, hStream)
OPENCUDART_INTERPOSE_PER_THREAD(cuGraphicsUnmapResources, , 3000, _ptsz, 7000, (count, resources, hStream),
                                count, Elements{resources}, hStream)
OPENCUDART_INTERPOSE_PER_THREAD(cuSignalExternalSemaphoresAsync, , 10000, _ptsz, 10000,
                                (extSemArray, paramsArray, numExtSems, stream), extSemArray, paramsArray,
                                numExtSems, stream)
OPENCUDART_INTERPOSE_PER_THREAD(cuWaitExternalSemaphoresAsync, , 10000, _ptsz, 10000,
                                (extSemArray, paramsArray, numExtSems, stream), extSemArray, paramsArray,
                                numExtSems, stream)
OPENCUDART_INTERPOSE(cuGraphicsGLRegisterBuffer, , 3000, (pCudaResource, buffer, flags), Out{pCudaResource},
                     buffer, flags, Acquires{Resource::graphics_resource, pCudaResource})
OPENCUDART_INTERPOSE(cuGraphicsGLRegisterImage, , 3000, (pCudaResource, image, target, flags),
                     Out{pCudaResource}, image, target, flags,
                     Acquires{Resource::graphics_resource, pCudaResource})
OPENCUDART_INTERPOSE(cuGLGetDevices, _v2, 6050, (pCudaDeviceCount, pCudaDevices, cudaDeviceCount, deviceList),
                     Out{pCudaDeviceCount}, Elements{pCudaDevices}, cudaDeviceCount, deviceList)
OPENCUDART_INTERPOSE(cuGLCtxCreate, _v2, 3020, (pCtx, flags, device), Out{pCtx}, flags, device,
                     Acquires{Resource::context, pCtx})
OPENCUDART_INTERPOSE(cuGLInit, , 2000, ())
OPENCUDART_INTERPOSE(cuGLRegisterBufferObject, , 2000, (buffer), buffer)
OPENCUDART_INTERPOSE(cuGLUnmapBufferObject, , 2000, (buffer), buffer)
OPENCUDART_INTERPOSE(cuGLUnregisterBufferObject, , 2000, (buffer), buffer)
OPENCUDART_INTERPOSE(cuGLSetBufferObjectMapFlags, , 2030, (buffer, flags), buffer, flags)
OPENCUDART_INTERPOSE(cuGLUnmapBufferObjectAsync, , 2030, (buffer, hStream), buffer, hStream)
OPENCUDART_INTERPOSE_PER_THREAD(cuGLMapBufferObject, _v2, 3020, _ptds, 7000, (dptr, size, buffer), Out{dptr},
                                Out{size}, buffer)
OPENCUDART_INTERPOSE_PER_THREAD(cuGLMapBufferObjectAsync, _v2, 3020, _ptsz, 7000,
                                (dptr, size, buffer, hStream), Out{dptr}, Out{size}, buffer, hStream)
OPENCUDART_INTERPOSE(cuGraphicsEGLRegisterImage, , 7000, (pCudaResource, image, flags), Out{pCudaResource},
                     image, flags, Acquires{Resource::graphics_resource, pCudaResource})
OPENCUDART_INTERPOSE(cuEGLStreamConsumerConnect, , 7000, (conn, stream), Out{conn}, stream)
OPENCUDART_INTERPOSE(cuEGLStreamConsumerConnectWithFlags, , 8000, (conn, stream, flags), Out{conn}, stream,
                     flags)
OPENCUDART_INTERPOSE(cuEGLStreamConsumerDisconnect, , 7000, (conn), In{conn})
OPENCUDART_INTERPOSE(cuEGLStreamConsumerAcquireFrame, , 7000, (conn, pCudaResource, pStream, timeout),
                     In{conn}, Out{pCudaResource}, In{pStream}, timeout)
OPENCUDART_INTERPOSE(cuEGLStreamConsumerReleaseFrame, , 7000, (conn, pCudaResource, pStream), In{conn},
                     pCudaResource, In{pStream})
OPENCUDART_INTERPOSE(cuEGLStreamProducerConnect, , 7000, (conn, stream, width, height), Out{conn}, stream,
                     width, height)
OPENCUDART_INTERPOSE(cuEGLStreamProducerDisconnect, , 7000, (conn), In{conn})
OPENCUDART_INTERPOSE(cuEGLStreamProducerPresentFrame, , 7000, (conn, eglframe, pStream), In{conn}, eglframe,
                     In{pStream})
OPENCUDART_INTERPOSE(cuEGLStreamProducerReturnFrame, , 7000, (conn, eglframe, pStream), In{conn},
                     Out{eglframe}, In{pStream})
OPENCUDART_INTERPOSE(cuGraphicsResourceGetMappedEglFrame, , 7000, (eglFrame, resource, index, mipLevel),
                     Out{eglFrame}, resource, index, mipLevel)
OPENCUDART_INTERPOSE(cuEventCreateFromEGLSync, , 9000, (phEvent, eglSync, flags), Out{phEvent}, eglSync,
                     flags, Acquires{Resource::event, phEvent})
OPENCUDART_INTERPOSE(cuVDPAUGetDevice, , 3010, (pDevice, vdpDevice, vdpGetProcAddress), Out{pDevice},
                     vdpDevice, vdpGetProcAddress)
OPENCUDART_INTERPOSE(cuVDPAUCtxCreate, _v2, 3020, (pCtx, flags, device, vdpDevice, vdpGetProcAddress),
                     Out{pCtx}, flags, device, vdpDevice, vdpGetProcAddress,
                     Acquires{Resource::context, pCtx})
OPENCUDART_INTERPOSE(cuGraphicsVDPAURegisterVideoSurface, , 3010, (pCudaResource, vdpSurface, flags),
                     Out{pCudaResource}, vdpSurface, flags,
                     Acquires{Resource::graphics_resource, pCudaResource})
OPENCUDART_INTERPOSE(cuGraphicsVDPAURegisterOutputSurface, , 3010, (pCudaResource, vdpSurface, flags),
                     Out{pCudaResource}, vdpSurface, flags,
                     Acquires{Resource::graphics_resource, pCudaResource})

}  // namespace opencudart::interposer
