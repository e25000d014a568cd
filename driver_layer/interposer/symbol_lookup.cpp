// A program that links the driver gets our functions from the dynamic loader, since we are preloaded. One
// that opens it, by any name or path, gets them from this dlsym.
#include <dlfcn.h>

#include <atomic>
#include <string_view>

#include "base/arch/processor.hpp"
#include "base/arch/redirection.hpp"
#include "base/files/preload.hpp"
#include "base/settings/cuda_names.hpp"
#include "diagnostics/observer.hpp"
#include "driver_layer/interposer/function_table.hpp"
#include "driver_layer/interposer/nvml.hpp"
#include "driver_layer/interposer/profiler.hpp"
#include "driver_layer/loader/locate.hpp"
#include "driver_layer/queue/layer.hpp"

namespace opencudart::interposer {
namespace {

using Lookup = void*(void* library, const char* name);

// Sanitizers call dlsym before anything has been set up, so this path allocates nothing.
Lookup* next_dlsym() {
  static constinit std::atomic<void*> next = nullptr;
  if (next == nullptr) next = dlvsym(RTLD_NEXT, "dlsym", arch::first_glibc_version);
  return reinterpret_cast<Lookup*>(next.load());
}

// Another library may have a function of the same name.
void* stand_queue_before(const char* name, void* address) {
  void* driver =
      dlopen(driver::driver_name, RTLD_LAZY | RTLD_NOLOAD);  // It stays open, for our pointers' sake.
  void* get_proc_address = driver != nullptr && next_dlsym()(driver, name) == address
                               ? next_dlsym()(driver, "cuGetProcAddress_v2")
                               : nullptr;
  if (get_proc_address != nullptr)
    return queue::stand_before_export(name, address,
                                      reinterpret_cast<PFN_cuGetProcAddress_v12000>(get_proc_address));
  dlerror();  // Or the program would find it.
  return address;
}

void* look_up(void* library, const char* name) noexcept {
  void* address = opencudart_find_past_interposer(library, name);
  if (address == nullptr) return nullptr;
  if (std::string_view{name} == "cuptiActivityEnable") return reinterpret_cast<void*>(cuptiActivityEnable);
  if (queue::is_wanted() && settings::is_driver_name(name) && !diagnostics::has_tools()) return address;
  return *name == 'n' ? stand_before_nvml(name, address) : stand_before_export(name, address);
}

}  // namespace
}  // namespace opencudart::interposer

using namespace opencudart;
using namespace opencudart::interposer;

void* opencudart_find_past_interposer(void* library, const char* name) {
  void* address = next_dlsym()(library, name);
  const bool may_be_drivers = address != nullptr && settings::is_driver_name(name);
  return may_be_drivers && queue::is_wanted() ? stand_queue_before(name, address) : address;
}

// A search of the whole process meets our functions by itself, and depends on who is searching.
extern "C" [[gnu::used]] arch::Detour interposer_before_dlsym(void* library, const char* name) {
  const bool may_be_ours =
      library != RTLD_DEFAULT && library != RTLD_NEXT &&
      (std::string_view{name}.starts_with("cu") || std::string_view{name}.starts_with("nvml"));
  return {reinterpret_cast<void*>(may_be_ours ? look_up : next_dlsym()), library};
}
OPENCUDART_DETOUR("dlsym", interposer_before_dlsym);
