// Runtime types that the driver has under another name, with the same layout or values. as_driver is the one
// cast between them, and it compiles only for the pairs listed here.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <bit>
#include <type_traits>

namespace opencudart::runtime {

template <typename Runtime>
struct Counterpart;

template <typename Runtime>
using DriverType = typename Counterpart<Runtime>::type;

template <typename Runtime>
struct Counterpart<Runtime*> {
  using type = DriverType<Runtime>*;
};

template <typename Runtime>
struct Counterpart<const Runtime> {
  using type = const DriverType<Runtime>;
};

template <typename Runtime>
DriverType<Runtime> as_driver(Runtime value) {
  return std::bit_cast<DriverType<Runtime>>(value);
}

template <typename Runtime>
Runtime as_runtime(DriverType<Runtime> value) {
  return std::bit_cast<Runtime>(value);
}

#define OPENCUDART_COUNTERPART(Runtime, Driver)                                            \
  static_assert(sizeof(Runtime) == sizeof(Driver) && alignof(Runtime) == alignof(Driver)); \
  template <>                                                                              \
  struct Counterpart<Runtime> {                                                            \
    using type = Driver;                                                                   \
  }

// NOLINTBEGIN(bugprone-sizeof-expression): the handles' own sizes are meant.

// Addresses and handles. Streams, events, graphs, pools, kernels and libraries are one C type already.
OPENCUDART_COUNTERPART(void*, CUdeviceptr);
OPENCUDART_COUNTERPART(const void*, CUdeviceptr);
OPENCUDART_COUNTERPART(cudaArray_t, CUarray);
OPENCUDART_COUNTERPART(cudaArray_const_t, CUarray);
OPENCUDART_COUNTERPART(cudaMipmappedArray_t, CUmipmappedArray);
OPENCUDART_COUNTERPART(cudaMipmappedArray_const_t, CUmipmappedArray);
OPENCUDART_COUNTERPART(cudaGraphicsResource_t, CUgraphicsResource);
OPENCUDART_COUNTERPART(cudaExternalMemory_t, CUexternalMemory);
OPENCUDART_COUNTERPART(cudaExternalSemaphore_t, CUexternalSemaphore);
OPENCUDART_COUNTERPART(cudaAsyncCallbackHandle_t, CUasyncCallbackHandle);

// Ids and 64-bit flags.
OPENCUDART_COUNTERPART(unsigned long long, cuuint64_t);

// Callbacks, whose parameters are counterparts in turn.
OPENCUDART_COUNTERPART(cudaStreamCallback_t, CUstreamCallback);
OPENCUDART_COUNTERPART(cudaAsyncCallback, CUasyncCallback);

// Enumerations. counterparts.cpp checks their values.
OPENCUDART_COUNTERPART(cudaDeviceAttr, CUdevice_attribute);
OPENCUDART_COUNTERPART(cudaDeviceP2PAttr, CUdevice_P2PAttribute);
OPENCUDART_COUNTERPART(cudaDriverEntryPointQueryResult, CUdriverProcAddressQueryResult);
OPENCUDART_COUNTERPART(cudaFlushGPUDirectRDMAWritesScope, CUflushGPUDirectRDMAWritesScope);
OPENCUDART_COUNTERPART(cudaFlushGPUDirectRDMAWritesTarget, CUflushGPUDirectRDMAWritesTarget);
OPENCUDART_COUNTERPART(cudaFuncCache, CUfunc_cache);
OPENCUDART_COUNTERPART(cudaGraphConditionalNodeType, CUgraphConditionalNodeType);
OPENCUDART_COUNTERPART(cudaGraphMemAttributeType, CUgraphMem_attribute);
OPENCUDART_COUNTERPART(cudaGraphNodeType, CUgraphNodeType);
OPENCUDART_COUNTERPART(cudaJitOption, CUjit_option);
OPENCUDART_COUNTERPART(cudaLaunchAttributeID, CUlaunchAttributeID);
OPENCUDART_COUNTERPART(cudaLibraryOption, CUlibraryOption);
OPENCUDART_COUNTERPART(cudaLimit, CUlimit);
OPENCUDART_COUNTERPART(cudaMemAccessFlags, CUmemAccess_flags);
OPENCUDART_COUNTERPART(cudaMemAllocationHandleType, CUmemAllocationHandleType);
OPENCUDART_COUNTERPART(cudaMemAllocationType, CUmemAllocationType);
OPENCUDART_COUNTERPART(cudaMemPoolAttr, CUmemPool_attribute);
OPENCUDART_COUNTERPART(cudaMemRangeAttribute, CUmem_range_attribute);
OPENCUDART_COUNTERPART(cudaMemoryAdvise, CUmem_advise);
OPENCUDART_COUNTERPART(cudaResourceType, CUresourcetype);
OPENCUDART_COUNTERPART(cudaSharedMemConfig, CUsharedconfig);
OPENCUDART_COUNTERPART(cudaStreamCaptureMode, CUstreamCaptureMode);
OPENCUDART_COUNTERPART(cudaStreamCaptureStatus, CUstreamCaptureStatus);
OPENCUDART_COUNTERPART(cudaTextureAddressMode, CUaddress_mode);
OPENCUDART_COUNTERPART(cudaTextureFilterMode, CUfilter_mode);

// Structures. counterparts.cpp checks their layouts.
OPENCUDART_COUNTERPART(cudaArrayMemoryRequirements, CUDA_ARRAY_MEMORY_REQUIREMENTS);
OPENCUDART_COUNTERPART(cudaArraySparseProperties, CUDA_ARRAY_SPARSE_PROPERTIES);
OPENCUDART_COUNTERPART(cudaExternalSemaphoreSignalNodeParams, CUDA_EXT_SEM_SIGNAL_NODE_PARAMS);
OPENCUDART_COUNTERPART(cudaExternalSemaphoreSignalParams, CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS);
OPENCUDART_COUNTERPART(cudaExternalSemaphoreWaitNodeParams, CUDA_EXT_SEM_WAIT_NODE_PARAMS);
OPENCUDART_COUNTERPART(cudaExternalSemaphoreWaitParams, CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS);
OPENCUDART_COUNTERPART(cudaGraphEdgeData, CUgraphEdgeData);
OPENCUDART_COUNTERPART(cudaGraphExecUpdateResultInfo, CUgraphExecUpdateResultInfo);
OPENCUDART_COUNTERPART(cudaGraphInstantiateParams, CUDA_GRAPH_INSTANTIATE_PARAMS);
OPENCUDART_COUNTERPART(cudaHostNodeParams, CUDA_HOST_NODE_PARAMS);
OPENCUDART_COUNTERPART(cudaIpcEventHandle_t, CUipcEventHandle);
OPENCUDART_COUNTERPART(cudaIpcMemHandle_t, CUipcMemHandle);
OPENCUDART_COUNTERPART(cudaLaunchAttribute, CUlaunchAttribute);
OPENCUDART_COUNTERPART(cudaLaunchAttributeValue, CUlaunchAttributeValue);
OPENCUDART_COUNTERPART(cudaMemAccessDesc, CUmemAccessDesc);
OPENCUDART_COUNTERPART(cudaMemAllocNodeParams, CUDA_MEM_ALLOC_NODE_PARAMS);
OPENCUDART_COUNTERPART(cudaMemLocation, CUmemLocation);
OPENCUDART_COUNTERPART(cudaMemPoolProps, CUmemPoolProps);
OPENCUDART_COUNTERPART(cudaMemPoolPtrExportData, CUmemPoolPtrExportData);
OPENCUDART_COUNTERPART(cudaMemcpy3DBatchOp, CUDA_MEMCPY3D_BATCH_OP);
OPENCUDART_COUNTERPART(cudaMemcpyAttributes, CUmemcpyAttributes);
OPENCUDART_COUNTERPART(cudaMemsetParams, CUDA_MEMSET_NODE_PARAMS);

#if CUDART_VERSION >= 13000
OPENCUDART_COUNTERPART(cudaAtomicOperation, CUatomicOperation);
OPENCUDART_COUNTERPART(cudaLogsCallback_t, CUlogsCallback);
#endif

#if CUDART_VERSION >= 13010
OPENCUDART_COUNTERPART(cudaDevResource, CUdevResource);
OPENCUDART_COUNTERPART(cudaDevResourceType, CUdevResourceType);
OPENCUDART_COUNTERPART(cudaDevSmResourceGroupParams, CU_DEV_SM_RESOURCE_GROUP_PARAMS);
OPENCUDART_COUNTERPART(cudaExecutionContext_t, CUcontext);  // A green context too: see cuCtxFromGreenCtx.
#endif

// NOLINTEND(bugprone-sizeof-expression)

}  // namespace opencudart::runtime
