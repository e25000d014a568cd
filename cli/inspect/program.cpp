#include "cli/inspect/program.hpp"

#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <fstream>

#include "cli/shell.hpp"

namespace opencudart::cli {
namespace fs = std::filesystem;
namespace {

bool is_executable(const fs::path& file) {
  std::error_code unreachable;
  return is_regular_file(file, unreachable) && access(file.c_str(), X_OK) == 0;
}

}  // namespace

std::optional<fs::path> find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) return is_executable(name) ? std::optional{name} : std::nullopt;
  const char* path = std::getenv("PATH");
  const std::string folders = std::string{path != nullptr ? path : "/bin:/usr/bin"} + ':';
  for (size_t start = 0, end = 0; (end = folders.find(':', start)) != std::string::npos; start = end + 1) {
    fs::path file = fs::path{end == start ? "." : folders.substr(start, end - start)} / name;
    if (is_executable(file)) return file;
  }
  return std::nullopt;
}

std::vector<std::string> interpreter_of(const fs::path& script) {
  std::array<char, 256> start{};  // As much as the kernel reads.
  std::ifstream{script}.get(start.data(), start.size());
  const std::string_view line = start.data();
  return line.starts_with("#!") ? split(line.substr(2), " \t") : std::vector<std::string>{};
}

bool gains_privileges(const fs::path& program) {
  struct stat status{};
  if (stat(program.c_str(), &status) != 0 || !interpreter_of(program).empty()) return false;
  return ((status.st_mode & S_ISUID) != 0 && status.st_uid != getuid()) ||
         ((status.st_mode & S_ISGID) != 0 && status.st_gid != getgid()) ||
         (getuid() != 0 && getxattr(program.c_str(), "security.capability", nullptr, 0) > 0);
}

Libraries libraries_of(const fs::path& file) {
  // The real path, since the kernel's $ORIGIN follows links and ldd's does not.
  Libraries libraries;
  for (const std::string& line : output_of({"ldd", canonical(file)})) {
    // "\tNAME => PATH (ADDRESS)", "\tNAME => not found", or "\tPATH (ADDRESS)" if the name is a path.
    constexpr std::string_view arrow = " => ";
    const size_t name_end = line.find(arrow);
    const std::string place = line.substr(name_end == std::string::npos ? 1 : name_end + arrow.size());
    if (place == "not found") {
      libraries.missing.push_back(line.substr(1, name_end - 1));
    } else if (place.find('/') != std::string::npos) {
      libraries.found.emplace_back(place.substr(0, place.rfind(" (")));
    }
  }
  return libraries;
}

}  // namespace opencudart::cli
