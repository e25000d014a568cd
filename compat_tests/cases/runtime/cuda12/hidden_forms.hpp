// The functions that CUDA 12 exports for older programs, and whose names its header gives to newer forms.
#pragma once

#include <cuda_runtime_api.h>

#undef cudaGetDeviceProperties
#undef cudaSignalExternalSemaphoresAsync
#undef cudaStreamGetCaptureInfo
#undef cudaWaitExternalSemaphoresAsync

extern "C" {
cudaError_t cudaGetDeviceProperties(cudaDeviceProp*, int);
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t, cudaStreamCaptureStatus*, unsigned long long*);
cudaError_t cudaSignalExternalSemaphoresAsync(const cudaExternalSemaphore_t*,
                                              const cudaExternalSemaphoreSignalParams_v1*, unsigned,
                                              cudaStream_t);
cudaError_t cudaWaitExternalSemaphoresAsync(const cudaExternalSemaphore_t*,
                                            const cudaExternalSemaphoreWaitParams_v1*, unsigned,
                                            cudaStream_t);
}
