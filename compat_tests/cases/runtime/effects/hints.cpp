// Calls whose effect no program can see, since they speak to a profiler, a cache or another device. The cases
// watch them reach the driver as a profiler does, with CUPTI, which they need at run time.
#include <cuda_profiler_api.h>

#include "compat_tests/cases/runtime/effects/driver_calls.hpp"

using namespace compat;

COMPAT_CASE("hint/the profiler, the L2 cache and remote writes hear theirs", NEEDS_GPU) {
  struct Flush {
    int target, scope;
  };
  PREPARE(cudaSetDevice(0));
  OBSERVE(driver_call("cuProfilerStart", [] { return cudaProfilerStart(); }).has_value());
  OBSERVE(driver_call("cuProfilerStop", [] { return cudaProfilerStop(); }).has_value());
  OBSERVE(
      driver_call("cuCtxResetPersistingL2Cache", [] { return cudaCtxResetPersistingL2Cache(); }).has_value());
  for (const auto scope : {cudaFlushGPUDirectRDMAWritesToOwner, cudaFlushGPUDirectRDMAWritesToAllDevices}) {
    const auto flush = driver_call<Flush>("cuFlushGPUDirectRDMAWrites", [&] {
      return cudaDeviceFlushGPUDirectRDMAWrites(cudaFlushGPUDirectRDMAWritesTargetCurrentDevice, scope);
    });
    observe(words("flush to", scope), flush ? words(flush->target, flush->scope) : "unheard");
  }
}

COMPAT_CASE("hint/a width of shared memory's banks reaches the context, or the function", NEEDS_GPU) {
  struct ForFunction {
    CUfunction function;
    int config;
  };
  constexpr auto wide = cudaSharedMemBankSizeEightByte;
  cudaFunction_t function = nullptr;
  PREPARE(cudaGetFuncBySymbol(&function, kernels::add));
  OBSERVE(driver_call<int>("cuCtxSetSharedMemConfig", [] { return cudaDeviceSetSharedMemConfig(wide); }) ==
          wide);
  const auto set = driver_call<ForFunction>("cuFuncSetSharedMemConfig",
                                            [] { return cudaFuncSetSharedMemConfig(kernels::add, wide); });
  OBSERVE(set && set->function == function && set->config == wide);
}

COMPAT_CASE("hint/managed memory is attached to the stream that is named", NEEDS_GPU) {
  struct Attach {
    cudaStream_t stream;
    void* memory;
    size_t length;
    unsigned flags;
  };
  int* values = managed_ints();
  cudaStream_t stream = a_stream();
  for (const unsigned flags : {cudaMemAttachSingle, cudaMemAttachHost, cudaMemAttachGlobal}) {
    const auto it = driver_call<Attach>("cuStreamAttachMemAsync",
                                        [&] { return cudaStreamAttachMemAsync(stream, values, 0, flags); });
    observe(words("flags", flags),
            it ? words(it->stream == stream, it->memory == values, it->length, it->flags) : "unheard");
  }
}
