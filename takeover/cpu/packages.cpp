#include "takeover/cpu/packages.hpp"

#include <algorithm>
#include <atomic>

#include "base/binaries/elf_file.hpp"
#include "base/binaries/fat_binary.hpp"
#include "base/settings/settings.hpp"
#include "takeover/load/substitute.hpp"

namespace opencudart::takeover {
namespace {

using GetVersion = int();

constinit std::atomic<GetVersion*> warps_driver_version = nullptr;
constinit std::atomic<GetVersion*> warps_toolkit_version = nullptr;

// Warp makes a cubin if the driver is older than its toolkit, since a GPU's would refuse the PTX. Ours does
// not.
int driver_version_for_warp() {
  const int version = warps_driver_version.load()();
  GetVersion* toolkit = warps_toolkit_version;
  return version != 0 && toolkit != nullptr ? std::max(version, toolkit()) : version;
}

}  // namespace

void check_pytorch(const MappedObject& library) {
  const std::optional<ElfFile> file = ElfFile::open(library.path);
  if (!file || std::ranges::any_of(list_images(file->section(".nv_fatbin")), &FatBinaryImage::is_ptx)) return;
  settings::warn(
      "this PyTorch holds no PTX, so its own kernels cannot run on the CPU driver. Use conda-forge's build, "
      "which "
      "has it.");
}

void have_warp_make_ptx(const MappedObject& library) {
  substitute_functions(library, [](std::string_view name, void* original) -> const void* {
    if (name == "wp_cuda_toolkit_version") warps_toolkit_version = reinterpret_cast<GetVersion*>(original);
    if (name != "wp_cuda_driver_version") return nullptr;
    warps_driver_version = reinterpret_cast<GetVersion*>(original);
    return reinterpret_cast<const void*>(driver_version_for_warp);
  });
}

}  // namespace opencudart::takeover
