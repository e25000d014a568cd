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
#include "base/files/path.hpp"
#include "base/settings/driver_choice.hpp"
#include "base/settings/settings.hpp"
#include "takeover/load/cpu/compilers.hpp"
#include "takeover/load/cpu/libraries.hpp"
#include "takeover/load/cpu/packages.hpp"
#include "takeover/load/dynamic_section.hpp"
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

// No exception, and no change of errno, may reach the program.
template <typename Step>
void guarded(const Step& step) noexcept {
  const int program_errno = errno;
  try {
    step();
  } catch (const std::exception& error) {
    settings::warn(error.what());
  }
  errno = program_errno;
}

void look_at(const std::optional<MappedObject>& object, void (*step)(const MappedObject&)) {
  if (object && may_have_nvidias_runtime(*object)) guarded([&] { step(*object); });
}

void prepare_for_cpu_driver(const MappedObject& library) {
  const std::string_view soname = DynamicSection{library}.soname();
  void (*step)(const MappedObject&) = nullptr;
  if (is_nvidias_library(soname)) step = replace_library;
  if (soname.starts_with("libnvJitLink")) step = wrap_nvjitlink;
  if (soname.starts_with("libnvrtc") && !soname.starts_with("libnvrtc-builtins")) step = wrap_nvrtc;
  if (soname == "libtorch_cuda.so") step = check_pytorch;
  if (std::string_view{library.path}.ends_with("/warp/bin/warp.so")) step = have_warp_make_ptx;
  if (step != nullptr && cpu_driver_is_chosen()) guarded([&] { step(library); });
}

// A program's _init may not call us, but every library starts before the program does.
[[gnu::constructor]] void before_the_program(int count, char** arguments) {
  const auto* entry =
      reinterpret_cast<const void*>(getauxval(AT_ENTRY));  // NOLINT(performance-no-int-to-ptr)
  look_at(object_holding(entry), before_start_of);
  if (is_compiler_command(program_invocation_short_name) && cpu_driver_is_chosen())
    guarded([&] { watch_compiler_command({arguments, static_cast<size_t>(count)}); });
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
  if (*object->path == '\0') return;
  prepare_for_cpu_driver(*object);
  look_at(object, before_start_of);
}

extern "C" [[gnu::used]] arch::Detour takeover_before_dlopen(const char* path, int flags,
                                                             const void* caller) {
  static constinit std::atomic<void*> next = nullptr;
  if (next == nullptr) next = dlsym(RTLD_NEXT, "dlopen");
  if (path == nullptr || (flags & RTLD_NOLOAD) != 0) return {next, path};
  const std::string_view name = file_name(path);
  const bool is_driver = name.starts_with("libcuda.so");
  if (is_driver) look_at(object_holding(caller), before_driver_is_opened_by);
  if ((is_driver || is_nvidias_library(name)) && cpu_driver_is_chosen())
    guarded([&] { path = library_to_open(path); });
  return {next, path};
}
OPENCUDART_DETOUR("dlopen", takeover_before_dlopen);
