#include "cli/add_release.hpp"

#include <fmt/core.h>

#include <fstream>

#include "base/files/read_file.hpp"
#include "base/settings/kinds.hpp"
#include "cli/failure.hpp"
#include "takeover/inspect/archive.hpp"
#include "takeover/inspect/known_releases.hpp"

namespace opencudart::cli {
namespace fs = std::filesystem;
namespace {

constexpr uintmax_t largest_archive = 64 << 20;  // NVIDIA's are under 2 MiB.

// nvcc --version says V12.5.82.
std::string release_named(const std::string& version) {
  const std::string word = settings::folded(version);
  std::string name = word.substr(std::min(word.find_first_not_of("cudav -"), word.size()));
  if (takeover::version_of_release(name)) return name;
  throw Failure(ExitStatus::bad_usage, fmt::format("\"{}\": expected a release, such as 12.5.82", version));
}

takeover::Release read_release(const std::string& name, const fs::path& archive) try {
  std::error_code unreadable;
  const uintmax_t size = file_size(archive, unreadable);
  if (unreadable) throw std::runtime_error{unreadable.message()};
  return takeover::release_from_archive(name, size <= largest_archive ? read_file(archive) : "");
} catch (const std::runtime_error& error) {
  throw Failure(ExitStatus::bad_usage, fmt::format("{}: {}", archive.native(), error.what()));
}

}  // namespace

fs::path add_release(const std::string& version, const fs::path& archive, fs::path folder) {
  const std::string name = release_named(version);
  const std::string record = read_release(name, archive).record();
  if (folder.empty()) folder = takeover::KnownReleases::users_folder();
  if (folder.empty())
    throw Failure(ExitStatus::own_failure, "set HOME or XDG_DATA_HOME, where releases are kept");
  create_directories(folder);

  // Builds of one release may differ, and the user may have named each by the release alone.
  fs::path file = folder / (name + ".txt");
  for (int number = 2; exists(file) && read_file(file) != record; ++number)
    file = folder / fmt::format("{}-{}.txt", name, number);
  if (!exists(file) && !(std::ofstream{file} << record << std::flush))
    throw Failure(ExitStatus::own_failure, fmt::format("cannot write {}", file.native()));
  return file;
}

}  // namespace opencudart::cli
