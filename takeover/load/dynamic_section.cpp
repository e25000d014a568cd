#include "takeover/load/dynamic_section.hpp"

#include <sys/mman.h>

#include <algorithm>

#include "base/arch/processor.hpp"

namespace opencudart::takeover {

// NOLINTBEGIN(performance-no-int-to-ptr): the loader's tables hold addresses as numbers.
DynamicSection::DynamicSection(const MappedObject& object) : object_{object} {
  const auto segment = std::ranges::find(object.segments, PT_DYNAMIC, &Elf64_Phdr::p_type);
  if (segment == object.segments.end()) return;
  for (const auto* entry = reinterpret_cast<const Elf64_Dyn*>(object.base + segment->p_vaddr);
       entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag > 0 && entry->d_tag < DT_NUM) values_[entry->d_tag] = entry->d_un.d_val;
    if (entry->d_tag == DT_RELACOUNT) without_symbols_ = entry->d_un.d_val;
  }
}

// The loader relocates the section only if it is writable.
template <typename T>
const T* DynamicSection::table(int tag) const {
  return reinterpret_cast<const T*>(values_[tag] < object_.base ? values_[tag] + object_.base : values_[tag]);
}

std::string_view DynamicSection::soname() const {
  return values_[DT_SONAME] != 0 ? table<char>(DT_STRTAB) + values_[DT_SONAME] : "";
}

std::array<std::span<const Elf64_Rela>, 2> DynamicSection::relocations() const {
  const std::span of_data{table<Elf64_Rela>(DT_RELA), values_[DT_RELASZ] / sizeof(Elf64_Rela)};
  return {{of_data.subspan(std::min(without_symbols_, of_data.size())),
           {table<Elf64_Rela>(DT_JMPREL), values_[DT_PLTRELSZ] / sizeof(Elf64_Rela)}}};
}

const Elf64_Sym& DynamicSection::symbol_of(const Elf64_Rela& relocation) const {
  return table<Elf64_Sym>(DT_SYMTAB)[ELF64_R_SYM(relocation.r_info)];
}

const char* DynamicSection::name_of(const Elf64_Sym& symbol) const {
  return table<char>(DT_STRTAB) + symbol.st_name;
}

const void* DynamicSection::slot(const Elf64_Rela& relocation) const {
  return *reinterpret_cast<const void* const*>(object_.base + relocation.r_offset);
}

// The loader has made the whole pages of one segment read-only.
void DynamicSection::write_slot(const Elf64_Rela& relocation, const void* address) const {
  const uint64_t offset = relocation.r_offset;
  const uint64_t page = offset - offset % arch::page_size();
  const bool is_sealed = std::ranges::any_of(object_.segments, [&](const Elf64_Phdr& it) {
    return it.p_type == PT_GNU_RELRO && offset >= it.p_vaddr &&
           page + arch::page_size() <= it.p_vaddr + it.p_memsz;
  });
  void* start = reinterpret_cast<void*>(object_.base + page);
  if (is_sealed && mprotect(start, arch::page_size(), PROT_READ | PROT_WRITE) != 0) return;
  *reinterpret_cast<const void**>(object_.base + offset) = address;
  if (is_sealed) mprotect(start, arch::page_size(), PROT_READ);
}
// NOLINTEND(performance-no-int-to-ptr)

}  // namespace opencudart::takeover
