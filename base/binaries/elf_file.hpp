// A program or shared library, mapped from its file. Damaged parts read as absent.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/binaries/elf_image.hpp"

namespace opencudart {

class ElfFile {
 public:
  // Nothing if the file cannot be read or is not ELF.
  static std::optional<ElfFile> open(const std::filesystem::path& path);

  struct Segment {
    uint64_t address;  // As it was linked.
    std::string_view bytes;
  };

  [[nodiscard]] const ElfImage& image() const { return image_; }
  [[nodiscard]] bool is_for_this_processor() const;
  [[nodiscard]] bool is_program() const;
  [[nodiscard]] bool is_linked_statically() const;  // A program that runs without the dynamic loader.
  [[nodiscard]] bool is_cut_short() const;          // Some of what would be loaded is missing.

  [[nodiscard]] uint64_t dynamic_value(Elf64_Sxword tag) const;  // 0 if there is none.
  [[nodiscard]] std::string soname() const;
  [[nodiscard]] std::vector<std::string> needed_libraries() const;

  // Dynamic symbols: those that the file cannot do without, and the functions that it offers.
  [[nodiscard]] std::set<std::string> imports() const;
  [[nodiscard]] std::set<std::string> exports() const;

  // A view of the mapped file, which lasts as long as this object. Empty if there is no such section.
  [[nodiscard]] std::string_view section(std::string_view name) const;

  // Likewise views. They need no table of sections, which the loader does without.
  [[nodiscard]] std::vector<Segment> code() const;
  [[nodiscard]] std::vector<std::string_view> constants() const;

  // 0 if the file has no thread-local storage.
  [[nodiscard]] size_t thread_storage_alignment() const;

 private:
  struct Unmap {
    void operator()(void* start) const;
    size_t size;
  };
  using Mapping = std::unique_ptr<void, Unmap>;

  ElfFile(Mapping mapping, std::string_view bytes);

  Mapping mapping_;
  ElfImage image_;  // Empty for a 32-bit file.
};

}  // namespace opencudart
