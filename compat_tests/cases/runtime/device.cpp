// What devices are, and their settings.
#include <cuda_profiler_api.h>

#include <cstring>

#include "compat_tests/cases/runtime/support/props.hpp"

using namespace compat;

COMPAT_CASE("device/properties are the driver's attributes, and asking creates no context") {
  cudaDeviceProp properties;
  std::memset(&properties, 0x55, sizeof properties);
  OBSERVE(cudaGetDeviceProperties(&properties, 0));
  const auto drivers = [](cudaDeviceAttr attribute) {
    int value = 0;
    PREPARE(DRIVER(cuDeviceGetAttribute)(&value, static_cast<CUdevice_attribute>(attribute), 0));
    return value;
  };
  // Recording this against NVIDIA's runtime is what proves the table.
#define X(field, attribute) observe(#field, static_cast<int>(properties.field) == drivers(attribute));
#include "runtime/convert/device_properties.inc"
#undef X

  std::string name(256, '\0');
  CUuuid uuid{};
  size_t total = 0;
  PREPARE(DRIVER(cuDeviceGetName)(name.data(), 256, 0));
  PREPARE(DRIVER(cuDeviceGetUuid)(&uuid, 0));
  PREPARE(DRIVER(cuDeviceTotalMem)(&total, 0));
  OBSERVE(std::strcmp(name.c_str(), properties.name));
  OBSERVE(std::memcmp(&uuid, &properties.uuid, sizeof uuid));
  OBSERVE(total == properties.totalGlobalMem);
  OBSERVE(properties.luidDeviceNodeMask);
  OBSERVE(properties.reserved[55]);

  for (int attribute = 0; attribute <= cudaDevAttrMax; ++attribute) {
    int value = -5;
    const cudaError_t result = cudaDeviceGetAttribute(&value, static_cast<cudaDeviceAttr>(attribute), 0);
    const bool same = result == cudaSuccess && value == drivers(static_cast<cudaDeviceAttr>(attribute));
    if (!same) observe(words("attribute", attribute), words(result, value));
  }

  int count = 0;
  int device = -5;
  OBSERVE(cudaGetDeviceCount(&count));
  OBSERVE(cudaGetDeviceProperties(&properties, count));
  OBSERVE(cudaDeviceGetAttribute(&device, cudaDevAttrWarpSize, count));
  OBSERVE(cudaChooseDevice(&device, &properties));
  OBSERVE(device);
  OBSERVE(cudaDeviceGetPCIBusId(name.data(), 32, 0));
  OBSERVE(std::strlen(name.c_str()));
  OBSERVE(cudaDeviceGetByPCIBusId(&device, name.c_str()));
  OBSERVE(device);
  OBSERVE(cudaDeviceGetByPCIBusId(&device, "ffff:ff:1f.0"));
  OBSERVE(cudaDeviceGetByPCIBusId(&device, "bus"));
  OBSERVE(cudaDeviceGetPCIBusId(name.data(), 5, 0));
  OBSERVE(cudaDeviceGetTexture1DLinearMaxWidth(&total, &int_channel, 0));
  OBSERVE(total >= (1U << 27));
  OBSERVE(cudaDeviceCanAccessPeer(&device, 0, 0));
  OBSERVE(device);
  OBSERVE(cudaPointerGetAttributes(kept<cudaPointerAttributes>(), &device));
  OBSERVE(primary_is_active());
}

