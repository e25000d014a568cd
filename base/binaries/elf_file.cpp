#include "base/binaries/elf_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/arch/processor.hpp"

namespace opencudart {
namespace {

std::vector<std::string> dynamic_strings(const ElfImage& image, Elf64_Sxword tag) {
  const Elf64_Shdr dynamic = image.section_of_type(SHT_DYNAMIC);
  std::vector<std::string> strings;
  for (const Elf64_Dyn& entry : image.entries<Elf64_Dyn>(dynamic)) {
    if (entry.d_tag == tag) strings.emplace_back(image.name_in(dynamic, entry.d_un.d_val));
  }
  return strings;
}

template <typename Predicate>
std::set<std::string> dynamic_symbols(const ElfImage& image, Predicate is_wanted) {
  const Elf64_Shdr symbols = image.section_of_type(SHT_DYNSYM);
  std::set<std::string> names;
  for (const Elf64_Sym& symbol : image.entries<Elf64_Sym>(symbols)) {
    if (is_wanted(symbol)) names.emplace(image.name_in(symbols, symbol.st_name));
  }
  return names;
}

}  // namespace

void ElfFile::Unmap::operator()(void* start) const { munmap(start, size); }

ElfFile::ElfFile(Mapping mapping, std::string_view bytes)
    : mapping_{std::move(mapping)}, image_{ElfImage::is_one(bytes) ? bytes : ""} {}

std::optional<ElfFile> ElfFile::open(const std::filesystem::path& path) {
  std::error_code irregular;  // Opening a pipe would wait for a writer.
  const size_t size = file_size(path, irregular);
  const int descriptor = irregular ? -1 : ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return std::nullopt;
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  close(descriptor);
  if (start == MAP_FAILED) return std::nullopt;

  Mapping mapping{start, Unmap{size}};
  const std::string_view bytes{static_cast<const char*>(start), size};
  if (!bytes.starts_with(ELFMAG)) return std::nullopt;
  return ElfFile{std::move(mapping), bytes};
}

bool ElfFile::is_for_this_processor() const { return image_.header().e_machine == arch::elf_machine; }

std::string ElfFile::soname() const {
  const std::vector<std::string> names = dynamic_strings(image_, DT_SONAME);
  return names.empty() ? "" : names.front();
}

std::vector<std::string> ElfFile::needed_libraries() const { return dynamic_strings(image_, DT_NEEDED); }

std::set<std::string> ElfFile::imports() const {
  return dynamic_symbols(image_, [](const Elf64_Sym& symbol) {
    return symbol.st_shndx == SHN_UNDEF && ELF64_ST_BIND(symbol.st_info) == STB_GLOBAL;
  });
}

std::set<std::string> ElfFile::exports() const {
  return dynamic_symbols(image_, [](const Elf64_Sym& symbol) {
    return symbol.st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol.st_info) == STT_FUNC;
  });
}

std::string_view ElfFile::section(std::string_view name) const {
  return image_.contents(image_.section(name));
}

size_t ElfFile::thread_storage_alignment() const { return image_.segment_of_type(PT_TLS).p_align; }

}  // namespace opencudart
