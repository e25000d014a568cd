#include "base/binaries/elf_image.hpp"

#include <algorithm>

namespace opencudart {
namespace {

uint64_t end_of_table(uint64_t offset, uint64_t count, uint64_t entry_size) {
  return offset + std::min(count * entry_size, UINT64_MAX - offset);
}

}  // namespace

ElfImage::ElfImage(std::string_view bytes)
    : bytes_{bytes}, header_{read_at<Elf64_Ehdr>(bytes)}, name_bytes_left_{16 * bytes.size()} {
  // With too many sections for the header's fields, the first section holds the numbers.
  const uint64_t declared = header_.e_shnum != 0 ? header_.e_shnum : section(0).sh_size;
  section_count_ = header_.e_shoff != 0 ? std::min(declared, bytes.size() / sizeof(Elf64_Shdr)) : 0;
  section_names_ = section(header_.e_shstrndx != SHN_XINDEX ? header_.e_shstrndx : section(0).sh_link);
  for (uint64_t index = 0; index < section_count_; ++index)
    sections_.emplace(name_of(section(index)), section(index));
}

bool ElfImage::is_one(std::string_view bytes) {
  return bytes.starts_with(ELFMAG) && read_at<uint8_t>(bytes, EI_CLASS) == ELFCLASS64;
}

uint64_t ElfImage::declared_size(std::string_view bytes) {
  const auto header = read_at<Elf64_Ehdr>(bytes);
  return std::max({sizeof header, end_of_table(header.e_shoff, header.e_shnum, header.e_shentsize),
                   end_of_table(header.e_phoff, header.e_phnum, header.e_phentsize)});
}

Elf64_Shdr ElfImage::section(uint64_t index) const {
  return read_at<Elf64_Shdr>(slice(bytes_, header_.e_shoff), index * sizeof(Elf64_Shdr));
}

Elf64_Shdr ElfImage::section(std::string_view name) const {
  const auto found = sections_.find(name);
  return found != sections_.end() ? found->second : Elf64_Shdr{};
}

Elf64_Shdr ElfImage::section_of_type(Elf64_Word type) const {
  for (uint64_t index = 0; index < section_count_; ++index) {
    if (section(index).sh_type == type) return section(index);
  }
  return {};
}

Elf64_Phdr ElfImage::segment_of_type(Elf64_Word type) const {
  for (const Elf64_Phdr& segment : segments()) {
    if (segment.p_type == type) return segment;
  }
  return {};
}

std::string_view ElfImage::segment_table() const {
  return slice(bytes_, header_.e_phoff, header_.e_phnum * sizeof(Elf64_Phdr));
}

std::string_view ElfImage::contents(const Elf64_Phdr& segment) const {
  return slice(bytes_, segment.p_offset, segment.p_filesz);
}

std::string_view ElfImage::contents(const Elf64_Shdr& section) const {
  return section.sh_type != SHT_NOBITS ? slice(bytes_, section.sh_offset, section.sh_size) : "";
}

std::string_view ElfImage::name_of(const Elf64_Shdr& section) const {
  return string_at(section_names_, section.sh_name);
}

std::string_view ElfImage::name_in(const Elf64_Shdr& owner, uint64_t offset) const {
  return string_at(section(owner.sh_link), offset);
}

std::string_view ElfImage::string_at(const Elf64_Shdr& table, uint64_t offset) const {
  std::string_view name = slice(contents(table), offset, name_bytes_left_);
  name = name.substr(0, name.find('\0'));
  name_bytes_left_ -= name.size();
  return name;
}

}  // namespace opencudart
