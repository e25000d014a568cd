// The program and the libraries that it has loaded. These take a lock of the dynamic loader's, so hold none.
#pragma once

#include <link.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace opencudart {

// The views last while the object stays loaded.
struct MappedObject {
  const char* path;  // Empty for the program.
  uintptr_t base;    // What is added to the addresses that it was linked for.
  std::span<const Elf64_Phdr> segments;

  [[nodiscard]] bool holds(const void* address) const;
};

// It allocates nothing, so it serves before libc has started.
std::optional<MappedObject> object_holding(const void* address);

// In the order of their loading.
std::vector<MappedObject> mapped_objects();

struct LoadedObject {
  std::string path;  // Empty for the program.
  uintptr_t start = UINTPTR_MAX;
  uintptr_t end = 0;

  [[nodiscard]] bool holds(const void* address) const {
    return reinterpret_cast<uintptr_t>(address) >= start && reinterpret_cast<uintptr_t>(address) < end;
  }
};

// The same, in a form that outlasts them.
std::vector<LoadedObject> loaded_objects();

// While this stays the same, an address stays in the same object.
unsigned long long unload_count();

}  // namespace opencudart
