#include "runtime/registry/displaced_runtime.hpp"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <link.h>

#include <array>
#include <climits>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/binaries/loaded_objects.hpp"
#include "base/files/path.hpp"
#include "base/files/read_file.hpp"

namespace opencudart::runtime {
namespace {

using Paths = std::vector<std::string>;

std::string soname() { return "libcudart.so." + std::to_string(CUDART_VERSION / 1000); }

int number_after(const std::string& text, const std::string& label) {
  const size_t at = text.rfind(label);
  return at == std::string::npos ? 0 : static_cast<int>(std::strtol(&text[at + label.size()], nullptr, 10));
}

// Ours has neither sign, so it is passed over wherever it is found.
int release_of_library(const std::string& path) {
  std::array<char, PATH_MAX> resolved{};
  if (realpath(path.c_str(), resolved.data()) == nullptr) return 0;
  const std::string file = resolved.data();
  const size_t name = folder_of(file).size();

  // A toolkit's is libcudart.so.12.1.105, and one that a wheel has repaired is libcudart-HASH.so.12.1.105.
  const std::string before_minor = ".so." + std::to_string(CUDART_VERSION / 1000) + '.';
  if (file.find(before_minor, name) != std::string::npos)
    return CUDART_VERSION / 1000 * 1000 + 10 * number_after(file, before_minor);
  const std::string header = read_file(file.substr(0, name) + "../include/cuda_runtime_api.h");
  const int release = number_after(header, "#define CUDART_VERSION");
  return release / 1000 == CUDART_VERSION / 1000 ? release : 0;
}

// Python packages open theirs by its full path.
void add_loaded_runtimes(Paths& paths) {
  for (const LoadedObject& object : loaded_objects()) {
    const std::string_view name = file_name(object.path);
    if (name.starts_with("libcudart.") || name.starts_with("libcudart-")) paths.push_back(object.path);
  }
}

// The object's RPATH or RUNPATH, LD_LIBRARY_PATH and the system's folders, in the loader's order.
void add_search_path(const char* object, Paths& paths) {
  const std::unique_ptr<void, int (*)(void*)> handle{
      dlopen(*object != '\0' ? object : nullptr, RTLD_LAZY | RTLD_NOLOAD), dlclose};
  Dl_serinfo sizes{};
  if (!handle || dlinfo(handle.get(), RTLD_DI_SERINFOSIZE, &sizes) != 0) return;
  std::vector<Dl_serinfo> room(sizes.dls_size / sizeof sizes + 1, sizes);
  if (dlinfo(handle.get(), RTLD_DI_SERINFO, room.data()) != 0) return;
  for (const Dl_serpath& folder : std::span{room.front().dls_serpath, sizes.dls_cnt})
    paths.push_back(folder.dls_name + ('/' + soname()));
}

// The loader has no call that searches its cache without loading what it finds.
void add_loader_cache(Paths& paths) {
  struct Header {
    std::array<char, 20> magic;
    uint32_t count;
    std::array<uint32_t, 6> unused;
  };
  struct Entry {
    uint32_t flags;
    uint32_t name;  // Offsets from the header.
    uint32_t path;
    std::array<uint32_t, 3> unused;
  };
  std::string cache = read_file("/etc/ld.so.cache");
  cache.erase(0, cache.find("glibc-ld.so.cache1.1"));  // An older table may come first.
  Header header{};
  cache.copy(reinterpret_cast<char*>(&header), sizeof header);
  const std::string wanted = soname();
  for (size_t at = sizeof header; header.count-- > 0 && at + sizeof(Entry) <= cache.size();
       at += sizeof(Entry)) {
    Entry entry{};
    std::memcpy(&entry, &cache[at], sizeof entry);
    if (entry.name < cache.size() && entry.path < cache.size() && wanted == &cache[entry.name])
      paths.emplace_back(&cache[entry.path]);
  }
}

}  // namespace

int displaced_release(const char* object) {
  Paths candidates;
  add_loaded_runtimes(candidates);
  add_search_path(object, candidates);
  add_loader_cache(candidates);
  for (const std::string& path : candidates) {
    if (const int release = release_of_library(path); release != 0) return release;
  }
  return 0;
}

}  // namespace opencudart::runtime
