#include "driver_layer/loader/loader.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cstdlib>
#include <type_traits>

#include "base/files/preload.hpp"
#include "base/settings/settings.hpp"
#include "base/threads/published.hpp"
#include "driver_layer/loader/locate.hpp"

namespace opencudart::driver {
namespace {

constinit Published<const Loaded> the_driver;

// The C++ layer's calls are the program's own. The runtime's have been seen already, as the calls that it
// serves, and those of the diagnostics must not be.
void* find_in(void* library, const char* name) {
  constexpr bool is_for_the_program = OPENCUDART_CALLS_ARE_THE_PROGRAMS;
  if (is_for_the_program || opencudart_find_past_interposer == nullptr) return dlsym(library, name);
  return opencudart_find_past_interposer(library, name);
}

// Two drivers in a process would each see half of its handles.
bool another_is_loaded(const std::string& path) {
  void* present = dlopen(driver_name, RTLD_LAZY | RTLD_NOLOAD);
  return present != nullptr && present != dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
}

// Returns what is wrong, if anything.
std::string open(Loaded& loaded, const std::string& path) {
  if (another_is_loaded(path)) {
    return fmt::format(
        "cannot use {}: the program has already loaded another {}. Put the folder "
        "of the one that you want first on LD_LIBRARY_PATH",
        path, driver_name);
  }
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return fmt::format("cannot load the driver: {}", dlerror());

  int version = 0;
  const auto get_version =
      reinterpret_cast<PFN_cuDriverGetVersion_v2020>(find_in(library, "cuDriverGetVersion"));
  const CUresult answer = get_version != nullptr ? get_version(&version) : CUDA_ERROR_NOT_FOUND;
  if (answer == CUDA_ERROR_STUB_LIBRARY) {
    loaded.outcome = Loaded::Outcome::stub;
    return fmt::format("{} is the toolkit's stub", path);
  }
  if (answer != CUDA_SUCCESS) return fmt::format("{} is not a CUDA driver", path);

  // A driver from before CUDA 12 has no such function, and leaves every entry missing.
  if (void* get_proc_address = find_in(library, "cuGetProcAddress_v2")) {
    fill_tables(loaded, reinterpret_cast<PFN_cuGetProcAddress_v12000>(get_proc_address));
  }
  loaded.version = version;
  loaded.outcome = Loaded::Outcome::ready;
  return {};
}

std::string open_chosen(Loaded& loaded, const settings::PathOr::Value& choice) {
  if (!choice.is_keyword) return open(loaded, choice.path);
  if (const auto path = locate_cpu_driver()) return open(loaded, *path);
  return "cannot find the CPU driver. Put lib/opencudart/cpu on LD_LIBRARY_PATH";
}

}  // namespace

void fill_tables(Loaded& loaded, PFN_cuGetProcAddress_v12000 get_proc_address) {
  Driver& legacy = loaded.legacy;
  Driver& per_thread = loaded.per_thread;
  legacy.GetProcAddress = per_thread.GetProcAddress = get_proc_address;
  per_thread.default_stream = CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;

  // The assignments compile only if a per-thread form has the type of its original.
#define X(name, version) legacy.name = per_thread.name = OPENCUDART_FIND(legacy, name, version);
#define X_PER_THREAD(name, version, per_thread_version)                    \
  legacy.name = OPENCUDART_FIND(legacy, name, version);                    \
  per_thread.name = per_thread.find<PFN_cu##name##_v##per_thread_version>( \
      "cu" #name, static_cast<int>(std::strtol(#per_thread_version, nullptr, 10)));
#include "driver_layer/loader/functions.inc"
#undef X
#undef X_PER_THREAD
}

const Loaded& load() {
  if (const Loaded* loaded = the_driver.if_made()) return *loaded;

  const auto choice = settings::read(settings::driver);
  auto mine = std::make_unique<Loaded>();
  mine->problem = choice ? open_chosen(*mine, *choice) : open(*mine, driver_name);
  const Loaded* offered = mine.get();
  const Loaded& loaded = the_driver.publish(std::move(mine));

  // Having no system driver is routine. A choice that cannot be honoured is not.
  if (choice && &loaded == offered && loaded.outcome != Loaded::Outcome::ready) {
    settings::warn(fmt::format("{}: {}", settings::driver.variable, loaded.problem));
  }
  return loaded;
}

}  // namespace opencudart::driver
