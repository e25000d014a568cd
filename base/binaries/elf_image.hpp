// The tables of a 64-bit ELF image: a program, a library or a cubin. Damaged parts read as absent.
#pragma once

#include <elf.h>

#include <unordered_map>
#include <vector>

#include "base/binaries/bytes.hpp"

namespace opencudart {

// It keeps a view of the bytes, and hands out views of them.
class ElfImage {
 public:
  explicit ElfImage(std::string_view bytes);

  [[nodiscard]] static bool is_one(std::string_view bytes);

  // Where its tables of sections and segments end, which is where a cubin does.
  [[nodiscard]] static uint64_t declared_size(std::string_view bytes);

  [[nodiscard]] const Elf64_Ehdr& header() const { return header_; }

  // All zeros if there is no such section or segment.
  [[nodiscard]] Elf64_Shdr section(uint64_t index) const;
  [[nodiscard]] Elf64_Shdr section(std::string_view name) const;
  [[nodiscard]] Elf64_Shdr section_of_type(Elf64_Word type) const;
  [[nodiscard]] Elf64_Phdr segment_of_type(Elf64_Word type) const;

  [[nodiscard]] std::string_view segment_table() const;
  [[nodiscard]] std::vector<Elf64_Phdr> segments() const { return entries_in<Elf64_Phdr>(segment_table()); }

  [[nodiscard]] std::string_view contents(const Elf64_Shdr& section) const;
  [[nodiscard]] std::string_view contents(const Elf64_Phdr& segment) const;

  [[nodiscard]] std::string_view name_of(const Elf64_Shdr& section) const;

  // A name from the string table of a section of symbols, or of the dynamic section.
  [[nodiscard]] std::string_view name_in(const Elf64_Shdr& owner, uint64_t offset) const;

  template <typename Entry, typename Header>
  [[nodiscard]] std::vector<Entry> entries(const Header& section_or_segment) const {
    return entries_in<Entry>(contents(section_or_segment));
  }

 private:
  template <typename Entry>
  [[nodiscard]] static std::vector<Entry> entries_in(std::string_view table) {
    std::vector<Entry> all(table.size() / sizeof(Entry));
    table.copy(reinterpret_cast<char*>(all.data()), all.size() * sizeof(Entry));
    return all;
  }

  [[nodiscard]] std::string_view string_at(const Elf64_Shdr& table, uint64_t offset) const;

  std::string_view bytes_;
  Elf64_Ehdr header_;
  uint64_t section_count_;
  Elf64_Shdr section_names_;
  std::unordered_map<std::string_view, Elf64_Shdr> sections_;

  // Names may overlap, so a damaged table could otherwise cost the square of its size.
  mutable uint64_t name_bytes_left_;
};

}  // namespace opencudart
