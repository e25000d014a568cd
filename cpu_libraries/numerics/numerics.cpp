#include "cpu_libraries/numerics/numerics.hpp"

#include <dlfcn.h>

#include <stdexcept>

#include "base/binaries/loaded_objects.hpp"
#include "base/files/path.hpp"
#include "base/settings/settings.hpp"
#include "base/threads/container_limits.hpp"

namespace opencudart::libraries {

const Routines& numerics() {
  static const Routines& routines = *[] {
    const auto self = object_holding(reinterpret_cast<const void*>(&numerics));
    const std::string_view own = self ? self->path : "";
    const std::string path = std::string{folder_of(own)} + "libopencudart_numerics.so";
    void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) throw std::runtime_error{dlerror()};
    const auto table =
        reinterpret_cast<decltype(&opencudart_routines)>(dlsym(library, "opencudart_routines"));
    return table(static_cast<int>(settings::peek(settings::cpu_threads).value_or(usable_cores())));
  }();
  return routines;
}

}  // namespace opencudart::libraries
