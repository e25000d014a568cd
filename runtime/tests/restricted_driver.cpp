// The CPU driver, as an administrator may have set it up: device 0 is prohibited, and a context has half of
// the multiprocessors, as under MPS. It poses as a driver of 13.9, and the address that it gives for
// "cuRelease" is the release that was asked for.
#include <cuda.h>
#include <dlfcn.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#define CPU(name) reinterpret_cast<decltype(&(name))>(dlsym(dlopen(CPU_DRIVER, RTLD_NOW), #name))

namespace {

CUresult get_attribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  const CUresult result = CPU(cuDeviceGetAttribute)(value, attribute, device);
  CUcontext context = nullptr;
  CPU(cuCtxGetCurrent)(&context);
  if (attribute == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT) *value = context != nullptr ? 40 : 80;
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_MODE && device == 0) *value = CU_COMPUTEMODE_PROHIBITED;
  return result;
}

CUresult retain_primary(CUcontext* context, CUdevice device) {
  return device == 0 ? CUDA_ERROR_UNKNOWN : CPU(cuDevicePrimaryCtxRetain)(context, device);
}

// NVIDIA's follows the array's handle without looking it up.
CUresult create_surface(CUsurfObject* surface, const CUDA_RESOURCE_DESC* resource) {
  if (CPU(cuSurfObjectCreate)(surface, resource) != CUDA_SUCCESS) std::abort();
  return CUDA_SUCCESS;
}

}  // namespace

CUresult cuDriverGetVersion(int* driverVersion) {
  *driverVersion = 13090;
  return CUDA_SUCCESS;
}

CUresult cuGetProcAddress(const char* symbol, void** pfn, int cudaVersion, cuuint64_t flags,
                          CUdriverProcAddressQueryResult* symbolStatus) {
  const std::string_view name = symbol;
  if (name == "cuDeviceGetAttribute") {
    *pfn = reinterpret_cast<void*>(get_attribute);
  } else if (name == "cuDevicePrimaryCtxRetain") {
    *pfn = reinterpret_cast<void*>(retain_primary);
  } else if (name == "cuSurfObjectCreate") {
    *pfn = reinterpret_cast<void*>(create_surface);
  } else if (name == "cuRelease") {
    *pfn = reinterpret_cast<void*>(intptr_t{cudaVersion});
  } else {
    return CPU(cuGetProcAddress_v2)(symbol, pfn, std::min(cudaVersion, 13000), flags, symbolStatus);
  }
  return CUDA_SUCCESS;
}
