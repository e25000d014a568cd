// The headers of a fat binary and of its entries, and their two kinds of compression.
#include "cpu_driver/ptx/fat_binary.hpp"

#include <fmt/core.h>
#include <lz4.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <new>

#include "base/fat_binary_layout.hpp"
#include "cpu_driver/ptx/limits.hpp"
#include "cpu_driver/ptx/load_error.hpp"

namespace opencudart::cpu::ptx {
namespace {

using fat_binary::ContainerHeader;
using fat_binary::EntryHeader;

template <typename Header>
Header read(std::string_view bytes) {
  if (bytes.size() < sizeof(Header)) malformed_fat_binary("a header is cut short");
  Header header;
  bytes.copy(reinterpret_cast<char*>(&header), sizeof header);
  return header;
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

FatBinary read_fat_binary(std::string_view bytes) {
  const auto header = read<ContainerHeader>(bytes);
  if (header.magic != fat_binary::container_magic) malformed_fat_binary("wrong magic number");
  if (header.version != 1) malformed_fat_binary(fmt::format("unknown version {}", header.version));
  if (header.header_size < sizeof header || header.header_size > bytes.size() ||
      header.entries_size > bytes.size() - header.header_size) {
    malformed_fat_binary("its size runs past the end of the image");
  }
  FatBinary found{.size = header.header_size + header.entries_size};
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

void check_module_size(size_t size) {
  if (size <= limits::module_bytes) return;
  throw LoadError(CUDA_ERROR_INVALID_IMAGE,
                  fmt::format("the PTX is larger than the limit of {} MiB", limits::module_bytes >> 20));
}

std::string decompress(const FatBinaryEntry& entry) {
  const size_t size = entry.uncompressed_size;
  check_module_size(std::max<size_t>(size, entry.compressed_size));
  if (entry.compressed_size > entry.payload.size()) malformed_fat_binary("compressed PTX is cut short");
  const std::string_view packed = entry.payload.substr(0, entry.compressed_size);

  // The formats' best: 4 bytes for a run of 128 KiB, and 1 for 255. A claim of more is not worth the memory.
  const bool is_zstd = entry.compression == FatBinaryEntry::Compression::zstd;
  if (size > packed.size() * (is_zstd ? 32768 : 255))
    malformed_fat_binary("compressed PTX cannot be as large as it claims");
  std::string text(size, '\0');
  const size_t produced = is_zstd
                              ? ZSTD_decompress(text.data(), size, packed.data(), packed.size())
                              : LZ4_decompress_safe(packed.data(), text.data(),
                                                    static_cast<int>(packed.size()), static_cast<int>(size));
  if (is_zstd && ZSTD_getErrorCode(produced) == ZSTD_error_memory_allocation) throw std::bad_alloc{};
  if (produced != size) malformed_fat_binary("compressed PTX is damaged");
  return text;
}

}  // namespace opencudart::cpu::ptx
