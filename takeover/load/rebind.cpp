#include "takeover/load/rebind.hpp"

#include <dlfcn.h>

#include <string_view>

#include "base/arch/linked_code.hpp"
#include "base/files/path.hpp"
#include "base/files/preload.hpp"
#include "base/settings/cuda_names.hpp"
#include "takeover/load/dynamic_section.hpp"

namespace opencudart::takeover {
namespace {

// By its place under lib/opencudart.
std::string_view our_file_at(const void* address) {
  const auto self = object_holding(reinterpret_cast<const void*>(our_file_at));
  const auto object = object_holding(address);
  if (!self || !object) return {};
  const std::string_view folder = folder_of(self->path);
  const std::string_view path = object->path;
  return path.starts_with(folder) ? path.substr(folder.size()) : "";
}

bool is_interposers(const void* address) { return our_file_at(address) == "libopencudart_interposer.so"; }

// For a driver function that is newer than the interposer, which must still wait for queued calls.
const void* queues_function(const char* name) {
  if (!settings::is_driver_name(name)) return nullptr;
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  const void* address = driver != nullptr ? opencudart_find_past_interposer(driver, name) : nullptr;
  if (address == nullptr) dlerror();
  return is_interposers(address) ? address : nullptr;
}

}  // namespace

void rebind(const MappedObject& library) {
  const DynamicSection dynamic{library};
  for (const std::span<const Elf64_Rela> relocations : dynamic.relocations()) {
    for (const Elf64_Rela& relocation : relocations) {
      if (!arch::fills_address_table(ELF64_R_TYPE(relocation.r_info))) continue;
      const Elf64_Sym& symbol = dynamic.symbol_of(relocation);
      const bool is_variable = symbol.st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT;
      if (!is_variable && (symbol.st_shndx != SHN_UNDEF || opencudart_find_past_interposer == nullptr))
        continue;
      const char* text = dynamic.name_of(symbol);
      const std::string_view name = text;
      if (!name.starts_with("cu") && !name.starts_with("nvml") && name != "dlsym") continue;

      const void* bound = dynamic.slot(relocation);
      const void* usual = is_variable ? bound : dlsym(RTLD_DEFAULT, text);
      if (usual == nullptr) dlerror();  // Or the program would find it.
      if (is_variable && !our_file_at(bound).empty()) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        dynamic.write_slot(relocation, reinterpret_cast<const void*>(library.base + symbol.st_value));
      } else if (is_interposers(usual)) {
        if (usual != bound) dynamic.write_slot(relocation, usual);
      } else if (const void* queued = is_variable ? nullptr : queues_function(text)) {
        dynamic.write_slot(relocation, queued);
      }
    }
  }
}

}  // namespace opencudart::takeover
