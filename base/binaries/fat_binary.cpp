// The headers of a fat binary and of its entries.
#include "base/binaries/fat_binary.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/binaries/bytes.hpp"
#include "base/binaries/fat_binary_layout.hpp"
#include "base/binaries/load_error.hpp"

namespace opencudart {
namespace {

using fat_binary::ContainerHeader;
using fat_binary::EntryHeader;

template <typename Header>
Header read(std::string_view bytes) {
  if (bytes.size() < sizeof(Header)) malformed_fat_binary("a header is cut short");
  return read_at<Header>(bytes);
}

// `header` is the whole of an entry's header. At `offset` it says where in it the options are.
std::string_view options_in(std::string_view header, size_t offset) {
  struct Place {
    uint32_t offset;
    uint32_t size;
  };
  if (offset < sizeof(EntryHeader) || offset > header.size() - sizeof(Place)) return {};
  const auto place = read<Place>(header.substr(offset));
  return header.substr(std::min<size_t>(place.offset, header.size()), place.size);
}

FatBinaryEntry entry_of(const EntryHeader& header, std::string_view bytes) {
  const auto has = [&](uint64_t flag) { return (header.flags & flag) != 0; };
  const auto features = has(EntryHeader::one_architecture) ? Target::Features::architecture
                        : has(EntryHeader::one_family)     ? Target::Features::family
                                                           : Target::Features::baseline;
  using enum FatBinaryEntry::Compression;
  return {.is_ptx = header.kind == EntryHeader::ptx_kind,
          .target = {static_cast<int>(std::min<uint32_t>(header.architecture, INT32_MAX)), features},
          .ptx_version = header.major * 10 + header.minor,
          .compression = has(EntryHeader::zstd)  ? zstd
                         : has(EntryHeader::lz4) ? lz4
                                                 : none,
          .compressed_size = header.compressed_size,
          .uncompressed_size = header.uncompressed_size,
          .payload = bytes.substr(header.header_size, header.payload_size),
          .options = options_in(bytes.substr(0, header.header_size), header.options_offset)};
}

}  // namespace

void malformed_fat_binary(std::string_view what) {
  throw LoadError(CUDA_ERROR_INVALID_IMAGE, fmt::format("malformed fat binary: {}", what));
}

FatBinaryContents read_fat_binary(std::string_view bytes) {
  const auto header = read<ContainerHeader>(bytes);
  if (header.magic != fat_binary::container_magic) malformed_fat_binary("wrong magic number");
  if (header.version != 1) malformed_fat_binary(fmt::format("unknown version {}", header.version));
  if (header.header_size < sizeof header || header.header_size > bytes.size() ||
      header.entries_size > bytes.size() - header.header_size) {
    malformed_fat_binary("its size runs past the end of the image");
  }
  FatBinaryContents found{.size = header.header_size + header.entries_size};
  for (auto rest = bytes.substr(header.header_size, header.entries_size); !rest.empty();) {
    const auto entry = read<EntryHeader>(rest);
    if (entry.header_size < sizeof entry || entry.header_size > rest.size() ||
        entry.payload_size > rest.size() - entry.header_size) {
      malformed_fat_binary("an entry's size does not fit the container");
    }
    if (entry.kind == EntryHeader::ptx_kind || entry.kind == EntryHeader::cubin_kind) {
      found.entries.push_back(entry_of(entry, rest));
    }
    rest.remove_prefix(entry.header_size + entry.payload_size);
  }
  return found;
}

std::vector<std::string_view> split_fat_binaries(std::string_view section) {
  std::vector<std::string_view> all;
  // The linker pads between fat binaries with zeros.
  for (size_t at = 0; (at = section.find_first_not_of('\0', at)) != std::string_view::npos;
       at += all.back().size())
    all.push_back(section.substr(at, read_fat_binary(section.substr(at)).size));
  return all;
}

std::vector<FatBinaryImage> list_images(std::string_view section) {
  std::vector<FatBinaryImage> images;
  for (const std::string_view fat_binary : split_fat_binaries(section)) {
    for (const FatBinaryEntry& entry : read_fat_binary(fat_binary).entries) {
      images.push_back({entry.is_ptx, entry.target.capability, entry.target.suffix(),
                        entry.is_ptx ? entry.ptx_version : 0});
    }
  }
  return images;
}

}  // namespace opencudart
