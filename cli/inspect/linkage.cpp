#include "cli/inspect/linkage.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <cstring>

namespace opencudart::cli {
namespace {

constexpr std::array nvidias_libraries{
    "libcublas", "libcudnn",    "libcufft",    "libcufile",   "libcupti",
    "libcurand", "libcusolver", "libcusparse", "libcutensor", "libnccl",
    "libnpp",    "libnvblas",   "libnvinfer",  "libnvjpeg",   "libnvshmem",
};

bool contains(std::string_view bytes, std::string_view text) {
  return !bytes.empty() && memmem(bytes.data(), bytes.size(), text.data(), text.size()) != nullptr;
}

// NVIDIA's static runtime exports nothing, and strip removes its symbols. What remains is thread-local
// storage aligned to a page, and the names of the driver's functions, which also tell its age.
std::optional<int> major_of_nvidias(const ElfFile& file) {
  if (file.thread_storage_alignment() != 4096) return std::nullopt;
  const std::string_view constants = file.section(".rodata");
  if (!contains(constants, "cudaErrorInsufficientDriver") || !contains(constants, "libcuda.so.1")) {
    return std::nullopt;
  }
  if (contains(constants, "cuMemDiscardBatchAsync")) return 13;
  return contains(constants, "cuGetProcAddress_v2") ? 12 : 11;
}

bool is_nvidias_library(const ElfFile& file) {
  const std::string name = file.soname();
  return std::ranges::any_of(nvidias_libraries, [&](const char* prefix) { return name.starts_with(prefix); });
}

}  // namespace

Linkage linkage_of(const ElfFile& file) {
  using enum Linkage::Kind;
  if (const auto major = major_of_runtime(file.soname())) return {is_a_runtime, *major};
  // A copy inside comes first: it serves the file's calls even if the file also needs the shared library.
  if (const auto version = version_of_ours(file)) return {ours_inside, *version / 1000};
  if (const auto major = major_of_nvidias(file)) {
    return {is_nvidias_library(file) ? nvidias_library : nvidias_inside, *major};
  }
  for (const std::string& library : file.needed_libraries()) {
    if (const auto major = major_of_runtime(library)) return {dynamic, *major};
  }
  return {is_nvidias_library(file) ? nvidias_library : none};
}

std::optional<int> major_of_runtime(std::string_view file_name) {
  constexpr std::string_view extension = ".so.";
  const size_t at = file_name.find(extension);
  if (at == std::string_view::npos) return std::nullopt;
  if (file_name.substr(0, at) != "libcudart" && !file_name.starts_with("libcudart-")) return std::nullopt;
  int major = 0;
  const auto result = std::from_chars(file_name.begin() + at + extension.size(), file_name.end(), major);
  return result.ec == std::errc{} ? std::optional{major} : std::nullopt;
}

bool names_the_runtime(const ElfFile& file) {
  const std::string_view constants = file.section(".rodata");
  // XLA puts the file's name together as it runs, but has those of the functions that it looks up.
  return contains(constants, "libcudart.so") || contains(constants, "__cudaRegisterFatBinary");
}

std::optional<int> version_of_ours(const ElfFile& file) {
  // The note, from runtime/api/version.cpp, ends with the version.
  const std::string_view note = file.section(".note.opencudart");
  int32_t version = 0;
  if (note.size() < sizeof version) return std::nullopt;
  std::memcpy(&version, note.end() - sizeof version, sizeof version);
  return version;
}

}  // namespace opencudart::cli
