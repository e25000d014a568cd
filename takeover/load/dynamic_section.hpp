// The loader's tables of a file that it has mapped and relocated.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "base/binaries/loaded_objects.hpp"

namespace opencudart::takeover {

class DynamicSection {
 public:
  explicit DynamicSection(const MappedObject& object);

  [[nodiscard]] std::string_view soname() const;

  // Those that may name a symbol.
  [[nodiscard]] std::array<std::span<const Elf64_Rela>, 2> relocations() const;
  [[nodiscard]] const Elf64_Sym& symbol_of(const Elf64_Rela& relocation) const;
  [[nodiscard]] const char* name_of(const Elf64_Sym& symbol) const;

  // What the loader has stored for a relocation.
  [[nodiscard]] const void* slot(const Elf64_Rela& relocation) const;
  void write_slot(const Elf64_Rela& relocation, const void* address) const;

 private:
  template <typename T>
  [[nodiscard]] const T* table(int tag) const;

  MappedObject object_;
  std::array<uint64_t, DT_NUM> values_{};
  size_t without_symbols_ = 0;  // They come first, and are most.
};

}  // namespace opencudart::takeover
