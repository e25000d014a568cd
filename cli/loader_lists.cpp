#include "cli/loader_lists.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>

#include "base/settings/driver_choice.hpp"
#include "cli/options.hpp"
#include "cli/preload/protocol.hpp"
#include "cli/shell.hpp"

namespace opencudart::cli {
namespace fs = std::filesystem;
namespace {

std::vector<std::string> preloaded() { return split(variable("LD_PRELOAD"), " :"); }

void set_list(const char* name, const std::vector<std::string>& items) {
  setenv(name, fmt::format("{}", fmt::join(items, ":")).c_str(), 1);
}

// An empty item is the current folder, and must stay.
std::vector<std::string> searched_folders() {
  const std::string path = variable("LD_LIBRARY_PATH");
  std::vector<std::string> folders;
  for (size_t start = 0; !path.empty() && start <= path.size(); start += folders.back().size() + 1)
    folders.push_back(path.substr(start, path.find(':', start) - start));
  return folders;
}

bool is_preload_library(const fs::path& library) {
  return library.filename().native().starts_with(preload::name_prefix);
}

}  // namespace

// By the file, since the lists may reach the installation through a link.
void keep_only(const Installation& installation, const Majors& majors) {
  std::vector<std::string> libraries = preloaded();
  std::vector<std::string> folders = searched_folders();
  std::error_code absent;
  for (const int major : installation.majors()) {
    if (majors.contains(major)) continue;
    std::erase_if(libraries,
                  [&](const fs::path& it) { return equivalent(it, installation.runtime(major), absent); });
    std::erase_if(folders, [&](const fs::path& it) {
      return equivalent(it, installation.runtime_folder(major), absent);
    });
  }
  set_list("LD_PRELOAD", libraries);
  if (std::getenv("LD_LIBRARY_PATH") != nullptr) set_list("LD_LIBRARY_PATH", folders);
}

// Preloading wins over a program's RPATH, which LD_LIBRARY_PATH does not. The search path is for the names
// that are no SONAME: dlopen("libcudart.so").
void direct_the_loader(const Installation& installation, const Majors& majors) {
  keep_only(installation, {});
  std::vector<std::string> ours;
  for (const int major : majors) ours.push_back(installation.runtime(major));
  if (cpu_driver_is_chosen()) ours.push_back(installation.cpu_driver());
  std::for_each(ours.rbegin(), ours.rend(), [](const fs::path& library) {
    prepend_to_variable("LD_LIBRARY_PATH", library.parent_path());
  });
  if ((diagnostics_are_on() || queue_layer_is_on()) && exists(installation.interposer()))
    ours.insert(ours.begin(), installation.interposer());
  for (const fs::path& library : {installation.preload_library(), installation.takeover_library()}) {
    if (exists(library)) ours.push_back(library);
  }

  // The user's libraries stay ahead of ours, since they may wrap the runtime or need to be first, but only as
  // far as another runtime.
  std::vector<std::string> list = preloaded();
  std::erase_if(list, [&](const std::string& it) {
    return std::ranges::count(ours, it) != 0 || is_preload_library(it);
  });
  const auto other_runtime = std::ranges::find_if(
      list, [](const fs::path& library) { return library.filename().native().starts_with("libcudart.so"); });
  list.insert(other_runtime, ours.begin(), ours.end());
  set_list("LD_PRELOAD", list);
}

WithoutPreloadLibrary::WithoutPreloadLibrary() : list_{variable("LD_PRELOAD")} {
  std::vector<std::string> libraries = preloaded();
  if (std::erase_if(libraries, is_preload_library) != 0) set_list("LD_PRELOAD", libraries);
}

WithoutPreloadLibrary::~WithoutPreloadLibrary() {
  if (!list_.empty()) setenv("LD_PRELOAD", list_.c_str(), 1);
}

}  // namespace opencudart::cli
