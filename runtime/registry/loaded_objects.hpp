// The program and the libraries that it has loaded. These take a lock of the dynamic loader's, so hold none.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace opencudart::runtime {

struct LoadedObject {
  std::string path;  // Empty for the program.
  uintptr_t start = UINTPTR_MAX;
  uintptr_t end = 0;

  [[nodiscard]] bool holds(const void* address) const {
    return reinterpret_cast<uintptr_t>(address) >= start && reinterpret_cast<uintptr_t>(address) < end;
  }
};

// In the order of their loading.
std::vector<LoadedObject> loaded_objects();

// While this stays the same, an address stays in the same object.
unsigned long long unload_count();

}  // namespace opencudart::runtime
