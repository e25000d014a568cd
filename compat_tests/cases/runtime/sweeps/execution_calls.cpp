// Good calls about devices, streams, events, kernels and libraries.
#include <cuda_profiler_api.h>

#include "compat_tests/cases/runtime/support/cuda13_names.hpp"
#include "compat_tests/cases/runtime/sweeps/calls.hpp"

namespace compat {
namespace {

char* room_for_text() { return new char[1 << 15]{}; }

const char* the_bus_id() {
  char* id = room_for_text();
  PREPARE(cudaDeviceGetPCIBusId(id, 32, 0));
  return id;
}

const char* a_file_of(const char* text) {
  std::FILE* file = std::tmpfile();
  std::fputs(text, file);
  std::fflush(file);
  return kept(path_of(file))->c_str();
}

void ignore_status(cudaStream_t /*unused*/, cudaError_t /*unused*/, void* /*unused*/) {}

void ignore_notice(cudaAsyncNotificationInfo_t* /*unused*/, void* /*unused*/,
                   cudaAsyncCallbackHandle_t /*unused*/) {}

cudaAsyncCallbackHandle_t a_notification() {
  cudaAsyncCallbackHandle_t handle = nullptr;
  cudaDeviceRegisterAsyncNotification(0, ignore_notice, nullptr, &handle);
  return handle;
}

void** adding_arguments() { return adding(device_ints(), 1, 1).kernelParams; }

std::vector<Row> execution_calls() {
  constexpr auto priority = cudaLaunchAttributePriority;
  return {
      CALL(cudaDriverGetVersion, kept<int>()),
      CALL(cudaRuntimeGetVersion, kept<int>()),
      CALL(cudaPeekAtLastError),
      CALL(cudaGetLastError),

      CALL(cudaGetDeviceCount, kept<int>()),
      CALL(cudaGetDeviceProperties, kept<cudaDeviceProp>(), 0),
      CALL(cudaDeviceGetAttribute, kept<int>(), cudaDevAttrWarpSize, 0),
      CALL(cudaChooseDevice, kept<int>(), kept<cudaDeviceProp>()),
      CALL(cudaDeviceGetByPCIBusId, kept<int>(), the_bus_id()),
      CALL(cudaDeviceGetPCIBusId, room_for_text(), 32, 0),
      CALL(cudaDeviceGetTexture1DLinearMaxWidth, kept<size_t>(), &int_channel, 0),
      CALL(cudaGetDevice, kept<int>()),
      CALL(cudaSetDevice, 0),
      CALL(cudaInitDevice, 0, cudaDeviceScheduleAuto, cudaInitDeviceFlagsAreValid),
      CALL(cudaSetValidDevices, kept(0), 1),
      CALL(cudaGetDeviceFlags, kept<unsigned>()),
      CALL(cudaSetDeviceFlags, cudaDeviceScheduleAuto),
      CALL(cudaDeviceSynchronize),
      CALL(cudaDeviceGetLimit, kept<size_t>(), cudaLimitStackSize),
      CALL(cudaDeviceSetLimit, cudaLimitStackSize, 1024),
      CALL(cudaDeviceGetCacheConfig, kept<cudaFuncCache>()),
      CALL(cudaDeviceSetCacheConfig, cudaFuncCachePreferNone),
      CALL(cudaDeviceGetSharedMemConfig, kept<cudaSharedMemConfig>()),
      CALL(cudaDeviceSetSharedMemConfig, cudaSharedMemBankSizeDefault),
      CALL(cudaDeviceGetStreamPriorityRange, kept<int>(), kept<int>()),
      CALL(cudaCtxResetPersistingL2Cache),
      CALL(cudaDeviceFlushGPUDirectRDMAWrites, cudaFlushGPUDirectRDMAWritesTargetCurrentDevice,
           cudaFlushGPUDirectRDMAWritesToOwner),
      CALL(cudaDeviceRegisterAsyncNotification, 0, ignore_notice, kept<int>(),
           kept<cudaAsyncCallbackHandle_t>()),
      CALL(cudaDeviceUnregisterAsyncNotification, 0, a_notification()),
      CALL(cudaDeviceCanAccessPeer, kept<int>(), 0, 0),
      CALL(cudaDeviceEnablePeerAccess, 0, 0),
      CALL(cudaDeviceDisablePeerAccess, 0),
      CALL(cudaDeviceGetP2PAttribute, kept<int>(), cudaDevP2PAttrAccessSupported, 0, 0),
      CALL(cudaProfilerStart),
      CALL(cudaProfilerStop),
      CALL(cudaGetDriverEntryPoint, "cuMemAlloc", kept<void*>(), 0, kept<cudaDriverEntryPointQueryResult>()),
      CALL(cudaGetDriverEntryPointByVersion, "cuMemAlloc", kept<void*>(), 12000, 0,
           kept<cudaDriverEntryPointQueryResult>()),

      CALL(cudaStreamCreate, kept<cudaStream_t>()),
      CALL(cudaStreamCreateWithFlags, kept<cudaStream_t>(), cudaStreamNonBlocking),
      CALL(cudaStreamCreateWithPriority, kept<cudaStream_t>(), cudaStreamNonBlocking, 0),
      CALL(cudaStreamDestroy, a_stream()),
      CALL(cudaStreamGetPriority, the_stream(), kept<int>()),
      CALL(cudaStreamGetFlags, the_stream(), kept<unsigned>()),
      CALL(cudaStreamGetId, the_stream(), kept<unsigned long long>()),
      CALL(cudaStreamGetDevice, the_stream(), kept<int>()),
      CALL(cudaStreamGetAttribute, the_stream(), priority, kept<cudaLaunchAttributeValue>()),
      CALL(cudaStreamSetAttribute, the_stream(), priority, kept<cudaLaunchAttributeValue>()),
      CALL(cudaStreamCopyAttributes, the_stream(), a_stream()),
      CALL(cudaStreamWaitEvent, the_stream(), an_event(), 0),
      CALL(cudaStreamAddCallback, the_stream(), ignore_status, kept<int>(), 0),
      CALL(cudaStreamQuery, the_stream()),
      CALL(cudaStreamSynchronize, the_stream()),
      CALL(cudaStreamBeginCapture, a_spare_stream(), cudaStreamCaptureModeRelaxed),
      CALL(cudaStreamBeginCaptureToGraph, a_spare_stream(), a_graph(), nullptr, nullptr, 0,
           cudaStreamCaptureModeRelaxed),
      CALL(cudaStreamEndCapture, a_capturing_stream(), kept<cudaGraph_t>()),
      CALL(cudaStreamIsCapturing, the_stream(), kept<cudaStreamCaptureStatus>()),
      CALL(cudaStreamGetCaptureInfo, a_capturing_stream(), kept<cudaStreamCaptureStatus>(),
           kept<unsigned long long>(), kept<cudaGraph_t>(), kept<const cudaGraphNode_t*>(),
           kept<const cudaGraphEdgeData*>(), kept<size_t>()),
      CALL(cudaStreamUpdateCaptureDependencies, a_capturing_stream(), nullptr, nullptr, 0,
           cudaStreamSetCaptureDependencies),
      CALL(cudaThreadExchangeStreamCaptureMode, kept(cudaStreamCaptureModeGlobal)),

      CALL(cudaEventCreate, kept<cudaEvent_t>()),
      CALL(cudaEventCreateWithFlags, kept<cudaEvent_t>(), cudaEventDisableTiming),
      CALL(cudaEventDestroy, an_event()),
      CALL(cudaEventRecord, an_event(), the_stream()),
      CALL(cudaEventRecordWithFlags, an_event(), the_stream(), cudaEventRecordDefault),
      CALL(cudaEventQuery, a_finished_event()),
      CALL(cudaEventSynchronize, a_finished_event()),
      CALL(cudaEventElapsedTime, kept<float>(), a_finished_event(), a_finished_event()),

      CALL(cudaLaunchKernel, kernels::add, 1, 1, adding_arguments(), 0, the_stream()),
      CALL(cudaLaunchKernelExC, kept(cudaLaunchConfig_t{1, 1, 0, the_stream()}), kernels::add,
           adding_arguments()),
      CALL(cudaLaunchCooperativeKernel, kernels::add, 1, 1, adding_arguments(), 0, the_stream()),
      CALL(cudaLaunchHostFunc, the_stream(), count_call, kept<int>()),
      CALL(cudaFuncGetAttributes, kept<cudaFuncAttributes>(), kernels::add),
      CALL(cudaFuncSetAttribute, kernels::add, cudaFuncAttributeMaxDynamicSharedMemorySize, 1024),
      CALL(cudaFuncSetCacheConfig, kernels::add, cudaFuncCachePreferNone),
      CALL(cudaFuncSetSharedMemConfig, kernels::add, cudaSharedMemBankSizeDefault),
      CALL(cudaFuncGetName, kept<const char*>(), kernels::add),
      CALL(cudaFuncGetParamInfo, kernels::add, 1, kept<size_t>(), kept<size_t>()),
      CALL(cudaGetFuncBySymbol, kept<cudaFunction_t>(), kernels::add),
      CALL(cudaGetKernel, kept<cudaKernel_t>(), kernels::add),
      CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor, kept<int>(), kernels::add, 64, 16),
      CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, kept<int>(), kernels::add, 64, 16, 0),
      CALL(cudaOccupancyAvailableDynamicSMemPerBlock, kept<size_t>(), kernels::add, 1, 64),

