// Preloaded in front of a good runtime, this spoils it in the one way that PLANTED_FAULT names.
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <string_view>

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace {

bool planted(std::string_view fault) {
  const char* chosen = std::getenv("PLANTED_FAULT");
  return chosen != nullptr && chosen == fault;
}

}  // namespace

cudaError_t cudaMalloc(void** devPtr, size_t size) {
  if (planted("wrong code") && size == 0) return cudaErrorInvalidValue;
  if (planted("crash on null") && devPtr == nullptr) std::abort();
  return REAL(cudaMalloc)(devPtr, size);
}

cudaError_t cudaMemcpy2D(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width,
                         size_t height, cudaMemcpyKind kind) {
  return REAL(cudaMemcpy2D)(dst, dpitch, src, spitch, width, planted("short copy") ? height - 1 : height,
                            kind);
}

cudaError_t cudaGetLastError() {
  return planted("uncleared error") ? REAL(cudaPeekAtLastError)() : REAL(cudaGetLastError)();
}

cudaError_t cudaGetDevice(int* device) {
  if (planted("early context")) REAL(cudaFree)(nullptr);
  return REAL(cudaGetDevice)(device);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return planted("lost wait") ? cudaSuccess : REAL(cudaStreamWaitEvent)(stream, event, flags);
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams* pNodeParams) {
  const cudaError_t result = REAL(cudaGraphMemsetNodeGetParams)(node, pNodeParams);
  if (planted("dropped field")) pNodeParams->value = 0;
  return result;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  if (planted("hang")) pause();
  if (planted("another driver")) dlopen(std::getenv("ANOTHER_DRIVER"), RTLD_NOW);
  return REAL(cudaEventSynchronize)(event);
}

extern "C" cudaError_t cudaMemsetAsync_ptsz(void* devPtr, int value, size_t count, cudaStream_t stream) {
  return (planted("legacy twin") ? REAL(cudaMemsetAsync) : REAL(cudaMemsetAsync_ptsz))(devPtr, value, count,
                                                                                       stream);
}
