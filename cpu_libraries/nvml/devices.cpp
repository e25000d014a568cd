// Finding a device, and what never changes about it.
#include <strings.h>

#include <cstdio>
#include <utility>

#include "base/interfaces/cpu_device.hpp"
#include "cpu_libraries/nvml/library.hpp"

using namespace opencudart;
using namespace opencudart::libraries;
using namespace opencudart::libraries::nvml;

namespace {

// For a query whose answer is the same on every device.
template <typename T>
nvmlReturn_t answer(nvmlDevice_t device, T* result, std::type_identity_t<T> value,
                    const char* function = __builtin_FUNCTION()) {
  return enter(
      [&] {
        slot_of(device);
        required(result) = value;
      },
      function);
}

// The driver's, once the program has started it.
int capability() {
  int major = 0;
  int minor = 0;
  if (cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0) != CUDA_SUCCESS)
    return cpu_device::choose_capability();
  check(cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0));
  return 10 * major + minor;
}

template <typename Predicate>
nvmlDevice_t find_device(const char* wanted, Predicate matches) {
  for (int slot = 0; slot < cpu_device::slots(); ++slot) {
    if (matches(slot)) return handle_at(slot);
  }
  refuse(NVML_ERROR_NOT_FOUND, "no device is {}", wanted);
}

nvmlDeviceArchitecture_t architecture_of(int capability) {
  if (capability >= 100) return NVML_DEVICE_ARCH_BLACKWELL;
  if (capability >= 90) return NVML_DEVICE_ARCH_HOPPER;
  if (capability == 89) return NVML_DEVICE_ARCH_ADA;
  if (capability >= 80) return NVML_DEVICE_ARCH_AMPERE;
  if (capability >= 75) return NVML_DEVICE_ARCH_TURING;
  if (capability >= 70) return NVML_DEVICE_ARCH_VOLTA;
  return capability >= 60 ? NVML_DEVICE_ARCH_PASCAL : NVML_DEVICE_ARCH_MAXWELL;
}

// Before version 3, the structure ended ahead of the longer `busId`.
nvmlReturn_t get_pci_info(nvmlDevice_t device, nvmlPciInfo_t* pci, bool has_long_id,
                          const char* function = __builtin_FUNCTION()) {
  return enter(
      [&] {
        const int bus = cpu_device::pci_bus(slot_of(device));
        required(pci).bus = bus;
        pci->domain = pci->device = pci->pciDeviceId = pci->pciSubSystemId = 0;
        write_text(fmt::format("0000:{:02X}:00.0", bus), pci->busIdLegacy, sizeof pci->busIdLegacy);
        if (has_long_id) write_text(fmt::format("00000000:{:02X}:00.0", bus), pci->busId, sizeof pci->busId);
      },
      function);
}

}  // namespace

nvmlReturn_t nvmlDeviceGetCount_v2(unsigned* count) {
  return enter([&] {
    require_initialized();
    required(count) = cpu_device::slots();
  });
}

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned index, nvmlDevice_t* device) {
  return enter([&] { required(device) = handle_at(index); });
}

nvmlReturn_t nvmlDeviceGetHandleByUUID(const char* uuid, nvmlDevice_t* device) {
  return enter([&] {
    require_initialized();
    required(uuid);
    required(device) = find_device(
        uuid, [&](int slot) { return strcasecmp(cpu_device::uuid_text(slot).c_str(), uuid) == 0; });
  });
}

nvmlReturn_t nvmlDeviceGetHandleByPciBusId_v2(const char* pciBusId, nvmlDevice_t* device) {
  return enter([&] {
    require_initialized();
    unsigned domain = 0;
    unsigned bus = 0;
    unsigned number = 0;
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): eight digits cannot overflow.
    const int fields = std::sscanf(&required(pciBusId), "%8x:%8x:%8x", &domain, &bus, &number);
    require(fields == 3, NVML_ERROR_INVALID_ARGUMENT, "{} is not a PCI address", pciBusId);
    required(device) = find_device(pciBusId, [&](int slot) {
      return domain == 0 && number == 0 && std::cmp_equal(bus, cpu_device::pci_bus(slot));
    });
  });
}

nvmlReturn_t nvmlDeviceGetCount(unsigned* count) { return nvmlDeviceGetCount_v2(count); }

nvmlReturn_t nvmlDeviceGetHandleByIndex(unsigned index, nvmlDevice_t* device) {
  return nvmlDeviceGetHandleByIndex_v2(index, device);
}

