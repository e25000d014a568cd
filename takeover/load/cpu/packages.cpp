#include "takeover/load/cpu/packages.hpp"

#include <dlfcn.h>

#include <algorithm>

#include "base/binaries/elf_file.hpp"
#include "base/binaries/fat_binary.hpp"
#include "base/settings/settings.hpp"
#include "takeover/load/cpu/library_copies.hpp"
#include "takeover/load/dynamic_section.hpp"

namespace opencudart::takeover {
namespace {

// Warp makes cubins if the driver is older than its toolkit, since a GPU's would refuse the PTX. Ours takes
// it, so Warp is told that the driver is as new. It finds cuGetProcAddress with dlsym, and the rest with
// that.
struct Warp {
  static inline int (*toolkit_version)() = nullptr;
  static inline int (*driver_version)(int* version) = nullptr;
  static inline int (*driver_lookup)(const char* name, void** function, int version,
                                     uint64_t flags) = nullptr;

  static int get_version(int* version) {
    const int status = driver_version(version);
    if (status == 0) *version = std::max(*version, toolkit_version());
    return status;
  }

  static int look_up(const char* name, void** function, int version, uint64_t flags) {
    const int status = driver_lookup(name, function, version, flags);
    if (status == 0) *function = wrapped(name, *function);
    return status;
  }

  static void* find_symbol(void* library, const char* name) { return wrapped(name, dlsym(library, name)); }

  static void* wrapped(std::string_view name, void* function) {
    if (function == nullptr) return nullptr;
    if (name == "cuDriverGetVersion") return note_original(driver_version, function, get_version);
    if (name == "cuGetProcAddress" && driver_lookup == nullptr)
      return note_original(driver_lookup, function, look_up);
    return function;
  }
};

}  // namespace

void check_pytorch(const MappedObject& library) {
  const std::optional<ElfFile> file = ElfFile::open(library.path);
  if (!file || std::ranges::any_of(list_images(file->section(".nv_fatbin")), &FatBinaryImage::is_ptx)) return;
  settings::warn(
      "this PyTorch holds no PTX, so its own kernels cannot run on the CPU driver. Use conda-forge's build, "
      "which has it.");
}

void have_warp_make_ptx(const MappedObject& library) {
  substitute_functions(library, [](std::string_view name, void* original) {
    return name == "wp_cuda_toolkit_version" ? note_original(Warp::toolkit_version, original) : nullptr;
  });
  if (Warp::toolkit_version == nullptr) return;
  Warp::driver_lookup = nullptr;
  const DynamicSection dynamic{library};
  for (const std::span<const Elf64_Rela> relocations : dynamic.relocations()) {
    for (const Elf64_Rela& relocation : relocations) {
      if (dynamic.name_of(dynamic.symbol_of(relocation)) == std::string_view{"dlsym"})
        dynamic.write_slot(relocation, reinterpret_cast<const void*>(Warp::find_symbol));
    }
  }
}

}  // namespace opencudart::takeover
