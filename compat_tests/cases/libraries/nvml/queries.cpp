// NVML's answers, as relations to the driver's, and its refusals.
#include <nvml.h>

#include <array>
#include <cstdlib>
#include <utility>

#include "compat_tests/cases/libraries/support/library_case.hpp"
#include "compat_tests/harness/children.hpp"

using fixture::attribute;
using fixture::mib;

namespace {

using Text = char[NVML_DEVICE_NAME_V2_BUFFER_SIZE];

// The one that the driver calls 0.
nvmlDevice_t start() {
  Text address{};
  nvmlDevice_t device = nullptr;
  PREPARE(cuInit(0));
  PREPARE(nvmlInit());
  PREPARE(cuDeviceGetPCIBusId(address, sizeof address, 0));
  PREPARE(nvmlDeviceGetHandleByPciBusId(address, &device));
  return device;
}

nvmlMemory_t memory_of(nvmlDevice_t device) {
  nvmlMemory_t memory{};
  PREPARE(nvmlDeviceGetMemoryInfo(device, &memory));
  return memory;
}

}  // namespace

COMPAT_CASE("library/initialisations are counted") {
  unsigned count = 0;
  int version = 0;
  Text text{};
  OBSERVE(nvmlDeviceGetCount(&count));
  OBSERVE(nvmlSystemGetDriverVersion(text, sizeof text));
  OBSERVE(nvmlSystemGetNVMLVersion(text, sizeof text));
  OBSERVE(nvmlSystemGetCudaDriverVersion_v2(&version));
  OBSERVE(nvmlShutdown());
  OBSERVE(nvmlInit());
  OBSERVE(nvmlInitWithFlags(0));
  OBSERVE(nvmlShutdown());
  OBSERVE(nvmlDeviceGetCount(&count));
  OBSERVE(nvmlShutdown());
  OBSERVE(nvmlDeviceGetCount(&count));
}

COMPAT_CASE("library/each status has a text") {
  for (int status = 0; status <= 30; ++status)
    compat::observe(compat::text(status), nvmlErrorString(static_cast<nvmlReturn_t>(status)));
  OBSERVE(nvmlErrorString(NVML_ERROR_UNKNOWN));
}

COMPAT_CASE("library/versions agree with the driver's") {
  start();
  int version = 0;
  int drivers = 0;
  Text driver{};
  Text library{};
  PREPARE(cuDriverGetVersion(&drivers));
  OBSERVE(nvmlSystemGetCudaDriverVersion_v2(&version));
  OBSERVE(version == drivers);
  OBSERVE(nvmlSystemGetDriverVersion(driver, sizeof driver));
  OBSERVE(nvmlSystemGetNVMLVersion(library, sizeof library));
  OBSERVE(std::string_view{library}.ends_with(driver));
  OBSERVE(nvmlSystemGetDriverVersion(driver, 2));
  OBSERVE(nvmlSystemGetDriverVersion(nullptr, 80));
  OBSERVE(nvmlSystemGetCudaDriverVersion(nullptr));
}

COMPAT_CASE("library/it leaves CUDA alone, so that a forked child can start it") {
  nvmlDevice_t device = nullptr;
  int count = 0;
  PREPARE(nvmlInit());
  PREPARE(nvmlDeviceGetHandleByIndex(0, &device));
  OBSERVE(memory_of(device).total > 0);
  OBSERVE(cuDeviceGetCount(&count));
  OBSERVE(compat::in_child([] { OBSERVE(cuInit(0)); }));
}

COMPAT_CASE("device/CUDA_VISIBLE_DEVICES hides nothing") {
  unsigned count = 0;
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  OBSERVE(nvmlInit());
  OBSERVE(nvmlDeviceGetCount(&count));
  OBSERVE(count > 0);
}

COMPAT_CASE("device/its identity is the driver's") {
  nvmlDevice_t device = start();
  nvmlDevice_t found = nullptr;
  Text text{};
  Text drivers{};
  CUuuid uuid{};
  nvmlPciInfo_t pci{};
  unsigned index = 0;
  int major = 0;
  int minor = 0;
  PREPARE(cuDeviceGetName(drivers, sizeof drivers, 0));
  PREPARE(cuDeviceGetUuid(&uuid, 0));
  OBSERVE(nvmlDeviceGetName(device, text, sizeof text));
  OBSERVE(std::string_view{text} == drivers);
  OBSERVE(nvmlDeviceGetUUID(device, text, sizeof text));
  std::string digits = text;
  std::erase(digits, '-');
  OBSERVE(digits == "GPU" + fixture::hex(&uuid, sizeof uuid));
  OBSERVE(nvmlDeviceGetHandleByUUID(text, &found));
  OBSERVE(std::exchange(found, nullptr) == device);
  OBSERVE(nvmlDeviceGetIndex(device, &index));
  OBSERVE(nvmlDeviceGetHandleByIndex(index, &found));
  OBSERVE(std::exchange(found, nullptr) == device);
  OBSERVE(nvmlDeviceGetPciInfo(device, &pci));
  OBSERVE(static_cast<int>(pci.bus) == attribute(CU_DEVICE_ATTRIBUTE_PCI_BUS_ID));
  OBSERVE(pci.busId == fmt::format("{:08X}:{:02X}:{:02X}.0", pci.domain, pci.bus, pci.device));
  OBSERVE(pci.busIdLegacy == fmt::format("{:04X}:{:02X}:{:02X}.0", pci.domain, pci.bus, pci.device));
  OBSERVE(nvmlDeviceGetHandleByPciBusId(pci.busId, &found));
  OBSERVE(found == device);
  OBSERVE(nvmlDeviceGetCudaComputeCapability(device, &major, &minor));
  OBSERVE(major == attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR));
  OBSERVE(minor == attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
  OBSERVE(nvmlDeviceGetMinorNumber(device, &index));
}