      CALL(cudaLibraryLoadData, kept<cudaLibrary_t>(), sample_ptx, nullptr, nullptr, fixed(0), nullptr,
           nullptr, fixed(0)),
      CALL(cudaLibraryLoadFromFile, kept<cudaLibrary_t>(), a_file_of(sample_ptx), nullptr, nullptr, fixed(0),
           nullptr, nullptr, fixed(0)),
      CALL(cudaLibraryUnload, a_library()),
      CALL(cudaLibraryGetKernel, kept<cudaKernel_t>(), a_library(), "store"),
      CALL(cudaLibraryGetKernelCount, kept<unsigned>(), a_library()),
      CALL(cudaLibraryEnumerateKernels, kept<cudaKernel_t>(), fixed(1), a_library()),
      CALL(cudaLibraryGetGlobal, kept<void*>(), kept<size_t>(), a_library(), "answer"),
      CALL(cudaLibraryGetManaged, kept<void*>(), kept<size_t>(), a_library(), "tally"),
      CALL(cudaLibraryGetUnifiedFunction, kept<void*>(), a_library(), "absent"),
      CALL(cudaKernelSetAttributeForDevice, kernel_in(a_library()),
           cudaFuncAttributeMaxDynamicSharedMemorySize, 1024, 0),
  };
}

SWEEP("devices, streams, events and kernels", execution_calls())

}  // namespace
}  // namespace compat
