// Calls about what only a GPU has. Where the other party cannot be had (a semaphore, a graphics API, an EGL
// stream), the call is as good as it can be made, and the trials see its error paths alone.
#include <GL/gl.h>
#include <cuda_egl_interop.h>
#include <cuda_gl_interop.h>
#include <cuda_vdpau_interop.h>

#include "compat_tests/cases/runtime/support/sample_graph.hpp"
#include "compat_tests/cases/runtime/support/shared_memory.hpp"
#include "compat_tests/cases/runtime/sweeps/calls.hpp"

namespace compat {
namespace {

constexpr cudaMemAllocationHandleType as_file = cudaMemHandleTypePosixFileDescriptor;

// The interop headers bring in C++ overloads of these two; a row needs the C function.
using ClusterQuery = cudaError_t (*)(int*, const void*, const cudaLaunchConfig_t*);
constexpr ClusterQuery cudaOccupancyMaxPotentialClusterSize = ::cudaOccupancyMaxPotentialClusterSize;
constexpr ClusterQuery cudaOccupancyMaxActiveClusters = ::cudaOccupancyMaxActiveClusters;

cudaLaunchConfig_t* in_clusters() {
  auto* cluster = kept(cudaLaunchAttribute{cudaLaunchAttributeClusterDimension});
  cluster->val.clusterDim = {2, 1, 1};
  return kept(cudaLaunchConfig_t{4, 32, 0, nullptr, cluster, 1});
}

void* exported_pool() {
  int file = -1;
  PREPARE(cudaMemPoolExportToShareableHandle(&file, a_pool(as_file), as_file, 0));
  return reinterpret_cast<void*>(static_cast<intptr_t>(file));
}

void* shareable_memory() {
  cudaMemPool_t pool = a_pool(as_file);
  void* memory = nullptr;
  PREPARE(cudaMemPoolExportToShareableHandle(kept<int>(), pool, as_file, 0));
  PREPARE(cudaMallocFromPoolAsync(&memory, 1024, pool, nullptr));
  return memory;
}

cudaExternalSemaphoreHandleDesc* no_semaphore() {
  return kept(cudaExternalSemaphoreHandleDesc{cudaExternalSemaphoreHandleTypeOpaqueFd, {-1}});
}

cudaGraphNode_t* node() { return kept<cudaGraphNode_t>(); }
cudaGraphNode_t other_node() { return SampleGraph{}.empty; }
cudaGraphExec_t executable() { return instantiated(a_graph()); }
cudaGraphicsResource_t* resource() { return kept<cudaGraphicsResource_t>(); }
cudaEglStreamConnection* connection() { return kept<cudaEglStreamConnection>(); }
auto* signals() { return kept<cudaExternalSemaphoreSignalNodeParams>(); }
auto* waits() { return kept<cudaExternalSemaphoreWaitNodeParams>(); }

std::vector<Row> gpu_only_calls() {
  return {
      CALL(cudaOccupancyMaxPotentialClusterSize, kept<int>(), kernels::add, in_clusters()),
      CALL(cudaOccupancyMaxActiveClusters, kept<int>(), kernels::add, in_clusters()),
      CALL(cudaDeviceGetNvSciSyncAttributes, nullptr, 0, cudaNvSciSyncAttrSignal),
      CALL(cudaGetExportTable, kept<const void*>(), kept<cudaUUID_t>()),

      CALL(cudaIpcGetEventHandle, kept<cudaIpcEventHandle_t>(),
           an_event(cudaEventInterprocess | cudaEventDisableTiming)),
      CALL(cudaIpcOpenEventHandle, kept<cudaEvent_t>(), {}),
      CALL(cudaIpcGetMemHandle, kept<cudaIpcMemHandle_t>(), device_ints()),
      CALL(cudaIpcOpenMemHandle, kept<void*>(), {}, cudaIpcMemLazyEnablePeerAccess),
      CALL(cudaIpcCloseMemHandle, device_ints()),
      CALL(cudaMemPoolExportToShareableHandle, kept<int>(), a_pool(as_file), as_file, 0),
      CALL(cudaMemPoolImportFromShareableHandle, kept<cudaMemPool_t>(), fixed(exported_pool()), as_file, 0),
      CALL(cudaMemPoolExportPointer, kept<cudaMemPoolPtrExportData>(), shareable_memory()),
      CALL(cudaMemPoolImportPointer, kept<void*>(), a_pool(as_file), kept<cudaMemPoolPtrExportData>()),

      CALL(cudaImportExternalMemory, kept<cudaExternalMemory_t>(), kept(ExportedMemory{}.description)),
      CALL(cudaExternalMemoryGetMappedBuffer, kept<void*>(), ExportedMemory{}.imported(),
           kept(cudaExternalMemoryBufferDesc{0, 4096})),
      CALL(cudaExternalMemoryGetMappedMipmappedArray, kept<cudaMipmappedArray_t>(),
           ExportedMemory{}.imported(),
           kept(cudaExternalMemoryMipmappedArrayDesc{0, int_channel, {8, 8, 0}, 0, 1})),
      CALL(cudaDestroyExternalMemory, ExportedMemory{}.imported()),
      CALL(cudaImportExternalSemaphore, kept<cudaExternalSemaphore_t>(), no_semaphore()),
      CALL(cudaSignalExternalSemaphoresAsync, kept<cudaExternalSemaphore_t>(),
           kept<cudaExternalSemaphoreSignalParams>(), fixed(0), the_stream()),
      CALL(cudaWaitExternalSemaphoresAsync, kept<cudaExternalSemaphore_t>(),
           kept<cudaExternalSemaphoreWaitParams>(), fixed(0), the_stream()),
      CALL(cudaDestroyExternalSemaphore, fixed(nullptr)),
      CALL(cudaGraphAddExternalSemaphoresSignalNode, node(), a_graph(), nullptr, 0, signals()),
      CALL(cudaGraphExternalSemaphoresSignalNodeGetParams, other_node(), signals()),
      CALL(cudaGraphExternalSemaphoresSignalNodeSetParams, other_node(), signals()),
      CALL(cudaGraphExecExternalSemaphoresSignalNodeSetParams, executable(), other_node(), signals()),
      CALL(cudaGraphAddExternalSemaphoresWaitNode, node(), a_graph(), nullptr, 0, waits()),
      CALL(cudaGraphExternalSemaphoresWaitNodeGetParams, other_node(), waits()),
      CALL(cudaGraphExternalSemaphoresWaitNodeSetParams, other_node(), waits()),
      CALL(cudaGraphExecExternalSemaphoresWaitNodeSetParams, executable(), other_node(), waits()),

      CALL(cudaGraphicsUnregisterResource, fixed(nullptr)),
      CALL(cudaGraphicsResourceSetMapFlags, fixed(nullptr), 0),
      CALL(cudaGraphicsMapResources, fixed(1), resource(), the_stream()),
      CALL(cudaGraphicsUnmapResources, fixed(1), resource(), the_stream()),
      CALL(cudaGraphicsResourceGetMappedPointer, kept<void*>(), kept<size_t>(), fixed(nullptr)),
      CALL(cudaGraphicsSubResourceGetMappedArray, kept<cudaArray_t>(), fixed(nullptr), 0, 0),
      CALL(cudaGraphicsResourceGetMappedMipmappedArray, kept<cudaMipmappedArray_t>(), fixed(nullptr)),
      CALL(cudaGLGetDevices, kept<unsigned>(), kept<int>(), fixed(1), cudaGLDeviceListAll),
      CALL(cudaGraphicsGLRegisterImage, resource(), 1, GL_TEXTURE_2D, 0),
      CALL(cudaGraphicsGLRegisterBuffer, resource(), 1, 0),
      CALL(cudaGLSetGLDevice, 0),
      CALL(cudaGLRegisterBufferObject, 1),
      CALL(cudaGLUnregisterBufferObject, 1),
      CALL(cudaGLSetBufferObjectMapFlags, 1, 0),
      CALL(cudaGLMapBufferObject, kept<void*>(), 1),
      CALL(cudaGLMapBufferObjectAsync, kept<void*>(), 1, the_stream()),
      CALL(cudaGLUnmapBufferObject, 1),
      CALL(cudaGLUnmapBufferObjectAsync, 1, the_stream()),
      CALL(cudaGraphicsEGLRegisterImage, resource(), fixed(nullptr), 0),
      CALL(cudaGraphicsResourceGetMappedEglFrame, kept<cudaEglFrame>(), fixed(nullptr), 0, 0),
      CALL(cudaEventCreateFromEGLSync, kept<cudaEvent_t>(), fixed(nullptr), 0),
      CALL(cudaEGLStreamConsumerConnect, connection(), fixed(nullptr)),
      CALL(cudaEGLStreamConsumerConnectWithFlags, connection(), fixed(nullptr), 0),
      CALL(cudaEGLStreamConsumerDisconnect, connection()),
      CALL(cudaEGLStreamConsumerAcquireFrame, connection(), resource(), kept<cudaStream_t>(), fixed(0)),
      CALL(cudaEGLStreamConsumerReleaseFrame, connection(), fixed(nullptr), kept<cudaStream_t>()),
      CALL(cudaEGLStreamProducerConnect, connection(), fixed(nullptr), 8, 8),
      CALL(cudaEGLStreamProducerDisconnect, connection()),
      CALL(cudaEGLStreamProducerPresentFrame, connection(), {}, kept<cudaStream_t>()),
      CALL(cudaEGLStreamProducerReturnFrame, connection(), kept<cudaEglFrame>(), kept<cudaStream_t>()),
      CALL(cudaVDPAUGetDevice, kept<int>(), 0, fixed(nullptr)),
      CALL(cudaVDPAUSetVDPAUDevice, 0, 0, fixed(nullptr)),
      CALL(cudaGraphicsVDPAURegisterVideoSurface, resource(), 1, 0),
      CALL(cudaGraphicsVDPAURegisterOutputSurface, resource(), 1, 0),
  };
}

SWEEP("clusters and sharing", gpu_only_calls(), NEEDS_GPU)

}  // namespace
}  // namespace compat
