#include "cli/installation.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/binaries/elf_file.hpp"
#include "cli/failure.hpp"
#include "cli/preload/protocol.hpp"
#include "driver_layer/loader/locate.hpp"

namespace opencudart::cli {
namespace fs = std::filesystem;
namespace {

// The loader splits its lists at the first three, and expands what follows the last.
bool confuses_the_loader(const fs::path& path) {
  return path.native().find_first_of(" :;$") != std::string::npos;
}

// Whoever could write here would choose the code that the user's programs load.
fs::path private_temporary_folder() {
  fs::path folder = fs::absolute(fs::temp_directory_path()) / fmt::format("opencudart-{}", geteuid());
  mkdir(folder.c_str(), S_IRWXU);
  struct stat status{};
  if (confuses_the_loader(folder) || lstat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) ||
      status.st_uid != geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
    throw Failure(
        ExitStatus::own_failure,
        fmt::format("the dynamic loader cannot read the path of our libraries, and {} cannot hold a link "
                    "to them: set TMPDIR to a folder of your own with no space, colon, ; or $ in its path",
                    folder.native()));
  }
  return folder;
}

}  // namespace

Installation::Installation(fs::path folder) : folder_(std::move(folder)) {
  for (const int major : {12, 13}) {
    if (fs::exists(runtime(major))) majors_.insert(major);
  }
  if (majors_.empty()) {
    throw Failure(
        ExitStatus::own_failure,
        fmt::format("there is no runtime in {}: bin and lib must be moved together", folder_.native()));
  }
}

Installation Installation::own() {
  return Installation{fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib/opencudart"};
}

fs::path Installation::runtime_folder(int major) const { return folder_ / std::to_string(major); }

// A wheel cannot hold links, so there libcudart.so is a second copy. Once loaded under this name it answers
// to both, by its path and by its SONAME, and the process has one runtime.
fs::path Installation::runtime(int major) const { return runtime_folder(major) / "libcudart.so"; }

fs::path Installation::cpu_driver() const { return folder_ / "cpu" / driver::driver_name; }

fs::path Installation::preload_library() const { return folder_ / preload::library_name; }

fs::path Installation::takeover_library() const { return folder_ / "libopencudart_takeover.so"; }

fs::path Installation::interposer() const { return folder_ / "libopencudart_interposer.so"; }

std::set<std::string> Installation::functions(int major) const {
  const std::optional<ElfFile> library = ElfFile::open(runtime(major));
  if (!library)
    throw Failure(ExitStatus::own_failure, fmt::format("cannot read {}", runtime(major).native()));
  return library->exports();
}

std::string Installation::describe_majors() const {
  std::string text;
  for (const int major : majors_)
    text = text.empty() ? std::to_string(major) : fmt::format("{} and {}", major, text);
  return "CUDA " + text;
}

Installation Installation::for_the_loader() const {
  if (!confuses_the_loader(folder_)) return *this;
  const fs::path link = private_temporary_folder() / fmt::format("{:016x}", fs::hash_value(folder_));
  std::error_code made_by_an_earlier_run;
  fs::create_directory_symlink(folder_, link, made_by_an_earlier_run);
  return Installation{link};
}

}  // namespace opencudart::cli