nvmlReturn_t nvmlDeviceGetHandleByPciBusId(const char* pciBusId, nvmlDevice_t* device) {
  return nvmlDeviceGetHandleByPciBusId_v2(pciBusId, device);
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char* name, unsigned length) {
  return enter([&] {
    slot_of(device);
    write_text(cpu_device::name, name, length);
  });
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char* uuid, unsigned length) {
  return enter([&] { write_text(cpu_device::uuid_text(slot_of(device)), uuid, length); });
}

nvmlReturn_t nvmlDeviceGetIndex(nvmlDevice_t device, unsigned* index) {
  return enter([&] { required(index) = slot_of(device); });
}

nvmlReturn_t nvmlDeviceGetMinorNumber(nvmlDevice_t device, unsigned* minorNumber) {
  return enter([&] { required(minorNumber) = slot_of(device); });
}

nvmlReturn_t nvmlDeviceGetPciInfo(nvmlDevice_t device, nvmlPciInfo_t* pci) {
  return get_pci_info(device, pci, false);
}
nvmlReturn_t nvmlDeviceGetPciInfo_v2(nvmlDevice_t device, nvmlPciInfo_t* pci) {
  return get_pci_info(device, pci, false);
}
nvmlReturn_t nvmlDeviceGetPciInfo_v3(nvmlDevice_t device, nvmlPciInfo_t* pci) {
  return get_pci_info(device, pci, true);
}

// XLA asks for these four whenever it starts. The answers are those of a card on PCIe, with no NVLink.
nvmlReturn_t nvmlDeviceGetCurrPcieLinkGeneration(nvmlDevice_t device, unsigned* currLinkGen) {
  return answer(device, currLinkGen, 5U);
}

nvmlReturn_t nvmlDeviceGetCurrPcieLinkWidth(nvmlDevice_t device, unsigned* currLinkWidth) {
  return answer(device, currLinkWidth, 16U);
}

nvmlReturn_t nvmlDeviceGetNvLinkState(nvmlDevice_t device, unsigned /*link*/,
                                      nvmlEnableState_t* /*isActive*/) {
  return enter([&] { refuse(NVML_ERROR_NOT_SUPPORTED, "device {} has no NVLink", slot_of(device)); });
}

nvmlReturn_t nvmlDeviceGetGpuFabricInfoV(nvmlDevice_t device, nvmlGpuFabricInfoV_t* /*gpuFabricInfo*/) {
  return enter([&] { refuse(NVML_ERROR_NOT_SUPPORTED, "device {} is in no fabric", slot_of(device)); });
}

nvmlReturn_t nvmlDeviceGetCudaComputeCapability(nvmlDevice_t device, int* major, int* minor) {
  return enter([&] {
    slot_of(device);
    const int both = capability();
    required(major) = both / 10;
    required(minor) = both % 10;
  });
}

nvmlReturn_t nvmlDeviceGetArchitecture(nvmlDevice_t device, nvmlDeviceArchitecture_t* arch) {
  return enter([&] {
    slot_of(device);
    required(arch) = architecture_of(capability());
  });
}

nvmlReturn_t nvmlDeviceGetBrand(nvmlDevice_t device, nvmlBrandType_t* type) {
  return answer(device, type, NVML_BRAND_UNKNOWN);
}

nvmlReturn_t nvmlDeviceGetComputeMode(nvmlDevice_t device, nvmlComputeMode_t* mode) {
  return answer(device, mode, NVML_COMPUTEMODE_DEFAULT);
}

nvmlReturn_t nvmlDeviceGetPersistenceMode(nvmlDevice_t device, nvmlEnableState_t* mode) {
  return answer(device, mode, NVML_FEATURE_DISABLED);
}

nvmlReturn_t nvmlDeviceGetVirtualizationMode(nvmlDevice_t device, nvmlGpuVirtualizationMode_t* mode) {
  return answer(device, mode, NVML_GPU_VIRTUALIZATION_MODE_NONE);
}

nvmlReturn_t nvmlDeviceGetMultiGpuBoard(nvmlDevice_t device, unsigned* multiGpuBool) {
  return answer(device, multiGpuBool, 0);
}

nvmlReturn_t nvmlDeviceGetMigMode(nvmlDevice_t device, unsigned* currentMode, unsigned* pendingMode) {
  return enter([&] {
    slot_of(device);
    required(currentMode) = NVML_DEVICE_MIG_DISABLE;
    required(pendingMode) = NVML_DEVICE_MIG_DISABLE;
  });
}

nvmlReturn_t nvmlDeviceGetMaxMigDeviceCount(nvmlDevice_t device, unsigned* count) {
  return answer(device, count, 0);
}

nvmlReturn_t nvmlDeviceIsMigDeviceHandle(nvmlDevice_t device, unsigned* isMigDevice) {
  return answer(device, isMigDevice, 0);
}
