// The gap holds padding, then for each source its Sizes, bytes and options, and last a Footer.
#include "base/binaries/kept_sources.hpp"

#include <array>
#include <cstring>

#include "base/binaries/elf_image.hpp"

namespace opencudart {
namespace {

struct Sizes {
  uint64_t bytes;
  uint64_t options;
};

struct Footer {
  static constexpr std::array<char, 16> expected{"opencudart ptx1"};

  uint64_t size;  // Of the sources.
  std::array<char, 16> magic = expected;
};

constexpr size_t gap_alignment = 128;

template <typename T>
void append(std::string& bytes, const T& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <typename Header, typename Change>
void change_table(std::string& image, uint64_t offset, uint64_t count, const Change& change) {
  for (; count > 0 && slice(image, offset).size() >= sizeof(Header); --count, offset += sizeof(Header)) {
    auto header = read_at<Header>(image, offset);
    change(header);
    std::memcpy(&image[offset], &header, sizeof header);
  }
}

std::string gap_for(std::span<const KeptSource> sources) {
  std::string gap;
  for (const auto& [bytes, options] : sources) {
    append(gap, Sizes{bytes.size(), options.size()});
    gap.append(bytes).append(options);
  }
  append(gap, Footer{gap.size()});
  return gap.insert(0, (gap_alignment - gap.size() % gap_alignment) % gap_alignment, '\0');
}

}  // namespace

bool is_cubin(std::string_view bytes) {
  return ElfImage::is_one(bytes) && read_at<Elf64_Ehdr>(bytes).e_machine == EM_CUDA;
}

std::string with_sources(std::string_view cubin, std::span<const KeptSource> sources) {
  std::string image{cubin};
  const auto header = read_at<Elf64_Ehdr>(cubin);
  const uint64_t place = header.e_shoff;
  if (sources.empty() || !is_cubin(cubin) || place < sizeof header || place >= cubin.size()) return image;

  const std::string gap = gap_for(sources);
  const auto move = [&](Elf64_Off& offset) { offset += offset >= place ? gap.size() : 0; };
  change_table<Elf64_Shdr>(image, place, header.e_shnum, [&](Elf64_Shdr& it) { move(it.sh_offset); });
  change_table<Elf64_Phdr>(image, header.e_phoff, header.e_phnum, [&](Elf64_Phdr& it) { move(it.p_offset); });
  change_table<Elf64_Ehdr>(image, 0, 1, [&](Elf64_Ehdr& it) {
    move(it.e_shoff);
    move(it.e_phoff);
  });
  return image.insert(place, gap);
}

std::vector<KeptSource> sources_kept_in(std::string_view cubin) {
  if (!is_cubin(cubin)) return {};
  const uint64_t end = read_at<Elf64_Ehdr>(cubin).e_shoff;
  if (end < sizeof(Footer) || end > cubin.size()) return {};
  const uint64_t footer_at = end - sizeof(Footer);
  const auto footer = read_at<Footer>(cubin, footer_at);
  if (footer.magic != Footer::expected || footer.size > footer_at) return {};

  std::vector<KeptSource> sources;
  for (std::string_view rest = cubin.substr(footer_at - footer.size, footer.size); !rest.empty();) {
    const auto sizes = read_at<Sizes>(rest);
    rest = slice(rest, sizeof sizes);
    if (sizes.bytes == 0 || sizes.bytes > rest.size() || sizes.options > rest.size() - sizes.bytes) return {};
    sources.push_back({rest.substr(0, sizes.bytes), rest.substr(sizes.bytes, sizes.options)});
    rest.remove_prefix(sizes.bytes + sizes.options);
  }
  return sources;
}

}  // namespace opencudart
