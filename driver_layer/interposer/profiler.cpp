#include "driver_layer/interposer/profiler.hpp"

#include <dlfcn.h>

#include "base/binaries/loaded_objects.hpp"
#include "base/files/preload.hpp"
#include "driver_layer/queue/layer.hpp"

using namespace opencudart;

int cuptiActivityEnable(int kind) {
  constexpr int cupti_not_initialized = 15;
  queue::stand_aside("a profiler is attached");
  for (const LoadedObject& object : loaded_objects()) {
    if (object.path.find("libcupti") == std::string::npos) continue;
    void* library = dlopen(object.path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (void* own = library != nullptr ? opencudart_find_past_interposer(library, __func__) : nullptr)
      return reinterpret_cast<decltype(&cuptiActivityEnable)>(own)(kind);
  }
  return cupti_not_initialized;
}
