#include "takeover/load/substitute.hpp"

#include <fmt/core.h>

#include <stdexcept>
#include <unordered_map>

#include "base/arch/linked_code.hpp"
#include "base/binaries/elf_file.hpp"
#include "takeover/load/code_patch.hpp"
#include "takeover/load/dynamic_section.hpp"

namespace opencudart::takeover {
namespace {

using Substitutes = std::unordered_map<const void*, const void*>;

// The loader does not say how long the table is, but the file does.
Substitutes change_symbols(const MappedObject& library, const ChooseSubstitute& choose) {
  const std::optional<ElfFile> file = ElfFile::open(library.path);
  const Elf64_Shdr table = file ? file->image().section_of_type(SHT_DYNSYM) : Elf64_Shdr{};
  if (table.sh_size == 0)
    throw std::runtime_error{fmt::format("cannot read the symbols of {}", library.path)};

  const DynamicSection dynamic{library};
  CodePatch patch{library, library.path, table.sh_addr, table.sh_addr + table.sh_size};
  Substitutes substitutes;
  for (Elf64_Sym& symbol :
       std::span{reinterpret_cast<Elf64_Sym*>(patch.at(table.sh_addr)), table.sh_size / sizeof(Elf64_Sym)}) {
    if (symbol.st_shndx == SHN_UNDEF || ELF64_ST_TYPE(symbol.st_info) != STT_FUNC) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    void* original = reinterpret_cast<void*>(library.base + symbol.st_value);
    const void* substitute = choose(dynamic.name_of(symbol), original);
    if (substitute == nullptr) continue;
    symbol.st_value = reinterpret_cast<uintptr_t>(substitute) - library.base;
    substitutes.emplace(original, substitute);
  }
  patch.apply();
  return substitutes;
}

void mend_slots(const MappedObject& caller, const MappedObject& library, const Substitutes& substitutes) {
  const DynamicSection dynamic{caller};
  for (const std::span<const Elf64_Rela> relocations : dynamic.relocations()) {
    for (const Elf64_Rela& relocation : relocations) {
      if (!arch::stores_address(ELF64_R_TYPE(relocation.r_info)) || !library.holds(dynamic.slot(relocation)))
        continue;
      if (const auto found = substitutes.find(dynamic.slot(relocation)); found != substitutes.end())
        dynamic.write_slot(relocation, found->second);
    }
  }
}

}  // namespace

void substitute_functions(const MappedObject& library, const ChooseSubstitute& choose) {
  const Substitutes substitutes = change_symbols(library, choose);
  for (const MappedObject& caller : mapped_objects()) {
    if (caller.base != library.base) mend_slots(caller, library, substitutes);
  }
}

}  // namespace opencudart::takeover
