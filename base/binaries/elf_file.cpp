#include "base/binaries/elf_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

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

bool ElfFile::is_program() const {
  return image_.header().e_type == ET_EXEC || (dynamic_value(DT_FLAGS_1) & DF_1_PIE) != 0 ||
         (image_.segment_of_type(PT_INTERP).p_type == PT_INTERP && soname().empty());
}

bool ElfFile::is_linked_statically() const {
  return is_program() && image_.segment_of_type(PT_INTERP).p_type != PT_INTERP;
}

bool ElfFile::is_cut_short() const {
  const std::vector<Elf64_Phdr> segments = image_.segments();
  return segments.size() < image_.header().e_phnum ||
         std::ranges::any_of(
             segments,
             [&](const Elf64_Phdr& it) {
               return it.p_type == PT_LOAD && image_.contents(it).size() < it.p_filesz;
             });
}

uint64_t ElfFile::dynamic_value(Elf64_Sxword tag) const {
  for (const Elf64_Dyn& entry : image_.entries<Elf64_Dyn>(image_.segment_of_type(PT_DYNAMIC))) {
    if (entry.d_tag == tag) return entry.d_un.d_val;
  }
  return 0;
}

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

std::vector<ElfFile::Segment> ElfFile::code() const {
  std::vector<Segment> code;
  for (const Elf64_Phdr& segment : image_.segments()) {
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0)
      code.push_back({segment.p_vaddr, image_.contents(segment)});
  }
  // Some linkers put constants and GPU code there too, which can be gigabytes.
  const Elf64_Shdr text = image_.section(".text");
  for (const Segment& segment : code) {
    const std::string_view part = slice(segment.bytes, text.sh_addr - segment.address, text.sh_size);
    if (!part.empty() && part.size() == text.sh_size) return {{text.sh_addr, part}};
  }
  return code;
}

std::vector<std::string_view> ElfFile::constants() const {
  if (const std::string_view usual = section(".rodata"); !usual.empty()) return {usual};
  std::vector<std::string_view> read_only;
  for (const Elf64_Phdr& segment : image_.segments()) {
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) == 0)
      read_only.push_back(image_.contents(segment));
  }
  return read_only;
}

size_t ElfFile::thread_storage_alignment() const { return image_.segment_of_type(PT_TLS).p_align; }

}  // namespace opencudart
