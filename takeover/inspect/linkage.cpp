#include "takeover/inspect/linkage.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstring>

#include "base/binaries/nvidias_libraries.hpp"

namespace opencudart::takeover {
namespace {

bool contains(const std::vector<std::string_view>& constants, std::string_view text) {
  return std::ranges::any_of(constants, [&](std::string_view bytes) {
    return !bytes.empty() && memmem(bytes.data(), bytes.size(), text.data(), text.size()) != nullptr;
  });
}

}  // namespace

// The names of the driver's functions tell its age.
std::optional<int> major_by_texts(const std::vector<std::string_view>& constants) {
  if (!contains(constants, "cudaErrorInsufficientDriver") || !contains(constants, "libcuda.so.1"))
    return std::nullopt;
  if (contains(constants, "cuMemDiscardBatchAsync")) return 13;
  return contains(constants, "cuGetProcAddress_v2") ? 12 : 11;
}

// The static runtime exports nothing, and strip removes its symbols. These signs remain.
std::optional<int> major_of_nvidias(const ElfFile& file) {
  if (file.thread_storage_alignment() < nvidias_thread_storage_alignment) return std::nullopt;
  return major_by_texts(file.constants());
}

Linkage linkage_of(const ElfFile& file) {
  using enum Linkage::Kind;
  const std::string name = file.soname();
  if (const auto major = major_of_runtime(name)) return {is_a_runtime, *major};
  if (is_nvidias_library(name)) return {nvidias_library};
  // A copy inside comes first: it serves the file's calls even if the file also needs the shared library.
  if (const auto version = version_of_ours(file)) return {ours_inside, *version / 1000};
  if (const auto major = major_of_nvidias(file)) return {nvidias_inside, *major};
  for (const std::string& library : file.needed_libraries()) {
    if (const auto major = major_of_runtime(library)) return {dynamic, *major};
  }
  return {};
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
  const std::vector<std::string_view> constants = file.constants();
  // XLA puts the file's name together as it runs, but has those of the functions that it looks up.
  return contains(constants, "libcudart.so") || contains(constants, "__cudaRegisterFatBinary");
}

std::string_view nvidias_library_named_in(const ElfFile& file) {
  const std::vector<std::string_view> constants = file.constants();
  const auto* found =
      std::ranges::find_if(nvidias_libraries, [&](auto name) { return contains(constants, name); });
  return found != nvidias_libraries.end() ? *found : "";
}

// The mangled names of its types survive strip, and a file that only calls it has none. On x86-64 they are
// among the constants of the large code model.
bool holds_static_cufft(const ElfFile& file) {
  std::vector<std::string_view> constants = file.constants();
  constants.push_back(file.section(".lrodata"));
  return !is_nvidias_library(file.soname()) && contains(constants, "N5cufft");
}

std::optional<int> version_of_ours(const ElfFile& file) {
  // The note, from runtime/api/version.cpp, ends with the version.
  const std::string_view note = file.section(".note.opencudart");
  int32_t version = 0;
  if (note.size() < sizeof version) return std::nullopt;
  std::memcpy(&version, note.end() - sizeof version, sizeof version);
  return version;
}

}  // namespace opencudart::takeover
