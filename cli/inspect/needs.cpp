#include "cli/inspect/needs.hpp"

#include "cli/inspect/program.hpp"
#include "takeover/inspect/linkage.hpp"

namespace opencudart::cli {
namespace fs = std::filesystem;
using namespace takeover;

Majors majors_of(const fs::path& binary) {
  if (!ElfFile::open(binary)) return {};
  std::vector<fs::path> files = libraries_of(binary).found;
  files.insert(files.begin(), binary);

  Majors linked;
  Majors inside;
  for (const fs::path& path : files) {
    const std::optional<ElfFile> file = ElfFile::open(path);
    if (!file) continue;
    using enum Linkage::Kind;
    const auto [kind, major] = linkage_of(*file);
    if (kind == dynamic) linked.insert(major);
    if (kind == ours_inside || kind == nvidias_inside) inside.insert(major);
  }
  return linked.empty() ? inside : linked;
}

Majors majors_of(const PythonEnvironment& python) {
  Majors majors;
  for (const fs::path& runtime : python.runtimes) {
    if (const auto major = major_of_runtime(runtime.filename().native())) majors.insert(*major);
  }
  if (!majors.empty()) return majors;
  for (const fs::path& framework : python.frameworks) {
    const std::optional<ElfFile> file = ElfFile::open(framework);
    for (const std::string& library : file ? file->needed_libraries() : std::vector<std::string>{}) {
      if (const auto major = major_of_runtime(library)) majors.insert(*major);
    }
  }
  return majors;
}

}  // namespace opencudart::cli
