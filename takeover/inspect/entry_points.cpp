#include "takeover/inspect/entry_points.hpp"

#include <algorithm>

#include "base/arch/redirection.hpp"

namespace opencudart::takeover {
namespace {

void add_known_releases(const ElfFile::Segment& code, const KnownReleases& known,
                        std::vector<FoundRuntime>& found) {
  const uint64_t unaligned = -code.address % Landmark::alignment;
  for (auto& [release, offset] : known.find_in(slice(code.bytes, unaligned))) {
    for (EntryPoint& entry : release.entry_points) entry.address += code.address + unaligned + offset;
    found.push_back({version_of_release(release.summary.name).value_or(0), std::move(release.entry_points)});
  }
}

std::vector<EntryPoint> entry_points_by_symbols(const ElfFile& file, Elf64_Word table_type) {
  const ElfImage& image = file.image();
  const Elf64_Shdr table = image.section_of_type(table_type);
  std::vector<Elf64_Sym> functions = image.entries<Elf64_Sym>(table);
  std::erase_if(functions, [](const Elf64_Sym& symbol) {
    return ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF;
  });

  // The program may have functions with such names too. The runtime's own lie among its private ones.
  const auto is_private = [&](const Elf64_Sym& symbol) {
    const std::string_view name = image.name_in(table, symbol.st_name);
    return name.starts_with("libcudart_static_") || name.starts_with("__cudart");
  };
  if (table_type == SHT_SYMTAB) {
    std::ranges::sort(functions, {}, &Elf64_Sym::st_value);
    std::vector<Elf64_Sym> runtimes;
    for (auto first = functions.begin(); first != functions.end();) {
      const auto is_runtimes = [&](const Elf64_Sym& symbol) {
        return is_private(symbol) || is_api_name(image.name_in(table, symbol.st_name));
      };
      first = std::find_if(first, functions.end(), is_runtimes);
      const auto last = std::find_if_not(first, functions.end(), is_runtimes);
      if (std::any_of(first, last, is_private)) runtimes.insert(runtimes.end(), first, last);
      first = last;
    }
    functions = std::move(runtimes);
  }
  return entry_points_among(image, table, std::move(functions));
}

// A table may have been thinned out, or damaged.
bool is_whole(const std::vector<EntryPoint>& entry_points, const ElfFile& file, const Release& oldest) {
  const std::vector<ElfFile::Segment> code = file.code();
  const auto is_in_code = [&](const EntryPoint& entry) {
    return entry.address % Landmark::alignment == 0 && std::ranges::any_of(code, [&](const auto& segment) {
             return slice(segment.bytes, entry.address - segment.address).size() >= arch::jump_size;
           });
  };
  return std::ranges::all_of(entry_points, is_in_code) &&
         std::ranges::adjacent_find(entry_points, {}, &EntryPoint::name) == entry_points.end() &&
         std::ranges::includes(entry_points, oldest.entry_points, {}, &EntryPoint::name, &EntryPoint::name);
}

}  // namespace

std::vector<EntryPoint> entry_points_among(const ElfImage& image, const Elf64_Shdr& table,
                                           std::vector<Elf64_Sym> functions) {
  std::ranges::sort(functions, {}, &Elf64_Sym::st_value);
  std::vector<EntryPoint> entry_points;
  for (auto function = functions.begin(); function != functions.end(); ++function) {
    const std::string_view name = image.name_in(table, function->st_name);
    if (!is_api_name(name)) continue;
    const bool is_shared = function != functions.begin() && function[-1].st_value == function->st_value;
    const bool is_short =
        function + 1 != functions.end() && function[1].st_value - function->st_value < arch::jump_size;
    if (is_shared || (is_short && takes_a_jump(name))) return {};
    entry_points.push_back({std::string{name}, function->st_value});
  }
  std::ranges::sort(entry_points, {}, &EntryPoint::name);
  return entry_points;
}

std::vector<FoundRuntime> find_runtimes(const ElfFile& file, int major, const KnownReleases& known) {
  std::vector<FoundRuntime> found;
  const bool is_shared_runtime = file.soname().starts_with("libcudart");
  if (!is_shared_runtime) {
    for (const ElfFile::Segment& code : file.code()) add_known_releases(code, known, found);
  }
  if (!found.empty()) return found;

  std::vector<EntryPoint> named = entry_points_by_symbols(file, is_shared_runtime ? SHT_DYNSYM : SHT_SYMTAB);
  const std::optional<Release> oldest = known.oldest_of(major);
  if (oldest && is_whole(named, file, *oldest)) found.push_back({.entry_points = std::move(named)});
  return found;
}

}  // namespace opencudart::takeover
