// A script may start programs of either major version, so it has both runtimes preloaded. A CUDA program must
// have only its own: clients try each version's name, or take the first libcudart in /proc/self/maps. A
// preloaded library cannot be unloaded, so before any of the program's code has run, it is handed to the
// command to be started again.
#include <alloca.h>
#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <span>

#include "base/binaries/nvidias_libraries.hpp"
#include "base/files/file_id.hpp"
#include "base/files/path.hpp"
#include "cli/preload/protocol.hpp"
#include "cli/preload/start.hpp"

namespace opencudart::preload {
namespace {

std::span<char*> up_to_null(char** list) {
  size_t count = 0;
  while (list[count] != nullptr) ++count;
  return {list, count};
}

// In place, since main gets this very array. True if any had been saved, and so the choice has been made.
bool restore_loader_lists(std::span<char*> environment) {
  const auto is_saved = [](std::string_view entry) { return entry.starts_with(saved_prefix); };
  for (char* saved : environment) {
    if (!is_saved(saved)) continue;
    char* original = saved + saved_prefix.size();
    const std::string_view name{original, std::string_view{original}.find('=') + 1};
    std::ranges::replace_if(
        environment, [&](std::string_view entry) { return !name.empty() && entry.starts_with(name); },
        original);
  }
  const auto removed = std::ranges::remove_if(environment, is_saved);
  std::ranges::fill(removed, nullptr);
  return !removed.empty();
}

template <typename T>
const T* at(ElfW(Addr) address) {
  return reinterpret_cast<const T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

bool needs_a_runtime(const dl_phdr_info& object, const ElfW(Dyn) * entries) {
  ElfW(Addr) strings = 0;
  for (const auto* entry = entries; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_STRTAB) strings = entry->d_un.d_ptr;
  }
  if (strings < object.dlpi_addr) strings += object.dlpi_addr;  // The loader relocates only what is writable.
  for (const auto* entry = entries; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_NEEDED &&
        std::string_view{at<char>(strings + entry->d_un.d_val)}.starts_with("libcudart"))
      return true;
  }
  return false;
}

// The quick signs of what takeover/inspect/linkage.cpp makes sure of.
bool may_use_a_runtime(const dl_phdr_info& object) {
  return std::ranges::any_of(std::span{object.dlpi_phdr, object.dlpi_phnum}, [&](const ElfW(Phdr) & segment) {
    const ElfW(Addr) start = object.dlpi_addr + segment.p_vaddr;
    switch (segment.p_type) {
      case PT_DYNAMIC: return needs_a_runtime(object, at<ElfW(Dyn)>(start));
      case PT_NOTE:
        return std::string_view{at<char>(start), segment.p_memsz}.find("opencudart") !=
               std::string_view::npos;
      case PT_TLS: return segment.p_align >= nvidias_thread_storage_alignment;
      default: return false;
    }
  });
}

struct LoadedRuntimes {
  std::string_view own_folder;
  int own_runtimes = 0;
  bool may_use_cuda = false;
};

LoadedRuntimes survey_process() {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&survey_process), &self);
  LoadedRuntimes runtimes{folder_of(self.dli_fname)};
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t, void* data) {
        LoadedRuntimes& found = *static_cast<LoadedRuntimes*>(data);
        const std::string_view path = object->dlpi_name;
        if (!path.starts_with(found.own_folder)) {
          found.may_use_cuda = found.may_use_cuda || may_use_a_runtime(*object);
        } else if (path.ends_with("/libcudart.so")) {
          ++found.own_runtimes;
        }
        return 0;
      },
      &runtimes);
  return runtimes;
}

bool may_be_python(std::string_view path) {
  path = file_name(path);
  return path.starts_with("python") || path.starts_with("pypy");
}

// A debugger would lose its breakpoints on the way through the command.
bool is_being_debugged() {
  std::array<char, 512> text{};
  const int file = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
  const ssize_t length = read(file, text.data(), text.size() - 1);
  close(file);
  const std::string_view status = length > 0 ? text.data() : "";
  return status.find("TracerPid:") != std::string_view::npos &&
         status.find("TracerPid:\t0") == std::string_view::npos;
}

// The arguments that `file` was run with: the kernel has put a script's interpreter, and perhaps one flag,
// ahead of them. None if the program is being run by something else, such as valgrind or the loader itself.
std::span<char*> original_arguments(const char* file, std::span<char*> arguments) {
  const FileId running = FileId::of("/proc/self/exe");
  if (running.is(FileId::of(file))) return getauxval(AT_BASE) != 0 ? arguments : std::span<char*>{};
  if (!running.is(FileId::of(arguments.front()))) return {};
  for (size_t skipped = 1; skipped < std::min<size_t>(3, arguments.size()); ++skipped) {
    if (arguments[skipped] == std::string_view{file}) return arguments.subspan(skipped);
  }
  return {};
}

void restart(std::string_view own_folder, const char* file, std::span<char*> arguments, char** environment) {
  constexpr std::string_view way_to_command = "../../bin/opencudart";
  std::array<char, PATH_MAX + way_to_command.size()> command{};
  std::ranges::copy(way_to_command, std::ranges::copy(own_folder, command.begin()).out);

  const std::array<const char*, 3> opening{command.data(), restart_flag, file};
  auto** words = static_cast<const char**>(alloca((opening.size() + arguments.size() + 1) * sizeof(char*)));
  *std::ranges::copy(arguments, std::ranges::copy(opening, words).out).out = nullptr;
  execve(command.data(), const_cast<char**>(words), environment);
}

}  // namespace

void settle_version(char** arguments, char** environment) {
  if (restore_loader_lists(up_to_null(environment)) || arguments[0] == nullptr) return;
  const LoadedRuntimes runtimes = survey_process();
  if (runtimes.own_runtimes < 2) return;

  // If other libraries have had their turn first, a compiled program's may have done what must not be
  // repeated.
  const bool is_first = environ == nullptr;
  if (!(may_be_python(arguments[0]) || (runtimes.may_use_cuda && is_first)) || is_being_debugged()) return;
  const char* file = at<char>(getauxval(AT_EXECFN));
  const std::span<char*> original = original_arguments(file, up_to_null(arguments));
  if (!original.empty()) restart(runtimes.own_folder, file, original, environment);
}

}  // namespace opencudart::preload
