// A program that links the driver gets our functions from the dynamic loader, since we are preloaded. One
// that opens it, by any name or path, gets them from this dlsym.
#include <dlfcn.h>

#include <atomic>
#include <string_view>

#include "base/arch/processor.hpp"
#include "base/arch/redirection.hpp"
#include "base/files/preload.hpp"
#include "driver_layer/interposer/function_table.hpp"
#include "driver_layer/interposer/nvml.hpp"

namespace opencudart::interposer {
namespace {

using Lookup = void*(void* library, const char* name);

// Sanitizers call dlsym before anything has been set up, so this path allocates nothing.
Lookup* next_dlsym() {
  static constinit std::atomic<void*> next = nullptr;
  if (next == nullptr) next = dlvsym(RTLD_NEXT, "dlsym", arch::first_glibc_version);
  return reinterpret_cast<Lookup*>(next.load());
}

void* look_up(void* library, const char* name) noexcept {
  void* address = next_dlsym()(library, name);
  if (address == nullptr) return nullptr;
  return *name == 'n' ? stand_before_nvml(name, address) : stand_before_export(name, address);
}

}  // namespace
}  // namespace opencudart::interposer

using namespace opencudart;
using namespace opencudart::interposer;

void* opencudart_find_past_interposer(void* library, const char* name) { return next_dlsym()(library, name); }

// A search of the whole process meets our functions by itself, and depends on who is searching.
extern "C" [[gnu::used]] arch::Detour interposer_before_dlsym(void* library, const char* name) {
  const bool may_be_ours =
      library != RTLD_DEFAULT && library != RTLD_NEXT &&
      (std::string_view{name}.starts_with("cu") || std::string_view{name}.starts_with("nvml"));
  return {reinterpret_cast<void*>(may_be_ours ? look_up : next_dlsym()), library};
}
OPENCUDART_DETOUR("dlsym", interposer_before_dlsym);
