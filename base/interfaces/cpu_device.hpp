// What the CPU driver and NVML both say of a device. NVML cannot ask the driver, since a process that has
// started the driver can no longer fork children that use it.
#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>

#include "base/arch/processor.hpp"
#include "base/settings/settings.hpp"
#include "base/threads/container_limits.hpp"

// A slot is a device's number before CUDA_VISIBLE_DEVICES is applied.
namespace opencudart::cpu_device {

inline constexpr const char* name = "opencudart CPU";

inline int slots() {
  static const int count = settings::read(settings::cpu_devices).value_or(1);
  return count;
}

// The capability, as major * 10 + minor, that the devices get if the driver starts now. Unless the user has
// chosen one, it is 9.0, or the least that can run the PTX of every file that is loaded. Host code chooses
// its kernels by the device, and in PTX for a newer one those may do something else, or nothing. A Python
// that has loaded no PTX gets 12.0, unless it lacks the packages that need that.
int choose_capability();
// Whether the devices would be newer than they are, had that PTX been loaded before the driver started.
bool would_have_chosen_newer(int capability, int ptx_target);

constexpr int pci_bus(int slot) { return slot + 1; }

constexpr std::array<char, 16> uuid(int slot) {
  return {static_cast<char>(slot), 'o', 'p', 'e', 'n', 'c', 'u', 'd', 'a', 'r', 't', '-', 'c', 'p', 'u'};
}

inline std::string uuid_text(int slot) {
  std::string text = "GPU";
  for (int i = 0; i < 16; ++i) {
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += fmt::format("{:02x}", static_cast<unsigned char>(uuid(slot)[i]));
  }
  return text;
}

inline std::size_t host_memory(const ContainerLimits& limits) {
  static const auto installed = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * arch::page_size());
  return std::min<std::size_t>(installed, limits.memory_bytes.value_or(SIZE_MAX));
}

// The default is modest, so that tests meant for large cards skip themselves.
inline std::size_t total_memory(const ContainerLimits& limits) {
  static const std::optional<std::size_t> chosen = settings::read(settings::cpu_memory);
  return chosen.value_or(std::min(std::size_t{4} << 30, host_memory(limits)));
}

// A process that passes its container's limit is killed, so a program that fills what is free must still have
// room for its own needs.
inline std::size_t usable_memory(std::size_t total, const ContainerLimits& limits) {
  const std::size_t allowed = limits.memory_bytes.value_or(SIZE_MAX);
  return std::min(total, allowed - allowed / 8);
}

}  // namespace opencudart::cpu_device