COMPAT_CASE("device/its modes are the defaults") {
  nvmlDevice_t device = start();
  nvmlComputeMode_t mode = NVML_COMPUTEMODE_PROHIBITED;
  unsigned current = 9;
  unsigned pending = 9;
  OBSERVE(nvmlDeviceGetComputeMode(device, &mode));
  OBSERVE(mode);
  OBSERVE(nvmlDeviceGetMigMode(device, &current, &pending));
  OBSERVE(current + pending);
  OBSERVE(nvmlDeviceIsMigDeviceHandle(device, &current));
  OBSERVE(current);
}

COMPAT_CASE("device/memory follows allocations, and asking makes no context") {
  nvmlDevice_t device = start();
  nvmlMemory_v2_t detailed{};
  unsigned flags = 0;
  int is_active = 1;
  size_t total = 0;
  OBSERVE(nvmlDeviceGetMemoryInfo_v2(device, &detailed));
  detailed.version = nvmlMemory_v2;
  OBSERVE(nvmlDeviceGetMemoryInfo_v2(device, &detailed));
  PREPARE(cuDevicePrimaryCtxGetState(0, &flags, &is_active));
  PREPARE(cuDeviceTotalMem(&total, 0));
  OBSERVE(is_active);
  OBSERVE(fixture::current() == nullptr);
  OBSERVE(detailed.total == memory_of(device).total);
  OBSERVE(detailed.total >= total && detailed.total - total < total / 16);
  CUcontext context = fixture::start();
  const nvmlMemory_t before = memory_of(device);
  fixture::zeroed(64 * mib);
  const nvmlMemory_t after = memory_of(device);
  OBSERVE(after.used >= before.used + 64 * mib);
  OBSERVE(after.used + after.free == after.total);
  OBSERVE(fixture::current() == context);
  fixture::on_another_thread([&] { OBSERVE(memory_of(device).used >= before.used + 64 * mib); });
}

COMPAT_CASE("device/a process with a context is listed") {
  nvmlDevice_t device = start();
  nvmlProcessInfo_t processes[64]{};
  unsigned count = 0;
  fixture::start();
  OBSERVE(nvmlDeviceGetComputeRunningProcesses(device, &count, nullptr));
  OBSERVE(count > 0);
  count = std::size(processes);
  OBSERVE(nvmlDeviceGetComputeRunningProcesses(device, &count, processes));
  OBSERVE(count > 0 && count < std::size(processes));
  OBSERVE(nvmlDeviceGetGraphicsRunningProcesses(device, &count, processes));
  OBSERVE(count);
  OBSERVE(nvmlDeviceGetComputeRunningProcesses(device, nullptr, processes));
}

COMPAT_CASE("device/bad arguments") {
  nvmlDevice_t device = start();
  nvmlDevice_t found = nullptr;
  Text text{};
  OBSERVE(nvmlDeviceGetCount(nullptr));
  OBSERVE(nvmlDeviceGetHandleByIndex(999, &found));
  OBSERVE(nvmlDeviceGetHandleByIndex(0, nullptr));
  OBSERVE(nvmlDeviceGetHandleByUUID("GPU-11111111-2222-3333-4444-555555555555", &found));
  OBSERVE(nvmlDeviceGetHandleByUUID("nonsense", &found));
  OBSERVE(nvmlDeviceGetHandleByUUID(nullptr, &found));
  OBSERVE(nvmlDeviceGetHandleByPciBusId("7777:FE:1F.0", &found));
  OBSERVE(nvmlDeviceGetHandleByPciBusId("nonsense", &found));
  OBSERVE(nvmlDeviceGetName(nullptr, text, sizeof text));
  OBSERVE(nvmlDeviceGetName(device, nullptr, sizeof text));
  OBSERVE(nvmlDeviceGetName(device, text, 3));
  OBSERVE(nvmlDeviceGetUUID(device, text, 40));
  OBSERVE(nvmlDeviceGetUUID(device, text, 41));
  OBSERVE(nvmlDeviceGetMemoryInfo(device, nullptr));
  OBSERVE(nvmlDeviceGetPciInfo(device, nullptr));
}

COMPAT_CASE("device/some cores and some memory are near it") {
  nvmlDevice_t device = start();
  std::array<unsigned long, 16> set{};
  const auto has_members = [&] { return std::exchange(set, {}) != decltype(set){}; };
  OBSERVE(nvmlDeviceGetCpuAffinity(device, set.size(), set.data()));
  OBSERVE(has_members());
  for (const nvmlAffinityScope_t scope : {NVML_AFFINITY_SCOPE_NODE, NVML_AFFINITY_SCOPE_SOCKET}) {
    OBSERVE(nvmlDeviceGetCpuAffinityWithinScope(device, set.size(), set.data(), scope));
    OBSERVE(has_members());
    OBSERVE(nvmlDeviceGetMemoryAffinity(device, set.size(), set.data(), scope));
    OBSERVE(has_members());
  }
  OBSERVE(nvmlDeviceGetCpuAffinity(device, 0, set.data()));
  OBSERVE(nvmlDeviceGetCpuAffinity(device, set.size(), nullptr));
  OBSERVE(nvmlDeviceGetCpuAffinityWithinScope(device, set.size(), set.data(), 7));
  OBSERVE(nvmlDeviceGetMemoryAffinity(device, 0, set.data(), NVML_AFFINITY_SCOPE_NODE));
  OBSERVE(nvmlDeviceGetMemoryAffinity(device, set.size(), set.data(), 7));
}
