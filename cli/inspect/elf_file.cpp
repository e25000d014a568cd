#include "cli/inspect/elf_file.hpp"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

namespace opencudart::cli {
namespace {

struct Section {
  GElf_Shdr header{};
  Elf_Data* data = nullptr;  // libelf's readers take null, and find nothing in it.
};

template <typename Predicate>
Section find_section(Elf* elf, Predicate is_wanted) {
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) != nullptr && is_wanted(header)) {
      return {header, elf_getdata(section, nullptr)};
    }
  }
  return {};
}

Section section_of_type(Elf* elf, GElf_Word type) {
  return find_section(elf, [&](const GElf_Shdr& header) { return header.sh_type == type; });
}

std::string_view string_at(Elf* elf, size_t table, size_t offset) {
  const char* text = elf_strptr(elf, table, offset);
  return text != nullptr ? text : "";
}

std::vector<std::string> dynamic_strings(Elf* elf, GElf_Sxword tag) {
  const auto [header, data] = section_of_type(elf, SHT_DYNAMIC);
  std::vector<std::string> strings;
  GElf_Dyn entry;
  for (int i = 0; gelf_getdyn(data, i, &entry) != nullptr; ++i) {
    if (entry.d_tag == tag) strings.emplace_back(string_at(elf, header.sh_link, entry.d_un.d_val));
  }
  return strings;
}

template <typename Predicate>
std::set<std::string> dynamic_symbols(Elf* elf, Predicate is_wanted) {
  const auto [header, data] = section_of_type(elf, SHT_DYNSYM);
  std::set<std::string> names;
  GElf_Sym symbol;
  for (int i = 0; gelf_getsym(data, i, &symbol) != nullptr; ++i) {
    if (is_wanted(symbol)) names.emplace(string_at(elf, header.sh_link, symbol.st_name));
  }
  return names;
}

}  // namespace

std::optional<ElfFile> ElfFile::open(const std::filesystem::path& path) {
  std::error_code unreadable;
  if (!is_regular_file(path, unreadable)) return std::nullopt;  // Opening a pipe would wait for a writer.
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return std::nullopt;

  elf_version(EV_CURRENT);
  Handle elf{elf_begin(descriptor, ELF_C_READ_MMAP, nullptr), elf_end};
  const bool is_elf = elf_kind(elf.get()) == ELF_K_ELF && elf_cntl(elf.get(), ELF_C_FDREAD) == 0;
  close(descriptor);
  return is_elf ? std::optional{ElfFile{std::move(elf)}} : std::nullopt;
}

bool ElfFile::is_x86_64() const {
  GElf_Ehdr header;
  return gelf_getehdr(elf_.get(), &header) != nullptr && header.e_machine == EM_X86_64;
}

std::string ElfFile::soname() const {
  const std::vector<std::string> names = dynamic_strings(elf_.get(), DT_SONAME);
  return names.empty() ? "" : names.front();
}

std::vector<std::string> ElfFile::needed_libraries() const { return dynamic_strings(elf_.get(), DT_NEEDED); }

std::set<std::string> ElfFile::imports() const {
  return dynamic_symbols(elf_.get(), [](const GElf_Sym& symbol) {
    return symbol.st_shndx == SHN_UNDEF && GELF_ST_BIND(symbol.st_info) == STB_GLOBAL;
  });
}

std::set<std::string> ElfFile::exports() const {
  return dynamic_symbols(elf_.get(), [](const GElf_Sym& symbol) {
    return symbol.st_shndx != SHN_UNDEF && GELF_ST_TYPE(symbol.st_info) == STT_FUNC;
  });
}

std::string_view ElfFile::section(std::string_view name) const {
  size_t names = 0;
  if (elf_getshdrstrndx(elf_.get(), &names) != 0) return {};
  const Elf_Data* data = find_section(elf_.get(), [&](const GElf_Shdr& header) {
                           return string_at(elf_.get(), names, header.sh_name) == name;
                         }).data;
  if (data == nullptr || data->d_buf == nullptr) return {};
  return {static_cast<const char*>(data->d_buf), data->d_size};
}

size_t ElfFile::thread_storage_alignment() const {
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(elf_.get(), i, &segment) != nullptr; ++i) {
    if (segment.p_type == PT_TLS) return segment.p_align;
  }
  return 0;
}

}  // namespace opencudart::cli
