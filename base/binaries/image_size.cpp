#include "base/binaries/image_size.hpp"

#include <algorithm>

#include "base/binaries/elf_image.hpp"
#include "base/binaries/fat_binary_layout.hpp"

namespace opencudart {

uint64_t declared_size(std::string_view image) {
  if (image.starts_with(ELFMAG)) return ElfImage::declared_size(image);
  const auto header = read_at<fat_binary::ContainerHeader>(image);
  if (header.magic != fat_binary::container_magic) return 0;
  const uint64_t entries = std::min(header.entries_size, UINT64_MAX - header.header_size);
  return std::max(sizeof header, header.header_size + entries);
}

}  // namespace opencudart