COMPAT_CASE("device/flags can be set before and after the context exists") {
  const auto flags = [] {
    unsigned value = 0x5555;
    const cudaError_t result = cudaGetDeviceFlags(&value);
    return words(result, value);
  };
  OBSERVE(flags());
  OBSERVE(primary_is_active());
  OBSERVE(cudaSetDeviceFlags(0x100));
  OBSERVE(primary_is_active());
  for (const unsigned value : {4, 0, 1, 2, 3, 5, 7, 8, 0x10, 0x20, 0x40, 0x80, 0x1c, 0xff, 0x100}) {
    const cudaError_t result = cudaSetDeviceFlags(value);
    observe(words("set", value), words(result, "then", flags()));
  }
  on_new_thread([&] { OBSERVE(flags()); });
  OBSERVE(cudaDeviceReset());
  OBSERVE(flags());
  OBSERVE(cudaInitDevice(0, cudaDeviceScheduleYield, 0));
  OBSERVE(flags());
  OBSERVE(cudaInitDevice(0, cudaDeviceScheduleYield, cudaInitDeviceFlagsAreValid));
  OBSERVE(flags());
  OBSERVE(cudaInitDevice(0, 3, cudaInitDeviceFlagsAreValid));
  OBSERVE(cudaInitDevice(0, 0x100, 0));
  CUcontext own = a_context();
  OBSERVE(flags());
  OBSERVE(cudaSetDeviceFlags(cudaDeviceScheduleSpin));
  OBSERVE(flags());
  OBSERVE(current_context() == own);
  PREPARE(cudaSetDevice(0));
  for (const unsigned value : {4, 0, 0x10, 0x80, 0x91}) {
    PREPARE(cudaDeviceReset());
    const cudaError_t result = cudaInitDevice(0, value, cudaInitDeviceFlagsAreValid);
    unsigned contexts = 0;
    PREPARE(DRIVER(cuCtxGetFlags)(&contexts));
    observe(words("start with", value), words(result, "then", flags(), "and the context has", contexts));
  }
}

COMPAT_CASE("device/limits and preferences are kept") {
  PREPARE(cudaFree(nullptr));
  size_t value = 0;
  for (const auto limit : {cudaLimitStackSize, cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize}) {
    const size_t wanted = limit == cudaLimitStackSize ? 2048 : 16 << 20;
    OBSERVE(cudaDeviceSetLimit(limit, wanted));
    OBSERVE(cudaDeviceGetLimit(&value, limit));
    OBSERVE(value == wanted);
  }
  OBSERVE(cudaDeviceSetLimit(cudaLimitStackSize, size_t{1} << 40));
  for (int limit = 3; limit <= 7; ++limit)
    observe(words("limit", limit), cudaDeviceGetLimit(&value, static_cast<cudaLimit>(limit)));
  cudaFuncCache cache{};
  OBSERVE(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
  OBSERVE(cudaDeviceGetCacheConfig(&cache));
  OBSERVE(cache);
  cudaSharedMemConfig banks{};
  OBSERVE(cudaDeviceSetSharedMemConfig(cudaSharedMemBankSizeEightByte));
  OBSERVE(cudaDeviceGetSharedMemConfig(&banks));
  OBSERVE(banks);
  int least = 9;
  int greatest = 9;
  OBSERVE(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  OBSERVE(least);
  OBSERVE(greatest < least);
}

COMPAT_CASE("device/a list of valid devices must name real ones, once each") {
  std::array<int, 2> list{0, 0};
  OBSERVE(cudaSetValidDevices(list.data(), 1));
  OBSERVE(primary_is_active());
  OBSERVE(cudaSetValidDevices(nullptr, 0));
  OBSERVE(cudaSetValidDevices(list.data(), 0));
  OBSERVE(cudaSetValidDevices(list.data(), 2));
  OBSERVE(cudaSetValidDevices(kept(99), 1));
  OBSERVE(cudaSetValidDevices(kept(-1), 1));
  OBSERVE(cudaFree(nullptr));
  OBSERVE(cudaSetValidDevices(list.data(), 1));
}

COMPAT_CASE("device/the profiler and the L2 cache take their orders") {
  OBSERVE(cudaProfilerStop());
  OBSERVE(primary_is_active());
  OBSERVE(cudaProfilerStart());
  OBSERVE(primary_is_active());
  OBSERVE(cudaProfilerStop());
  OBSERVE(cudaCtxResetPersistingL2Cache());
}
