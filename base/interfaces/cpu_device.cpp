#include "base/interfaces/cpu_device.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <set>

#include "base/binaries/elf_file.hpp"
#include "base/binaries/fat_binary.hpp"
#include "base/binaries/load_error.hpp"
#include "base/binaries/loaded_objects.hpp"

namespace opencudart::cpu_device {
namespace {

constexpr int default_capability = 90;
// 12.1 is the same processor in another machine, and PyTorch warns of it.
constexpr int newest_default = 120;

// 0 if it has none. PTX for one architecture alone does not count, since host code passes over it on other
// devices.
int oldest_portable_ptx(std::string_view fat_binary) {
  std::optional<int> oldest;
  for (const FatBinaryImage& image : list_images(fat_binary)) {
    if (image.is_ptx && image.suffix.empty())
      oldest = std::min(image.architecture, oldest.value_or(image.architecture));
  }
  return oldest.value_or(0);
}

int capability_needed_by(const ElfFile& file) try {
  // Of the objects that -rdc has linked the oldest counts, since NVIDIA's device runtime is among them.
  std::optional<int> linked;
  for (const std::string_view object : split_fat_binaries(file.section("__nv_relfatbin")))
    linked = std::min(oldest_portable_ptx(object), linked.value_or(newest_default));
  int needed = linked.value_or(0);
  for (const std::string_view fat_binary : split_fat_binaries(file.section(".nv_fatbin")))
    needed = std::max(needed, oldest_portable_ptx(fat_binary));
  return needed;
} catch (const LoadError&) {
  return 0;  // Whoever loads it will be told.
}

// A Python may yet import a package that has only the newest PTX. Where it is seen to have none, an older
// device is better, since compilers from before CUDA 12.8 do not know the newest.
bool may_import_newest_ptx(std::span<const LoadedObject> objects) {
  if (dlsym(RTLD_DEFAULT, "Py_IsInitialized") == nullptr) return false;
  constexpr std::string_view folder_end = "-packages/";  // site-packages, or Debian's dist-packages.
  std::set<std::string> folders;
  for (const LoadedObject& object : objects) {
    if (const size_t at = object.path.rfind(folder_end); at != std::string::npos)
      folders.insert(object.path.substr(0, at + folder_end.size()));
  }
  for (const std::string& folder : folders) {
    for (const char* package : {"cupy", "jaxlib", "torch"}) {
      if (access((folder + package).c_str(), F_OK) == 0) return true;
    }
  }
  return folders.empty();
}

std::optional<int> chosen_by_user() {
  static const std::optional<int> chosen = settings::read(settings::cpu_capability);
  return chosen;
}

}  // namespace

int choose_capability() {
  if (const std::optional<int> chosen = chosen_by_user()) return *chosen;
  int needed = 0;
  const std::vector<LoadedObject> objects = loaded_objects();
  for (const LoadedObject& object : objects) {
    if (const auto file = ElfFile::open(object.path.empty() ? "/proc/self/exe" : object.path))
      needed = std::max(needed, capability_needed_by(*file));
  }
  if (needed == 0 && may_import_newest_ptx(objects)) return newest_default;
  return std::clamp(needed, default_capability, newest_default);
}

bool would_have_chosen_newer(int capability, int ptx_target) {
  return !chosen_by_user() && capability < std::min(ptx_target, newest_default);
}

}  // namespace opencudart::cpu_device
