// Device management, by the names and the structure that it had first.
#include <cstddef>

#include "runtime/api/cuda12/hidden_forms.hpp"
#include "runtime/api/gate.hpp"
#include "runtime/convert/attributes.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

// The structure of CUDA 11, which is the start of today's.
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* prop, int device) {
  return enter<Needs::driver>(
      OPENCUDART_CALL(Out{prop}, device,
                      ReportsMemory{.total = prop != nullptr ? &prop->totalGlobalMem : nullptr}),
      [&](const Driver& cu) -> Status {
        if (prop == nullptr) return null_argument("prop");
        return write_properties(cu, device, *prop, offsetof(cudaDeviceProp, hostRegisterSupported));
      });
}

// Unlike cudaDeviceReset, it also leaves the thread without the context that it ended.
cudaError_t cudaThreadExit() {
  return enter<Needs::driver>(OPENCUDART_CALL(EndsContext{}), [&](const Driver& cu) -> Status {
    if (Status reset = reset_primary_context(cu); !reset) return reset;
    unsigned long long id = 0;
    return cu.CtxGetId(nullptr, &id) == CUDA_ERROR_CONTEXT_IS_DESTROYED ? cu.CtxSetCurrent(nullptr) : ok;
  });
}

cudaError_t cudaThreadSynchronize() {
  return enter<Needs::context>(OPENCUDART_CALL(Waits{}),
                               [&](const Driver& cu) { return cu.CtxSynchronize(); });
}

cudaError_t cudaThreadGetLimit(size_t* pValue, cudaLimit limit) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{pValue}, limit),
                               [&](const Driver& cu) { return cu.CtxGetLimit(pValue, as_driver(limit)); });
}

cudaError_t cudaThreadSetLimit(cudaLimit limit, size_t value) {
  return enter<Needs::context>(OPENCUDART_CALL(limit, value),
                               [&](const Driver& cu) { return cu.CtxSetLimit(as_driver(limit), value); });
}

cudaError_t cudaThreadGetCacheConfig(cudaFuncCache* pCacheConfig) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{pCacheConfig}), [&](const Driver& cu) {
    return cu.CtxGetCacheConfig(as_driver(pCacheConfig));
  });
}

cudaError_t cudaThreadSetCacheConfig(cudaFuncCache cacheConfig) {
  return enter<Needs::context>(OPENCUDART_CALL(cacheConfig), [&](const Driver& cu) {
    return cu.CtxSetCacheConfig(as_driver(cacheConfig));
  });
}

// These two convert for a device that has no doubles, and CUDA 12 supports none such.

cudaError_t cudaSetDoubleForDevice(double* d) {
  return enter<Needs::driver>(OPENCUDART_CALL(Out{d}), [&](const Driver&) { return ok; });
}

cudaError_t cudaSetDoubleForHost(double* d) {
  return enter<Needs::driver>(OPENCUDART_CALL(Out{d}), [&](const Driver&) { return ok; });
}
