#include "takeover/load/cpu/libraries.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <stdexcept>

#include "base/binaries/elf_file.hpp"
#include "base/files/path.hpp"
#include "base/threads/published.hpp"
#include "takeover/load/dynamic_section.hpp"
#include "takeover/load/loaded_files.hpp"
#include "takeover/load/substitute.hpp"

namespace opencudart::takeover {
namespace {

using Paths = std::vector<std::string>;

const Paths& our_libraries() {
  static constinit Published<const Paths> paths;
  return paths.get([] {
    auto found = std::make_unique<Paths>();
    for (const auto& entry : std::filesystem::directory_iterator{installation() / "cpu"})
      found->push_back(entry.path());
    std::ranges::sort(*found, std::greater{});
    return found;
  });
}

// auditwheel renames the copies that it puts in a wheel: libcublas-1a2b3c4d.so.13.1.0.3.
std::string usual_soname(std::string_view soname) {
  constexpr size_t hash_size = std::string_view{"-1a2b3c4d"}.size();
  const size_t suffix = std::min(soname.find(".so."), soname.size());
  std::string name{soname.substr(0, soname.find('.', suffix + 4))};
  if (suffix > hash_size && name[suffix - hash_size] == '-') name.erase(suffix - hash_size, hash_size);
  return name;
}

// A name without a version gets the newest.
const char* ours_for(std::string_view soname) {
  const std::string name = usual_soname(soname);
  const auto found = std::ranges::find_if(our_libraries(), [&](const std::string& path) {
    return name.ends_with(".so") ? file_name(path).starts_with(name + '.') : file_name(path) == name;
  });
  return found != our_libraries().end() ? found->c_str() : nullptr;
}

}  // namespace

const char* library_to_open(const char* path) {
  std::string soname = file_name(path).starts_with("libcuda.so") ? "libcuda.so.1" : path;
  if (soname != file_name(soname)) {
    const std::optional<ElfFile> file = ElfFile::open(path);
    soname = file ? file->soname() : "";
  }
  const char* ours = ours_for(soname);
  return ours != nullptr ? ours : path;
}

void replace_library(const MappedObject& library) {
  const char* path = ours_for(DynamicSection{library}.soname());
  std::error_code absent;
  if (path == nullptr || std::filesystem::equivalent(path, library.path, absent)) return;
  void* ours = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (ours == nullptr) throw std::runtime_error{dlerror()};
  substitute_functions(library, [&](const char* name, void* /*original*/) { return dlsym(ours, name); });
  dlerror();  // Or the program would find it.
}

bool is_replaced(const MappedObject& library) {
  return ours_for(DynamicSection{library}.soname()) != nullptr;
}

}  // namespace opencudart::takeover
