#include "driver_layer/interposer/function_table.hpp"

#include <dlfcn.h>

#include <cstring>
#include <span>
#include <tuple>

#include "base/files/preload.hpp"
#include "driver_layer/loader/loader.hpp"
#include "driver_layer/loader/locate.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier): the linker names them.
extern "C" [[gnu::visibility("hidden")]] opencudart::interposer::Function* const __start_interposed[];
extern "C" [[gnu::visibility("hidden")]] opencudart::interposer::Function* const __stop_interposed[];
// NOLINTEND(bugprone-reserved-identifier)

namespace opencudart::interposer {
namespace {

std::span<Function* const> all_functions() { return {&__start_interposed[0], &__stop_interposed[0]}; }

CUresult without_driver() { return CUDA_ERROR_NO_DEVICE; }

// Null if the process has no driver yet, or one without it.
void* drivers_export(const char* exported) {
  void* library =
      dlopen(driver::driver_name, RTLD_LAZY | RTLD_NOLOAD);  // It stays open, for our pointers' sake.
  void* address = library != nullptr ? opencudart_find_past_interposer(library, exported) : nullptr;
  if (address == nullptr) dlerror();  // Or the program would find it.
  return address;
}

void* drivers_answer(const Function& function) {
  const driver::Loaded& loaded = driver::load();
  return (*function.suffix != '\0' ? loaded.per_thread : loaded.legacy)
      .address_of(function.name, function.version, nullptr);
}

void* wrapper_for(Function& function, void* target) {
  function.found = target;
  void* wrapper = nullptr;
  std::memcpy(static_cast<void*>(&wrapper), function.wrapper, sizeof wrapper);
  return wrapper;
}

}  // namespace

void* Function::find_target() {
  const bool has_driver = driver::load().outcome != driver::Loaded::Outcome::absent;
  if (void* address = drivers_export(exported)) return found = address;
  return reinterpret_cast<void*>(has_driver ? driver::missing<> : without_driver);
}

// Another library may have a function of the same name, and a driver may stand on a second one.
void* stand_before_export(const char* exported, void* address) {
  for (Function* function : all_functions()) {
    if (std::strcmp(function->exported, exported) == 0 && drivers_export(exported) == address)
      return wrapper_for(*function, address);
  }
  return address;
}

// Which form the driver has chosen shows in its giving the same answer for that form. So one that is newer
// than all of ours, and whose parameters we do not know, is left as it is. A driver that lacks a form answers
// for it with an older one.
void* stand_before_function(const char* name, void* address) {
  const auto age = [](const Function* it) { return std::tuple{*it->suffix != '\0', it->version}; };
  Function* oldest = nullptr;
  for (Function* function : all_functions()) {
    if (std::strcmp(function->name, name) != 0 || drivers_answer(*function) != address) continue;
    if (oldest == nullptr || age(function) < age(oldest)) oldest = function;
  }
  return oldest != nullptr ? wrapper_for(*oldest, address) : address;
}

}  // namespace opencudart::interposer
