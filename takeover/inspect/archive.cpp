#include "takeover/inspect/archive.hpp"

#include <ar.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <stdexcept>

#include "base/arch/processor.hpp"
#include "base/binaries/elf_image.hpp"
#include "takeover/inspect/entry_points.hpp"
#include "takeover/inspect/linkage.hpp"

namespace opencudart::takeover {
namespace {

std::vector<std::string_view> members_of(std::string_view archive) {
  std::vector<std::string_view> members;
  for (uint64_t at = SARMAG; archive.starts_with(ARMAG) && at < archive.size();) {
    const auto header = read_at<ar_hdr>(archive, at);
    uint64_t size = 0;
    std::from_chars(std::begin(header.ar_size), std::end(header.ar_size), size);
    members.push_back(slice(archive, at + sizeof header, size));
    at += sizeof header + size + size % 2;
  }
  return members;
}

std::vector<uint64_t> relocations_of_code(const ElfImage& object) {
  std::vector<uint64_t> offsets;
  for (const Elf64_Rela& relocation : object.entries<Elf64_Rela>(object.section(".rela.text")))
    offsets.push_back(relocation.r_offset);
  std::ranges::sort(offsets);
  return offsets;
}

// A stretch that the mask leaves whole, and that the code has only once. Releases start alike, and differ
// more from the middle on.
Landmark landmark_in(std::string_view code, const Release& release) {
  const std::string mask = release.masked(std::string(code.size(), '1'));
  const uint64_t middle = code.size() / 2 / Landmark::alignment * Landmark::alignment;
  for (uint64_t offset = middle; offset + Landmark::size <= code.size(); offset += Landmark::alignment) {
    const std::string_view stretch = code.substr(offset, Landmark::size);
    if (mask.find('\0', offset) >= offset + Landmark::size && code.find(stretch) == code.rfind(stretch))
      return {offset, checksum_of(stretch)};
  }
  throw std::runtime_error{"its code has nothing to be recognised by"};
}

Release release_from_object(std::string_view name, const ElfImage& object) {
  const Elf64_Shdr symbols = object.section_of_type(SHT_SYMTAB);
  const Elf64_Shdr text = object.section(".text");
  std::vector<Elf64_Sym> functions = object.entries<Elf64_Sym>(symbols);
  std::erase_if(functions, [&](const Elf64_Sym& symbol) {
    if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC) return true;
    if (object.section(symbol.st_shndx).sh_offset == text.sh_offset) return false;
    if (!is_api_name(object.name_in(symbols, symbol.st_name))) return true;
    throw std::runtime_error{"its entry points are not all in one section"};
  });

  Release release{.entry_points = entry_points_among(object, symbols, functions),
                  .relocations = relocations_of_code(object)};
  if (release.entry_points.empty() || text.sh_addralign % Landmark::alignment != 0)
    throw std::runtime_error{"its entry points are too close together to be redirected"};
  const std::string_view code = object.contents(text);
  release.summary = {std::string{name}, code.size(), checksum_of(release.masked(code)),
                     landmark_in(code, release)};
  return release;
}

}  // namespace

Release release_from_archive(std::string_view name, std::string_view archive) {
  for (const std::string_view member : members_of(archive)) {
    if (!ElfImage::is_one(member)) continue;
    const ElfImage object{member};
    const std::optional<int> major = major_by_texts({member});
    if (!major || object.section(".note.opencudart").sh_size != 0) continue;
    if (object.header().e_machine != arch::elf_machine)
      throw std::runtime_error{fmt::format("it is not for {}", arch::name)};
    if (*major != version_of_release(name).value_or(0) / 1000)
      throw std::runtime_error{fmt::format("it is of CUDA {}, not of {}", *major, name)};
    return release_from_object(name, object);
  }
  throw std::runtime_error{"it is not NVIDIA's libcudart_static.a"};
}

}  // namespace opencudart::takeover
