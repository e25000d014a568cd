// The work of work.cuh through the Driver API alone, to show what the driver itself survives.
#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include <vector>

namespace bare {

#define QUOTED(name) #name
#define DRIVER(name) reinterpret_cast<decltype(&(name))>(dlsym(driver, QUOTED(name)))

inline constexpr const char* ptx = R"(
.version 8.0
.target sm_75
.address_size 64
.visible .entry nothing() { ret; }
)";

// The first call must end before a second begins. Returns whether it all succeeded.
inline bool work(size_t count) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  static CUcontext context = nullptr;
  static CUfunction kernel = nullptr;
  if (context == nullptr) {
    CUmodule module = nullptr;
    DRIVER(cuInit)(0);
    DRIVER(cuDevicePrimaryCtxRetain)(&context, 0);
    DRIVER(cuCtxSetCurrent)(context);
    DRIVER(cuModuleLoadData)(&module, ptx);
    DRIVER(cuModuleGetFunction)(&kernel, module, "nothing");
  }

  std::vector<int> host(count, 1);
  const size_t bytes = count * sizeof(int);
  CUdeviceptr device = 0;
  return DRIVER(cuCtxSetCurrent)(context) == CUDA_SUCCESS &&
         DRIVER(cuMemAlloc)(&device, bytes) == CUDA_SUCCESS &&
         DRIVER(cuMemcpyHtoDAsync)(device, host.data(), bytes, nullptr) == CUDA_SUCCESS &&
         DRIVER(cuLaunchKernel)(kernel, 1, 1, 1, 32, 1, 1, 0, nullptr, nullptr, nullptr) == CUDA_SUCCESS &&
         DRIVER(cuMemcpyDtoHAsync)(host.data(), device, bytes, nullptr) == CUDA_SUCCESS &&
         DRIVER(cuStreamSynchronize)(nullptr) == CUDA_SUCCESS && DRIVER(cuMemFree)(device) == CUDA_SUCCESS;
}

#undef DRIVER
#undef QUOTED

}  // namespace bare
