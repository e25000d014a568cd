// Builds the list of devices from the settings and CUDA_VISIBLE_DEVICES.
#include "cpu_driver/context/devices.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "base/interfaces/cpu_device.hpp"
#include "cpu_driver/core/handles.hpp"
#include "cpu_driver/storage/allocations.hpp"

namespace opencudart::cpu {
namespace {

// From the programming guide's table of technical specifications.
constexpr Architecture architectures[] = {
    {50, 2048, 32, 64 << 10, 0},      {52, 2048, 32, 96 << 10, 0},      {53, 2048, 32, 64 << 10, 0},
    {61, 2048, 32, 96 << 10, 0},      {62, 2048, 32, 64 << 10, 0},      {70, 2048, 32, 96 << 10, 0},
    {75, 1024, 16, 64 << 10, 0},      {80, 2048, 32, 164 << 10, 1024},  {86, 1536, 16, 100 << 10, 1024},
    {87, 1536, 16, 164 << 10, 1024},  {88, 1536, 16, 100 << 10, 1024},  {89, 1536, 24, 100 << 10, 1024},
    {90, 2048, 32, 228 << 10, 1024},  {101, 1536, 24, 228 << 10, 1024}, {103, 2048, 32, 228 << 10, 1024},
    {110, 1536, 24, 228 << 10, 1024}, {120, 1536, 24, 100 << 10, 1024},
};

struct Machine {
  Architecture architecture;
  std::vector<Device> devices;
  ContainerLimits limits;
};

// A capability that is not in the table takes the limits of the one before it.
Architecture architecture_for(int capability) {
  Architecture chosen = architectures[0];
  for (const Architecture& known : architectures) {
    if (known.capability <= capability) chosen = known;
  }
  chosen.capability = capability;
  return chosen;
}

std::optional<int> slot_named(std::string_view entry, int slots) {
  entry.remove_prefix(std::min(entry.find_first_not_of(' '), entry.size()));
  std::optional<int> named;
  if (entry.starts_with("GPU-")) {
    for (int slot = 0; slot < slots; ++slot) {
      if (!cpu_device::uuid_text(slot).starts_with(entry)) continue;
      if (named) return std::nullopt;
      named = slot;
    }
  } else {
    int slot = -1;
    std::from_chars(entry.data(), entry.data() + entry.size(), slot);
    if (slot >= 0 && slot < slots) named = slot;
  }
  return named;
}

// The slots that a CUDA_VISIBLE_DEVICES value picks out of `slots`: numbers or UUID prefixes, up to the first
// entry that names no device. Refuses a device that is named twice.
std::vector<int> visible_slots(std::string_view list, int slots) {
  std::vector<int> visible;
  for (std::size_t start = 0; start < list.size();) {
    const std::size_t end = std::min(list.find(',', start), list.size());
    const auto slot = slot_named(list.substr(start, end - start), slots);
    if (!slot) break;
    require(std::ranges::count(visible, *slot) == 0, CUDA_ERROR_INVALID_DEVICE,
            "CUDA_VISIBLE_DEVICES names device {} twice", *slot);
    visible.push_back(*slot);
    start = end + 1;
  }
  return visible;
}

}  // namespace

CUuuid Device::uuid() const { return std::bit_cast<CUuuid>(cpu_device::uuid(slot)); }

int Device::pci_bus() const { return cpu_device::pci_bus(slot); }

void discover_devices() {
  const int slots = cpu_device::slots();
  const int capability = cpu_device::choose_capability();
  std::vector<Device> devices;
  if (const char* list = std::getenv("CUDA_VISIBLE_DEVICES")) {
    for (const int slot : visible_slots(list, slots))
      devices.push_back({static_cast<int>(devices.size()), slot});
  } else {
    for (int slot = 0; slot < slots; ++slot) devices.push_back({slot, slot});
  }
  require(!devices.empty(), CUDA_ERROR_NO_DEVICE, "none of the {} CPU devices is visible", slots);
  immortal<Machine>() = {architecture_for(capability), std::move(devices), container_limits()};
}

const Architecture& architecture() { return immortal<Machine>().architecture; }

int device_count() { return static_cast<int>(immortal<Machine>().devices.size()); }

const Device& device_at(CUdevice ordinal, CUresult otherwise) {
  require(ordinal >= 0 && ordinal < device_count(), otherwise, "there is no device {}; there are {}", ordinal,
          device_count());
  return immortal<Machine>().devices[ordinal];
}

std::size_t host_memory() {
  return std::max(total_memory(), cpu_device::host_memory(immortal<Machine>().limits));
}

std::size_t total_memory() {
  return std::min(cpu_device::total_memory(immortal<Machine>().limits), device_arena().size() / 4 * 3);
}

std::size_t free_memory(CUdevice device) {
  const std::size_t usable = cpu_device::usable_memory(total_memory(), immortal<Machine>().limits);
  return usable - std::min(usable, allocations().bytes_used(device));
}

}  // namespace opencudart::cpu
