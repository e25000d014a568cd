#include "takeover/load/rebind.hpp"

#include <dlfcn.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "base/arch/processor.hpp"
#include "base/arch/redirection.hpp"
#include "base/files/preload.hpp"
#include "base/settings/cuda_names.hpp"

namespace opencudart::takeover {
namespace {

// NOLINTBEGIN(performance-no-int-to-ptr): the loader's tables hold addresses as numbers.
class DynamicSection {
 public:
  explicit DynamicSection(const MappedObject& object) : base_{object.base} {
    const auto segment = std::ranges::find(object.segments, PT_DYNAMIC, &Elf64_Phdr::p_type);
    if (segment == object.segments.end()) return;
    for (const auto* entry = reinterpret_cast<const Elf64_Dyn*>(base_ + segment->p_vaddr);
         entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag > 0 && entry->d_tag < DT_NUM) values_[entry->d_tag] = entry->d_un.d_val;
      if (entry->d_tag == DT_RELACOUNT) without_symbols_ = entry->d_un.d_val;
    }
  }

  // The loader relocates the section only if it is writable.
  template <typename T>
  [[nodiscard]] const T* table(int tag) const {
    return reinterpret_cast<const T*>(values_[tag] < base_ ? values_[tag] + base_ : values_[tag]);
  }

  [[nodiscard]] std::array<std::span<const Elf64_Rela>, 2> relocations() const {
    const std::span of_data{table<Elf64_Rela>(DT_RELA), values_[DT_RELASZ] / sizeof(Elf64_Rela)};
    return {{of_data.subspan(std::min(without_symbols_, of_data.size())),
             {table<Elf64_Rela>(DT_JMPREL), values_[DT_PLTRELSZ] / sizeof(Elf64_Rela)}}};
  }

 private:
  uintptr_t base_;
  std::array<uint64_t, DT_NUM> values_{};
  size_t without_symbols_ = 0;  // They come first, and are most.
};

// The loader has made the whole pages of one segment read-only.
void write_slot(const MappedObject& object, uint64_t offset, const void* address) {
  const uint64_t page = offset - offset % arch::page_size;
  const bool is_sealed = std::ranges::any_of(object.segments, [&](const Elf64_Phdr& it) {
    return it.p_type == PT_GNU_RELRO && offset >= it.p_vaddr &&
           page + arch::page_size <= it.p_vaddr + it.p_memsz;
  });
  void* start = reinterpret_cast<void*>(object.base + page);
  if (is_sealed && mprotect(start, arch::page_size, PROT_READ | PROT_WRITE) != 0) return;
  *reinterpret_cast<const void**>(object.base + offset) = address;
  if (is_sealed) mprotect(start, arch::page_size, PROT_READ);
}

// By its place under lib/opencudart.
std::string_view our_file_at(const void* address) {
  const auto self = object_holding(reinterpret_cast<const void*>(our_file_at));
  const auto object = object_holding(address);
  if (!self || !object) return {};
  const std::string_view folder{self->path, std::string_view{self->path}.rfind('/') + 1};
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
      const Elf64_Sym& symbol = dynamic.table<Elf64_Sym>(DT_SYMTAB)[ELF64_R_SYM(relocation.r_info)];
      const bool is_variable = symbol.st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT;
      if (!is_variable && (symbol.st_shndx != SHN_UNDEF || opencudart_find_past_interposer == nullptr))
        continue;
      const char* text = dynamic.table<char>(DT_STRTAB) + symbol.st_name;
      const std::string_view name = text;
      if (!name.starts_with("cu") && !name.starts_with("nvml") && name != "dlsym") continue;

      const void* bound = *reinterpret_cast<const void* const*>(library.base + relocation.r_offset);
      const void* usual = is_variable ? bound : dlsym(RTLD_DEFAULT, text);
      if (usual == nullptr) dlerror();  // Or the program would find it.
      if (is_variable && !our_file_at(bound).empty()) {
        write_slot(library, relocation.r_offset,
                   reinterpret_cast<const void*>(library.base + symbol.st_value));
      } else if (is_interposers(usual)) {
        if (usual != bound) write_slot(library, relocation.r_offset, usual);
      } else if (const void* queued = is_variable ? nullptr : queues_function(text)) {
        write_slot(library, relocation.r_offset, queued);
      }
    }
  }
}
// NOLINTEND(performance-no-int-to-ptr)

}  // namespace opencudart::takeover
