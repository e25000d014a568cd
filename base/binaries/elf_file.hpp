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

  [[nodiscard]] bool is_for_this_processor() const;
  [[nodiscard]] std::string soname() const;
  [[nodiscard]] std::vector<std::string> needed_libraries() const;

  // Dynamic symbols: those that the file cannot do without, and the functions that it offers.
  [[nodiscard]] std::set<std::string> imports() const;
  [[nodiscard]] std::set<std::string> exports() const;

  // A view of the mapped file, which lasts as long as this object. Empty if there is no such section.
  [[nodiscard]] std::string_view section(std::string_view name) const;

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
