// NVML's initialisation, its error texts, and its queries of the system.
#include "cpu_libraries/nvml/library.hpp"

#include <array>
#include <atomic>
#include <utility>

#include "base/files/read_file.hpp"
#include "base/interfaces/cpu_device.hpp"

// Only its address matters.
struct nvmlDevice_st {};

const opencudart::libraries::Statuses opencudart::libraries::this_library{
    NVML_ERROR_NOT_SUPPORTED, NVML_ERROR_UNINITIALIZED, NVML_ERROR_MEMORY, NVML_ERROR_UNKNOWN,
    NVML_ERROR_INVALID_ARGUMENT};

namespace opencudart::libraries::nvml {
namespace {

// One of NVIDIA's drivers for CUDA 13.0. Programs compare the number to learn what they may use.
constexpr std::string_view driver_release = "580.65.06";

constinit std::atomic<int> initializations = 0;
constinit std::array<nvmlDevice_st, settings::cpu_devices.kind.most> devices;

int cuda_version() {
  int version = 0;
  check(cuDriverGetVersion(&version));
  return version;
}

}  // namespace

void require_initialized() {
  require(initializations > 0, NVML_ERROR_UNINITIALIZED, "nvmlInit has not been called");
}

nvmlDevice_t handle_at(unsigned slot) {
  require_initialized();
  require(std::cmp_less(slot, cpu_device::slots()), NVML_ERROR_INVALID_ARGUMENT, "there is no device {}",
          slot);
  return &devices[slot];
}

int slot_of(nvmlDevice_t device) {
  require_initialized();
  for (int slot = 0; slot < cpu_device::slots(); ++slot) {
    if (device == &devices[slot]) return slot;
  }
  refuse(NVML_ERROR_INVALID_ARGUMENT, "the handle is not a device's");
}

void write_text(std::string_view text, char* buffer, unsigned length) {
  required(buffer);
  require(text.size() < length, NVML_ERROR_INSUFFICIENT_SIZE, "the text needs {} bytes", text.size() + 1);
  buffer[text.copy(buffer, length)] = '\0';
}

}  // namespace opencudart::libraries::nvml

using namespace opencudart;
using namespace opencudart::libraries;
using namespace opencudart::libraries::nvml;

nvmlReturn_t nvmlInitWithFlags(unsigned /*flags*/) {
  ++initializations;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlInit() { return nvmlInitWithFlags(0); }
nvmlReturn_t nvmlInit_v2() { return nvmlInitWithFlags(0); }

nvmlReturn_t nvmlShutdown() {
  return enter([] {
    int count = initializations;
    do {
      require(count > 0, NVML_ERROR_UNINITIALIZED, "nvmlInit has not been called");
    } while (!initializations.compare_exchange_weak(count, count - 1));
  });
}

const char* nvmlErrorString(nvmlReturn_t result) {
  // By number, since older headers lack the later names.
  static constexpr std::array texts{"Success",
                                    "Uninitialized",
                                    "Invalid Argument",
                                    "Not Supported",
                                    "Insufficient Permissions",
                                    "Already Initialized",
                                    "Not Found",
                                    "Insufficient Size",
                                    "Insufficient External Power",
                                    "Driver Not Loaded",
                                    "Timeout",
                                    "Interrupt Request Issue",
                                    "NVML Shared Library Not Found",
                                    "Function Not Found",
                                    "Corrupted infoROM",
                                    "GPU is lost",
                                    "GPU requires reset",
                                    "GPU access blocked by the operating system",
                                    "Driver/library version mismatch",
                                    "In use by another client",
                                    "Insufficient Memory",
                                    "No data",
                                    "vGPU ECC not supported",
                                    "Insufficient Resources",
                                    "Invalid Frequency",
                                    "Argument version mismatch",
                                    "Requested functionality has been deprecated",
                                    "System is not in ready state",
                                    "No supported GPUs were found",
                                    "Resource not in correct state to perform requested operation",
                                    "Reset type is not supported for given device"};
  return static_cast<size_t>(result) < texts.size() ? texts[result] : "Unknown Error";
}

nvmlReturn_t nvmlSystemGetDriverVersion(char* version, unsigned length) {
  return enter([&] {
    require_initialized();
    write_text(driver_release, version, length);
  });
}

nvmlReturn_t nvmlSystemGetNVMLVersion(char* version, unsigned length) {
  return enter(
      [&] { write_text(fmt::format("{}.{}", cuda_version() / 1000, driver_release), version, length); });
}

nvmlReturn_t nvmlSystemGetCudaDriverVersion_v2(int* version) {
  return enter([&] {
    require_initialized();
    required(version) = cuda_version();
  });
}

nvmlReturn_t nvmlSystemGetCudaDriverVersion(int* version) {
  return nvmlSystemGetCudaDriverVersion_v2(version);
}

nvmlReturn_t nvmlSystemGetProcessName(unsigned pid, char* name, unsigned length) {
  return enter([&] {
    require_initialized();
    require(length > 0, NVML_ERROR_INVALID_ARGUMENT, "length is 0");
    const std::string command = read_file(fmt::format("/proc/{}/cmdline", pid));
    require(!command.empty(), NVML_ERROR_NOT_FOUND, "there is no process {}", pid);
    write_text(command.substr(0, std::min<size_t>(command.find('\0'), length - 1)), name, length);
  });
}
