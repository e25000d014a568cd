// The entry points that CUDA 12 exports for programs built before it, and whose names its header gives to
// newer forms. After this, each name means itself.
#pragma once

#include "runtime/api/exports.hpp"

#undef cudaGetDeviceProperties
#undef cudaSignalExternalSemaphoresAsync
#undef cudaStreamGetCaptureInfo
#undef cudaWaitExternalSemaphoresAsync

OPENCUDART_EXPORT cudaError_t cudaGetDeviceProperties(cudaDeviceProp* prop, int device);
OPENCUDART_EXPORT cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream,
                                                       cudaStreamCaptureStatus* captureStatus_out,
                                                       unsigned long long* id_out);
OPENCUDART_EXPORT cudaError_t cudaSignalExternalSemaphoresAsync(
    const cudaExternalSemaphore_t* extSemArray, const cudaExternalSemaphoreSignalParams_v1* paramsArray,
    unsigned numExtSems, cudaStream_t stream);
OPENCUDART_EXPORT cudaError_t cudaWaitExternalSemaphoresAsync(
    const cudaExternalSemaphore_t* extSemArray, const cudaExternalSemaphoreWaitParams_v1* paramsArray,
    unsigned numExtSems, cudaStream_t stream);
