#include "cli/doctor/machine.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <array>
#include <cstdlib>
#include <fstream>

#include "base/settings/driver_choice.hpp"
#include "base/settings/settings.hpp"
#include "base/text/cuda_version.hpp"
#include "base/text/error_texts.hpp"
#include "cli/options.hpp"
#include "driver_layer/loader/loader.hpp"

namespace opencudart::cli {
namespace fs = std::filesystem;
namespace {

using driver::Driver;

constexpr const char* or_use_the_cpu = "To run with no GPU, use opencudart run --cpu.";

fs::path file_of(const Driver& cu) {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(cu.GetProcAddress), &library);
  return fs::weakly_canonical(library.dli_fname);
}

int attribute(const Driver& cu, CUdevice_attribute which, CUdevice device) {
  int value = 0;
  cu.DeviceGetAttribute(&value, which, device);
  return value;
}

// "0000:17:00.0, 32.0 GT/s PCIe x16", with the speed where the kernel shows it.
std::string bus_of(const Driver& cu, CUdevice device) {
  std::array<char, 32> id{};
  cu.DeviceGetPCIBusId(id.data(), id.size(), device);
  const fs::path folder = "/sys/bus/pci/devices" / fs::path{settings::folded(id.data())};
  std::string speed;
  std::string width;
  std::getline(std::ifstream{folder / "current_link_speed"}, speed);
  std::getline(std::ifstream{folder / "current_link_width"}, width);
  return speed.empty() ? id.data() : fmt::format("{}, {} x{}", id.data(), speed, width);
}

void describe_device(const Driver& cu, CUdevice device, Machine& machine) {
  std::array<char, 256> name{};
  size_t bytes = 0;
  cu.DeviceGetName(name.data(), name.size(), device);
  cu.DeviceTotalMem(&bytes, device);
  const int major = attribute(cu, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
  const int minor = attribute(cu, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
  machine.capabilities.insert(major * 10 + minor);
  Report::fact(fmt::format("device {}", device),
               fmt::format("{}, compute capability {}.{}, {:.1f} GiB{}", name.data(), major, minor,
                           static_cast<double>(bytes) / (1 << 30),
                           machine.is_cpu ? "" : ", at " + bus_of(cu, device)));
}

void describe_links(const Driver& cu, CUdevice device, int count) {
  std::string peers;
  for (CUdevice peer = 0; peer < count; ++peer) {
    int can_access = 0;
    int has_atomics = 0;
    if (peer != device) cu.DeviceCanAccessPeer(&can_access, device, peer);
    if (can_access == 0) continue;
    cu.DeviceGetP2PAttribute(&has_atomics, CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED, device, peer);
    peers +=
        fmt::format("{}{}{}", peers.empty() ? "" : ", ", peer, has_atomics != 0 ? " (with atomics)" : "");
  }
  Report::fact("",
               peers.empty() ? "reaches other devices only through the host" : "has peer access to " + peers);
}

void describe_engine(const fs::path& driver) {
  const fs::path compiler = driver.parent_path() / "libopencudart_jit.so";
  const bool is_off = settings::peek(settings::cpu_engine) == settings::EngineName::Value::interpreter;
  Report::fact(
      "kernels",
      is_off ? "interpreted, as OPENCUDART_CPU_ENGINE asks"
      : fs::exists(compiler)
          ? "compiled where they are hot"
          : fmt::format(
                "interpreted, and so slower, since {} is missing. It is built where LLVM 19 is installed.",
                compiler.native()));
}

std::string advice_for(CUresult failure, const Machine& machine) {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (failure == CUDA_ERROR_NO_DEVICE && visible != nullptr) {
    return fmt::format("Check CUDA_VISIBLE_DEVICES, which is \"{}\".", visible);
  }
  if (machine.is_cpu) return "Check --devices and OPENCUDART_CPU_DEVICES.";
  if (failure == CUDA_ERROR_SYSTEM_DRIVER_MISMATCH)
    return "The driver was updated under its kernel module: reboot.";
  if (failure == CUDA_ERROR_SYSTEM_NOT_READY) return "Start nvidia-fabricmanager.";
  return "Check that nvidia-smi shows a GPU. A container must be started with one (docker run --gpus all).";
}

}  // namespace

Machine examine_machine(const Installation& installation, Report& report) {
  report.heading("Driver");
  // The loader would look for it beside a runtime, and this program is none.
  if (cpu_driver_is_chosen()) setenv(settings::driver.variable, installation.cpu_driver().c_str(), 1);
  const driver::Loaded& loaded = driver::load();
  if (loaded.outcome != driver::Loaded::Outcome::ready) {
    const bool is_stub = loaded.outcome == driver::Loaded::Outcome::stub;
    report.problem(loaded.problem, {is_stub ? "Take the toolkit's stubs folder off LD_LIBRARY_PATH."
                                            : "Install NVIDIA's driver, or name another with --driver.",
                                    or_use_the_cpu});
    return {};
  }

  Machine machine{.driver_version = loaded.version};
  Report::fact("version", "CUDA " + cuda_version_text(loaded.version));
  if (loaded.version / 1000 < *installation.majors().rbegin()) {
    report.problem(fmt::format("the driver is too old for {}", installation.describe_majors()),
                   {"Update it."});
    return {};
  }
  const Driver& cu = loaded.legacy;
  const fs::path file = file_of(cu);
  machine.is_cpu = file.parent_path().native().ends_with("/opencudart/cpu");
  Report::fact("file", file.native());
  if (machine.is_cpu) describe_engine(file);

  int count = 0;
  CUresult result = cu.Init(0);
  if (result == CUDA_SUCCESS) result = cu.DeviceGetCount(&count);
  if (result != CUDA_SUCCESS) {
    std::vector advice{advice_for(result, machine)};
    if (!machine.is_cpu) advice.emplace_back(or_use_the_cpu);
    report.problem(
        fmt::format("the driver does not start: {}", text_of(static_cast<cudaError_t>(result)).description),
        advice);
  }
  for (CUdevice device = 0; device < count; ++device) {
    describe_device(cu, device, machine);
    if (count > 1) describe_links(cu, device, count);
  }
  return machine;
}

}  // namespace opencudart::cli
