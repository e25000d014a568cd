// How this library, which `opencudart run` preloads, learns of the files in the process.
//
// A library's first code to run is the _init that the C compiler links in. That calls __gmon_start__, meant
// for profilers, if anything in the process defines it. So we are told of each library once it is relocated
// and before its constructors register its kernels, whenever and however it is opened. LD_AUDIT would tell us
// too, but before glibc 2.35 it slows every call between libraries, and it runs beside a libc of its own.
#include <dlfcn.h>
#include <sys/auxv.h>

#include <algorithm>
#include <atomic>
#include <cerrno>

#include "base/arch/redirection.hpp"
#include "base/binaries/nvidias_libraries.hpp"
#include "base/settings/settings.hpp"
#include "base/threads/published.hpp"
#include "takeover/load/loaded_files.hpp"
#include "takeover/load/rebind.hpp"

namespace opencudart::takeover {
namespace {

// All that nearly every file costs.
bool may_have_nvidias_runtime(const MappedObject& object) {
  return std::string_view{object.path}.find("/libcudart.so.") != std::string_view::npos ||
         std::ranges::any_of(object.segments, [](const Elf64_Phdr& segment) {
           return segment.p_type == PT_TLS && segment.p_align >= nvidias_thread_storage_alignment;
         });
}

void look_at(const std::optional<MappedObject>& object, void (*step)(const MappedObject&)) noexcept {
  if (!object || !may_have_nvidias_runtime(*object)) return;
  const int program_errno = errno;
  try {
    step(*object);
  } catch (const std::exception& error) {
    settings::warn(error.what());
  }
  errno = program_errno;
}

// A program's _init may not call us, but every library starts before the program does.
[[gnu::constructor]] void before_the_program() {
  const auto* entry =
      reinterpret_cast<const void*>(getauxval(AT_ENTRY));  // NOLINT(performance-no-int-to-ptr)
  look_at(object_holding(entry), before_start_of);
}

bool names_a_driver(std::string_view path) {
  return path.substr(path.rfind('/') + 1).starts_with("libcuda.so");
}

// By its full path, a program would get NVIDIA's driver beside the CPU driver.
const char* driver_to_open(const char* path) {
  static constinit Published<const std::string> cpu_driver;
  const auto choice = settings::peek(settings::driver);
  if (!choice || !choice->is_keyword) return path;
  return cpu_driver.get([] { return std::make_unique<std::string>(installation() / "cpu/libcuda.so.1"); })
      .c_str();
}

}  // namespace
}  // namespace opencudart::takeover

using namespace opencudart;
using namespace opencudart::takeover;

// NOLINTNEXTLINE(bugprone-reserved-identifier): the C library names it.
extern "C" [[gnu::visibility("default")]] void __gmon_start__() {
  const std::optional<MappedObject> object = object_holding(__builtin_return_address(0));
  if (!object) return;
  rebind(*object);
  if (*object->path != '\0') look_at(object, before_start_of);
}

extern "C" [[gnu::used]] arch::Detour takeover_before_dlopen(const char* path, int flags,
                                                             const void* caller) {
  static constinit std::atomic<void*> next = nullptr;
  if (next == nullptr) next = dlsym(RTLD_NEXT, "dlopen");
  if (path == nullptr || (flags & RTLD_NOLOAD) != 0 || !names_a_driver(path)) return {next, path};
  look_at(object_holding(caller), before_driver_is_opened_by);
  return {next, driver_to_open(path)};
}
OPENCUDART_DETOUR("dlopen", takeover_before_dlopen);
