#include "driver_layer/loader/locate.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <memory>
#include <vector>

#include "base/files/path.hpp"

namespace opencudart::driver {
namespace {

std::optional<std::string> real_path(const std::string& path) {
  const std::unique_ptr<char, decltype(&std::free)> real{realpath(path.c_str(), nullptr), std::free};
  if (!real) return std::nullopt;
  return real.get();
}

std::string own_folder() {
  Dl_info self{};
  if (dladdr(reinterpret_cast<void*>(&locate_cpu_driver), &self) == 0) return "";
  return std::string{folder_of(real_path(self.dli_fname).value_or(""))};
}

// LD_LIBRARY_PATH, the program's run path and the system's folders.
std::vector<std::string> loader_path() {
  void* program = dlopen(nullptr, RTLD_LAZY);
  Dl_serinfo size{};
  if (dlinfo(program, RTLD_DI_SERINFOSIZE, &size) != 0) return {};
  std::vector<Dl_serinfo> search(size.dls_size / sizeof(Dl_serinfo) + 1, size);
  if (dlinfo(program, RTLD_DI_SERINFO, search.data()) != 0) return {};

  std::vector<std::string> folders(size.dls_cnt);
  const Dl_serpath* entry = search.front().dls_serpath;
  for (std::string& folder : folders) folder = (entry++)->dls_name;
  return folders;
}

}  // namespace

std::optional<std::string> locate_cpu_driver() {
  if (auto beside = real_path(own_folder() + "../cpu/" + driver_name)) return beside;

  // Elsewhere, only its place in a tree of ours tells the CPU driver from another.
  std::vector<std::string> folders = loader_path();
  folders.emplace_back(OPENCUDART_INSTALL_DIR "/cpu");
  for (const std::string& folder : folders) {
    for (const char* step : {"/", "/../cpu/"}) {
      auto path = real_path(folder + step + driver_name);
      if (path && path->find("/opencudart/cpu/") != std::string::npos) return path;
    }
  }
  return std::nullopt;
}

}  // namespace opencudart::driver
