#include "cli/doctor/gpu_code.hpp"

#include <fmt/core.h>

#include <array>
#include <sstream>

#include "base/text/cuda_version.hpp"
#include "cli/status_line.hpp"
#include "driver_layer/loader/loader.hpp"

namespace opencudart::cli {
namespace {

// Machine code runs on later devices of its own generation, and PTX on all later ones, unless a suffix
// narrows it.
bool suits(const FatBinaryImage& image, int capability) {
  if (image.suffix == "a") return image.architecture == capability;
  const bool crosses_generations = image.is_ptx && image.suffix.empty();
  return image.architecture <= capability &&
         (crosses_generations || image.architecture / 10 == capability / 10);
}

// PTX 8.0 came with CUDA 12.0 and 9.0 with 13.0. They keep step, but that CUDA 12.6 brought no new PTX.
int first_driver_for(int ptx_version) {
  const int lag = ptx_version > 85 && ptx_version < 90 ? 1 : 0;
  return (ptx_version / 10 + 4) * 1000 + (ptx_version % 10 + lag) * 10;
}

}  // namespace

std::string name_of(const FatBinaryImage& image) {
  if (!image.is_ptx) return fmt::format("sm_{}{}", image.architecture, image.suffix);
  return fmt::format("compute_{}{} (PTX {}.{})", image.architecture, image.suffix, image.ptx_version / 10,
                     image.ptx_version % 10);
}

std::optional<Incompatibility> obstacle_to(const Images& images, const Machine& machine, int capability) {
  int driver_needed = 0;
  for (const FatBinaryImage& image : images) {
    if (machine.is_cpu && image.is_ptx) return std::nullopt;
    if (machine.is_cpu || !suits(image, capability)) continue;
    if (!image.is_ptx) return std::nullopt;
    driver_needed = first_driver_for(image.ptx_version);
    if (driver_needed <= machine.driver_version) return std::nullopt;
  }

  const std::string device = fmt::format("compute capability {}.{}", capability / 10, capability % 10);
  if (machine.is_cpu) {
    return Incompatibility{
        "the CPU driver runs only PTX, and there is none",
        fmt::format(
            "Rebuild it with -gencode arch=compute_{0},code=compute_{0}, or under opencudart run --cpu.",
            capability)};
  }
  if (driver_needed != 0) {
    return Incompatibility{fmt::format("for {} there is only PTX, which is too new for the driver", device),
                           fmt::format("Rebuild it with -arch=sm_{}, or update the driver to CUDA {}.",
                                       capability, cuda_version_text(driver_needed))};
  }
  return Incompatibility{fmt::format("none of its GPU code runs on {}", device),
                         fmt::format("Rebuild it with -arch=sm_{}.", capability)};
}

// The CPU driver's verbose log has a line for each.
void try_on_cpu(std::string_view section, CpuVerdict& verdict) {
  const driver::Driver& cu = driver::load().legacy;
  const auto fat_binaries = split_fat_binaries(section);
  StatusLine status;
  for (size_t tried = 0; const std::string_view fat_binary : fat_binaries) {
    status.update(fmt::format("trying module {} of {} on the CPU driver", ++tried, fat_binaries.size()));
    std::vector<char> log(1 << 16);
    std::array<char, 1>
        errors{};  // An object that is not linked yet may have some, which must not be printed.
    std::array options{CU_JIT_LOG_VERBOSE, CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES,
                       CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    const auto number = [](size_t value) { return reinterpret_cast<void*>(value); };
    std::array<void*, options.size()> values{number(1), log.data(), number(log.size()), errors.data(),
                                             number(errors.size())};
    CUlibrary library = nullptr;
    const CUresult result = cu.LibraryLoadData(&library, fat_binary.data(), options.data(), values.data(),
                                               options.size(), nullptr, nullptr, 0);
    verdict.finds_ptx |= result == CUDA_SUCCESS || result == CUDA_ERROR_INVALID_PTX;
    if (result != CUDA_SUCCESS) continue;
    cu.LibraryUnload(library);
    std::istringstream lines{log.data()};
    for (std::string label, name; lines >> label >> name;) verdict.unsupported.insert(name);
  }
}

}  // namespace opencudart::cli
