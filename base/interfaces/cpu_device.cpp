#include "base/interfaces/cpu_device.hpp"

#include "base/binaries/elf_file.hpp"
#include "base/binaries/fat_binary.hpp"
#include "base/binaries/load_error.hpp"
#include "base/binaries/loaded_objects.hpp"

namespace opencudart::cpu_device {
namespace {

constexpr int default_capability = 90;
// 12.1 is the same processor in another machine, and PyTorch warns of it.
constexpr int newest_default = 120;

// PTX for one architecture alone does not count, since host code passes over it on other devices.
std::optional<int> oldest_portable_ptx(const ElfFile& file) try {
  std::optional<int> oldest;
  for (const FatBinaryImage& image : list_images(file.section(".nv_fatbin"))) {
    if (image.is_ptx && image.suffix.empty())
      oldest = std::min(image.architecture, oldest.value_or(image.architecture));
  }
  return oldest;
} catch (const LoadError&) {
  return std::nullopt;  // Whoever loads it will be told.
}

}  // namespace

int choose_capability() {
  static const std::optional<int> chosen = settings::read(settings::cpu_capability);
  if (chosen) return *chosen;
  int capability = default_capability;
  for (const LoadedObject& object : loaded_objects()) {
    if (const auto file = ElfFile::open(object.path.empty() ? "/proc/self/exe" : object.path))
      capability = std::max(capability, oldest_portable_ptx(*file).value_or(0));
  }
  return std::min(capability, newest_default);
}

}  // namespace opencudart::cpu_device
