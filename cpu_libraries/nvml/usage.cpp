// What is in use on a device. Each process has CPU devices of its own, so only the caller can be using one.
#include <unistd.h>

#include <climits>
#include <optional>
#include <utility>

#include "base/interfaces/cpu_device.hpp"
#include "cpu_libraries/nvml/library.hpp"

using namespace opencudart;
using namespace opencudart::libraries;
using namespace opencudart::libraries::nvml;

namespace {

struct Usage {
  size_t total = 0;
  size_t free = 0;
  bool has_context = false;

  [[nodiscard]] size_t usable() const { return cpu_device::usable_memory(total, container_limits()); }
  [[nodiscard]] size_t reserved() const { return total - usable(); }
  [[nodiscard]] size_t allocated() const { return usable() - free; }
};

// Nothing if the program has not started the driver, which we must not do for it, or has hidden the device.
std::optional<CUdevice> ordinal_of(int slot) {
  int count = 0;
  if (cuDeviceGetCount(&count) != CUDA_SUCCESS) return std::nullopt;
  for (CUdevice ordinal = 0; ordinal < count; ++ordinal) {
    int bus = 0;
    check(cuDeviceGetAttribute(&bus, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, ordinal));
    if (bus == cpu_device::pci_bus(slot)) return ordinal;
  }
  return std::nullopt;
}

bool is_current(CUdevice device) {
  CUcontext context = nullptr;
  CUdevice current = 0;
  check(cuCtxGetCurrent(&context));
  return context != nullptr && cuCtxGetDevice(&current) == CUDA_SUCCESS && current == device;
}

bool has_primary_context(CUdevice device) {
  unsigned flags = 0;
  int is_active = 0;
  check(cuDevicePrimaryCtxGetState(device, &flags, &is_active));
  return is_active != 0;
}

Usage usage_in_primary_context(CUdevice device) {
  Usage usage{.has_context = true};
  CUcontext context = nullptr;
  check(cuDevicePrimaryCtxRetain(&context, device));
  CUresult result = cuCtxPushCurrent(context);
  if (result == CUDA_SUCCESS) {
    result = cuMemGetInfo(&usage.free, &usage.total);
    cuCtxPopCurrent(&context);
  }
  cuDevicePrimaryCtxRelease(device);
  check(result);
  return usage;
}

// The driver tells what is free only through a context, and we borrow one but never make one.
Usage usage_of(nvmlDevice_t device) {
  const std::optional<CUdevice> ordinal = ordinal_of(slot_of(device));
  Usage usage{.total = cpu_device::total_memory(container_limits())};
  if (ordinal && is_current(*ordinal)) {
    usage.has_context = true;
    check(cuMemGetInfo(&usage.free, &usage.total));
    return usage;
  }
  if (ordinal && has_primary_context(*ordinal)) return usage_in_primary_context(*ordinal);
  if (ordinal) check(cuDeviceTotalMem(&usage.total, *ordinal));
  usage.free = usage.usable();
  return usage;
}

template <typename Process>
nvmlReturn_t list_caller(nvmlDevice_t device, unsigned* count, Process* processes,
                         const char* function = __builtin_FUNCTION()) {
  return enter(
      [&] {
        const Usage usage = usage_of(device);
        const unsigned room = std::exchange(required(count), usage.has_context ? 1 : 0);
        if (!usage.has_context) return;
        require(room > 0, NVML_ERROR_INSUFFICIENT_SIZE, "there is one process");
        Process& caller = required(processes);
        caller.pid = getpid();
        caller.usedGpuMemory = usage.allocated();
        if constexpr (requires { caller.gpuInstanceId; })
          caller.gpuInstanceId = caller.computeInstanceId = UINT_MAX;
      },
      function);
}

nvmlReturn_t list_none(nvmlDevice_t device, unsigned* count, const char* function = __builtin_FUNCTION()) {
  return enter(
      [&] {
        slot_of(device);
        required(count) = 0;
      },
      function);
}

}  // namespace

nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t device, nvmlMemory_t* memory) {
  return enter([&] {
    const Usage usage = usage_of(device);
    required(memory) = {.total = usage.total, .free = usage.free, .used = usage.total - usage.free};
  });
}

nvmlReturn_t nvmlDeviceGetMemoryInfo_v2(nvmlDevice_t device, nvmlMemory_v2_t* memory) {
  return enter([&] {
    const Usage usage = usage_of(device);
    // NVIDIA's gives this status, and not the one for a mismatch of versions.
    require(required(memory).version == nvmlMemory_v2, NVML_ERROR_FUNCTION_NOT_FOUND,
            "version is not nvmlMemory_v2");
    *memory = {nvmlMemory_v2, usage.total, usage.reserved(), usage.free, usage.allocated()};
  });
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses(nvmlDevice_t device, unsigned* count,
                                                  nvmlProcessInfo_v1_t* infos) {
  return list_caller(device, count, infos);
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v2(nvmlDevice_t device, unsigned* count,
                                                     nvmlProcessInfo_v2_t* infos) {
  return list_caller(device, count, infos);
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v3(nvmlDevice_t device, unsigned* count,
                                                     nvmlProcessInfo_t* infos) {
  return list_caller(device, count, infos);
}

nvmlReturn_t nvmlDeviceGetGraphicsRunningProcesses(nvmlDevice_t device, unsigned* count,
                                                   nvmlProcessInfo_v1_t* /*infos*/) {
  return list_none(device, count);
}

nvmlReturn_t nvmlDeviceGetGraphicsRunningProcesses_v2(nvmlDevice_t device, unsigned* count,
                                                      nvmlProcessInfo_v2_t* /*infos*/) {
  return list_none(device, count);
}

nvmlReturn_t nvmlDeviceGetGraphicsRunningProcesses_v3(nvmlDevice_t device, unsigned* count,
                                                      nvmlProcessInfo_t* /*infos*/) {
  return list_none(device, count);
}

nvmlReturn_t nvmlDeviceGetMPSComputeRunningProcesses(nvmlDevice_t device, unsigned* count,
                                                     nvmlProcessInfo_v1_t* /*infos*/) {
  return list_none(device, count);
}

nvmlReturn_t nvmlDeviceGetMPSComputeRunningProcesses_v2(nvmlDevice_t device, unsigned* count,
                                                        nvmlProcessInfo_v2_t* /*infos*/) {
  return list_none(device, count);
}

nvmlReturn_t nvmlDeviceGetMPSComputeRunningProcesses_v3(nvmlDevice_t device, unsigned* count,
                                                        nvmlProcessInfo_t* /*infos*/) {
  return list_none(device, count);
}
