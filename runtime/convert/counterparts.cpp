// Compile-time checks of counterparts.hpp. Each looks at a late member, which moves if any before it does.
#include "runtime/convert/counterparts.hpp"

#include <cstddef>

namespace opencudart::runtime {
namespace {

constexpr bool same(auto runtime, auto driver) {
  return static_cast<long long>(runtime) == static_cast<long long>(driver);
}

#define SAME_OFFSET(Runtime, member, driver_member) \
  static_assert(offsetof(Runtime, member) == offsetof(DriverType<Runtime>, driver_member))

static_assert(same(cudaDevAttrHostNumaMultinodeIpcSupported,
                   CU_DEVICE_ATTRIBUTE_HOST_NUMA_MULTINODE_IPC_SUPPORTED));
static_assert(same(cudaDevP2PAttrCudaArrayAccessSupported,
                   CU_DEVICE_P2P_ATTRIBUTE_CUDA_ARRAY_ACCESS_SUPPORTED));
static_assert(same(cudaDriverEntryPointVersionNotSufficent, CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT));
static_assert(same(cudaFlushGPUDirectRDMAWritesToAllDevices, CU_FLUSH_GPU_DIRECT_RDMA_WRITES_TO_ALL_DEVICES));
static_assert(same(cudaFlushGPUDirectRDMAWritesTargetCurrentDevice,
                   CU_FLUSH_GPU_DIRECT_RDMA_WRITES_TARGET_CURRENT_CTX));
static_assert(same(cudaFuncAttributeClusterSchedulingPolicyPreference,
                   CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE));
static_assert(same(cudaFuncCachePreferEqual, CU_FUNC_CACHE_PREFER_EQUAL));
static_assert(same(cudaGraphCondTypeSwitch, CU_GRAPH_COND_TYPE_SWITCH));
static_assert(same(cudaGraphMemAttrReservedMemHigh, CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH));
static_assert(same(cudaGraphNodeTypeConditional, CU_GRAPH_NODE_TYPE_CONDITIONAL));
static_assert(same(cudaJitOverrideDirectiveValues, CU_JIT_OVERRIDE_DIRECTIVE_VALUES));
static_assert(same(cudaLaunchAttributePreferredSharedMemoryCarveout,
                   CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT));
static_assert(same(cudaLibraryBinaryIsPreserved, CU_LIBRARY_BINARY_IS_PRESERVED));
static_assert(same(cudaLimitPersistingL2CacheSize, CU_LIMIT_PERSISTING_L2_CACHE_SIZE));
static_assert(same(cudaMemAccessFlagsProtReadWrite, CU_MEM_ACCESS_FLAGS_PROT_READWRITE));
static_assert(same(cudaMemHandleTypeFabric, CU_MEM_HANDLE_TYPE_FABRIC));
static_assert(same(cudaMemAllocationTypePinned, CU_MEM_ALLOCATION_TYPE_PINNED));
static_assert(same(cudaMemPoolAttrUsedMemHigh, CU_MEMPOOL_ATTR_USED_MEM_HIGH));
static_assert(same(cudaMemRangeAttributeLastPrefetchLocationId,
                   CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_ID));
static_assert(same(cudaMemAdviseUnsetAccessedBy, CU_MEM_ADVISE_UNSET_ACCESSED_BY));
static_assert(same(cudaResourceTypePitch2D, CU_RESOURCE_TYPE_PITCH2D));
static_assert(same(cudaSharedMemBankSizeEightByte, CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE));
static_assert(same(cudaStreamCaptureModeRelaxed, CU_STREAM_CAPTURE_MODE_RELAXED));
static_assert(same(cudaStreamCaptureStatusInvalidated, CU_STREAM_CAPTURE_STATUS_INVALIDATED));
static_assert(same(cudaAddressModeBorder, CU_TR_ADDRESS_MODE_BORDER));
static_assert(same(cudaFilterModeLinear, CU_TR_FILTER_MODE_LINEAR));

// Flags and error codes, which pass through as plain numbers.
static_assert(same(cudaDeviceScheduleBlockingSync, CU_CTX_SCHED_BLOCKING_SYNC));
static_assert(same(cudaDeviceMapHost, CU_CTX_MAP_HOST));
static_assert(same(cudaDeviceLmemResizeToMax, CU_CTX_LMEM_RESIZE_TO_MAX));
static_assert(same(cudaDeviceSyncMemops, CU_CTX_SYNC_MEMOPS));
static_assert(same(cudaStreamNonBlocking, CU_STREAM_NON_BLOCKING));
static_assert(same(cudaEventInterprocess, CU_EVENT_INTERPROCESS));
static_assert(same(cudaHostAllocWriteCombined, CU_MEMHOSTALLOC_WRITECOMBINED));
static_assert(same(cudaHostRegisterReadOnly, CU_MEMHOSTREGISTER_READ_ONLY));
static_assert(same(cudaMemAttachSingle, CU_MEM_ATTACH_SINGLE));
static_assert(same(cudaArrayDeferredMapping, CUDA_ARRAY3D_DEFERRED_MAPPING));
static_assert(same(cudaEnablePerThreadDefaultStream, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM));
static_assert(same(cudaGraphInstantiateFlagUseNodePriority, CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY));
static_assert(same(cudaErrorInvalidResourceConfiguration, CUDA_ERROR_INVALID_RESOURCE_CONFIGURATION));

SAME_OFFSET(cudaArrayMemoryRequirements, alignment, alignment);
SAME_OFFSET(cudaArraySparseProperties, flags, flags);
SAME_OFFSET(cudaExternalSemaphoreSignalNodeParams, numExtSems, numExtSems);
SAME_OFFSET(cudaExternalSemaphoreSignalParams, flags, flags);
SAME_OFFSET(cudaExternalSemaphoreWaitNodeParams, numExtSems, numExtSems);
SAME_OFFSET(cudaExternalSemaphoreWaitParams, flags, flags);
SAME_OFFSET(cudaGraphEdgeData, type, type);
SAME_OFFSET(cudaGraphExecUpdateResultInfo, errorFromNode, errorFromNode);
SAME_OFFSET(cudaGraphInstantiateParams, result_out, result_out);
SAME_OFFSET(cudaHostNodeParams, userData, userData);
SAME_OFFSET(cudaLaunchAttribute, val, value);
SAME_OFFSET(cudaLaunchAttributeValue, accessPolicyWindow.missProp, accessPolicyWindow.missProp);
SAME_OFFSET(cudaMemAccessDesc, flags, flags);
SAME_OFFSET(cudaMemAllocNodeParams, dptr, dptr);
SAME_OFFSET(cudaMemLocation, id, id);
SAME_OFFSET(cudaMemPoolProps, usage, usage);
SAME_OFFSET(cudaMemcpy3DBatchOp, flags, flags);
SAME_OFFSET(cudaMemcpyAttributes, flags, flags);
SAME_OFFSET(cudaMemsetParams, height, height);

#if CUDART_VERSION >= 13000
static_assert(same(cudaAtomicOperationFloatMax, CU_ATOMIC_OPERATION_FLOAT_MAX));
static_assert(same(cudaDevAttrHostMemoryPoolsSupported, CU_DEVICE_ATTRIBUTE_HOST_MEMORY_POOLS_SUPPORTED));
static_assert(same(cudaMemAllocationTypeManaged, CU_MEM_ALLOCATION_TYPE_MANAGED));
#endif

#if CUDART_VERSION >= 13010
static_assert(same(cudaDevResourceTypeWorkqueue, CU_DEV_RESOURCE_TYPE_WORKQUEUE));
SAME_OFFSET(cudaDevResource, nextResource, nextResource);
SAME_OFFSET(cudaDevResource, sm.flags, sm.flags);
SAME_OFFSET(cudaDevSmResourceGroupParams, flags, flags);
#endif

#if CUDART_VERSION >= 13030
static_assert(same(cudaDevAttrCigStreamsSupported, CU_DEVICE_ATTRIBUTE_D3D12_CIG_STREAMS_SUPPORTED));
static_assert(same(cudaGraphRecaptureError, CU_GRAPH_RECAPTURE_ERROR));
static_assert(same(cudaErrorGraphRecaptureFailure, CUDA_ERROR_GRAPH_RECAPTURE_FAILURE));
#endif

#if CUDART_VERSION >= 13040
static_assert(same(cudaLimitPerBlockMemorySize, CU_LIMIT_PER_BLOCK_MEMORY_SIZE));
static_assert(same(cudaMemLocationTypeDeviceLocalityDomain, CU_MEM_LOCATION_TYPE_DEVICE_LOCALITY_DOMAIN));
static_assert(same(cudaMemPoolAttrLocalityDomainId, CU_MEMPOOL_ATTR_LOCALITY_DOMAIN_ID));
static_assert(same(cudaSharedMemoryModePreferOversizedSharedMemory,
                   CU_SHARED_MEMORY_MODE_PREFER_OVERSIZED_SHARED_MEMORY));
SAME_OFFSET(cudaDevSmResourceGroupParams, localityDomainId, localityDomainId);
static_assert(offsetof(cudaGraphNodeParams, host.ctx) == offsetof(CUgraphNodeParams, host.ctx));
static_assert(offsetof(cudaGraphNodeParams, eventRecord.ctx) == offsetof(CUgraphNodeParams, eventRecord.ctx));
static_assert(offsetof(cudaGraphNodeParams, extSemWait.ctx) == offsetof(CUgraphNodeParams, extSemWait.ctx));
#endif

#if CUDART_VERSION >= 13050
static_assert(same(cudaDevAttrTensorMapLargeTensorMinSize,
                   CU_DEVICE_ATTRIBUTE_TENSOR_MAP_LARGE_TENSOR_MIN_SIZE));
static_assert(same(cudaGraphNodeTypeMemcpyBatch, CU_GRAPH_NODE_TYPE_MEMCPY_BATCH));
static_assert(offsetof(cudaGraphNodeParams, memcpyBatch.ctx) == offsetof(CUgraphNodeParams, memcpyBatch.ctx));
#endif

}  // namespace
}  // namespace opencudart::runtime
