// Reads fat binaries, whose layout is that of nvcc's output, and decompresses their PTX.
#include "cpu_driver/ptx/container.hpp"

#include <fmt/core.h>
#include <lz4.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <new>
#include <string_view>

#include "cpu_driver/ptx/limits.hpp"
#include "cpu_driver/ptx/load_error.hpp"

namespace opencudart::cpu::ptx {
namespace {

constexpr uint32_t wrapper_magic = 0x466243b1;
constexpr uint32_t container_magic = 0xba55ed50;
constexpr uint32_t elf_magic = 0x464c457f;
constexpr size_t unknown_size = size_t{1} << 40;

struct Wrapper {
  uint32_t magic;
  uint32_t version;
  const char* container;
  const char* const* unlinked;  // Version 2: each object's own container, then null.
};

struct ContainerHeader {
  uint32_t magic;
  uint16_t version;
  uint16_t header_size;
  uint64_t entries_size;
};

struct EntryHeader {
  static constexpr uint16_t ptx_kind = 1;
  static constexpr uint16_t cubin_kind = 2;
  static constexpr uint64_t lz4 = 0x2000;
  static constexpr uint64_t zstd = 0x8000;
  static constexpr uint64_t one_architecture = 0x100000;  // compute_90a
  static constexpr uint64_t one_family = 0x200000;        // compute_100f

  uint16_t kind;
  uint16_t version;
  uint32_t header_size;
  uint64_t payload_size;
  uint32_t compressed_size;
  uint32_t options_offset;
  uint16_t minor;
  uint16_t major;
  uint32_t architecture;
  uint32_t name_offset;
  uint32_t name_size;
  uint64_t flags;
  uint64_t reserved;
  uint64_t uncompressed_size;
};
static_assert(sizeof(Wrapper) == 24 && sizeof(ContainerHeader) == 16 && sizeof(EntryHeader) == 64);

struct Entry {
  EntryHeader header;
  std::string_view payload;
};

[[noreturn]] void malformed(std::string_view what) {
  throw LoadError(CUDA_ERROR_INVALID_IMAGE, fmt::format("malformed fat binary: {}", what));
}

[[noreturn]] void no_ptx(std::string_view what, int capability) {
  throw LoadError(CUDA_ERROR_NO_BINARY_FOR_GPU,
                  fmt::format("{0}, and the CPU driver runs only PTX: add -gencode "
                              "arch=compute_{1},code=compute_{1} to the nvcc command",
                              what, capability));
}

template <typename Header>
Header read(std::string_view bytes) {
  if (bytes.size() < sizeof(Header)) malformed("a header is cut short");
  Header header;
  bytes.copy(reinterpret_cast<char*>(&header), sizeof header);
  return header;
}

std::vector<Entry> entries_of(std::string_view container) {
  const auto header = read<ContainerHeader>(container);
  if (header.magic != container_magic) malformed("wrong magic number");
  if (header.version != 1) malformed(fmt::format("unknown version {}", header.version));
  if (header.header_size < sizeof header || header.header_size > container.size() ||
      header.entries_size > container.size() - header.header_size) {
    malformed("its size runs past the end of the image");
  }
  std::vector<Entry> entries;
  for (auto rest = container.substr(header.header_size, header.entries_size); !rest.empty();) {
    const auto entry = read<EntryHeader>(rest);
    if (entry.header_size < sizeof entry || entry.header_size > rest.size() ||
        entry.payload_size > rest.size() - entry.header_size) {
      malformed("an entry's size does not fit the container");
    }
    entries.push_back({entry, rest.substr(entry.header_size, entry.payload_size)});
    rest.remove_prefix(entry.header_size + entry.payload_size);
  }
  return entries;
}

std::vector<Entry> ptx_entries(std::string_view container) {
  std::vector<Entry> entries = entries_of(container);
  std::erase_if(entries, [](const Entry& entry) { return entry.header.kind != EntryHeader::ptx_kind; });
  return entries;
}

// Plain PTX wins over that for one architecture, whose extra instructions are mostly out of scope.
const Entry* best_entry(const std::vector<Entry>& entries, int capability) {
  const Entry* best = nullptr;
  int64_t best_rank = -1;
  for (const Entry& entry : entries) {
    const int64_t target = entry.header.architecture;
    const bool exact = (entry.header.flags & EntryHeader::one_architecture) != 0;
    if (exact ? target != capability : target > capability) continue;
    if (const int64_t rank = 2 * target + (exact ? 0 : 1); rank > best_rank) {
      best = &entry;
      best_rank = rank;
    }
  }
  return best;
}

void check_module_size(size_t size) {
  if (size <= limits::module_bytes) return;
  throw LoadError(CUDA_ERROR_INVALID_IMAGE,
                  fmt::format("the PTX is larger than the limit of {} MiB", limits::module_bytes >> 20));
}

std::string decompress(const Entry& entry) {
  const size_t size = entry.header.uncompressed_size;
  check_module_size(std::max<size_t>(size, entry.header.compressed_size));
  if (entry.header.compressed_size > entry.payload.size()) malformed("compressed PTX is cut short");
  const std::string_view packed = entry.payload.substr(0, entry.header.compressed_size);

  // The formats' best: 4 bytes for a run of 128 KiB, and 1 for 255. A claim of more is not worth the memory.
  const bool is_zstd = (entry.header.flags & EntryHeader::zstd) != 0;
  if (size > packed.size() * (is_zstd ? 32768 : 255))
    malformed("compressed PTX cannot be as large as it claims");
  std::string text(size, '\0');
  const size_t produced = is_zstd
                              ? ZSTD_decompress(text.data(), size, packed.data(), packed.size())
                              : LZ4_decompress_safe(packed.data(), text.data(),
                                                    static_cast<int>(packed.size()), static_cast<int>(size));
  if (is_zstd && ZSTD_getErrorCode(produced) == ZSTD_error_memory_allocation) throw std::bad_alloc{};
  if (produced != size) malformed("compressed PTX is damaged");
  return text;
}

// Looks no further than it must, since the size may be unknown.
std::string_view before_nul(std::string_view bytes, size_t most) {
  const std::string_view head = bytes.substr(0, most);
  return head.substr(0, strnlen(head.data(), head.size()));
}

std::string plain_text(std::string_view bytes) {
  const std::string_view text = before_nul(bytes, limits::module_bytes + 1);
  check_module_size(text.size());
  return std::string{text};
}

std::string text_of(const Entry& entry) {
  if ((entry.header.flags & (EntryHeader::zstd | EntryHeader::lz4)) == 0) return plain_text(entry.payload);
  std::string text = decompress(entry);
  text.resize(std::strlen(text.c_str()));
  return text;
}

// With -rdc, objects without PTX are left out: only the kernels that need them fail.
Unpacked unpack_containers(const std::vector<std::string_view>& containers, int capability) {
  Unpacked unpacked;
  bool has_any_ptx = false;
  for (const std::string_view container : containers) {
    const std::vector<Entry> entries = ptx_entries(container);
    has_any_ptx |= !entries.empty();
    if (const Entry* entry = best_entry(entries, capability)) unpacked.modules.push_back(text_of(*entry));
  }
  if (!unpacked.modules.empty()) return unpacked;
  no_ptx(has_any_ptx ? fmt::format("the program's PTX needs more than compute capability {}.{}",
                                   capability / 10, capability % 10)
                     : "the program holds no PTX",
         capability);
}

std::vector<std::string_view> containers_of(const Wrapper& wrapper) {
  if (wrapper.version != 1 && wrapper.version != 2) {
    malformed(fmt::format("unknown wrapper version {}", wrapper.version));
  }
  if (wrapper.container == nullptr) malformed("the wrapper points to nothing");
  std::vector<std::string_view> containers;
  if (wrapper.version == 2 && wrapper.unlinked != nullptr) {
    for (const char* const* next = wrapper.unlinked; *next != nullptr; ++next) {
      containers.emplace_back(*next, unknown_size);
    }
  }
  if (containers.empty()) containers.emplace_back(wrapper.container, unknown_size);
  return containers;
}

}  // namespace

Unpacked unpack(const void* image, std::optional<size_t> size, int capability) {
  if (image == nullptr) throw LoadError(CUDA_ERROR_INVALID_VALUE, "the image is null");
  const std::string_view bytes{static_cast<const char*>(image), size.value_or(unknown_size)};
  uint32_t magic = 0;  // No magic number holds a NUL, and short text must not be read past its own.
  before_nul(bytes, sizeof magic).copy(reinterpret_cast<char*>(&magic), sizeof magic);
  switch (magic) {
    case wrapper_magic:
      if (size) malformed("it is a wrapper, whose pointers mean nothing outside its program");
      return unpack_containers(containers_of(read<Wrapper>(bytes)), capability);
    case container_magic: return unpack_containers({bytes}, capability);
    case elf_magic: no_ptx("the image is a cubin", capability);
    default: break;
  }
  std::string text = plain_text(bytes);
  if (text.find(".version") == std::string::npos) {
    throw LoadError(CUDA_ERROR_INVALID_IMAGE, "the image is neither a fat binary nor PTX");
  }
  return {{std::move(text)}, true};
}

bool is_wrapper(std::string_view bytes) {
  return bytes.size() >= sizeof(Wrapper) && read<Wrapper>(bytes).magic == wrapper_magic;
}

std::vector<Image> list_images(std::string_view section) {
  std::vector<Image> images;
  // The linker pads between fat binaries with zeros.
  for (size_t at = 0; (at = section.find_first_not_of('\0', at)) != std::string_view::npos;) {
    const std::string_view container = section.substr(at);
    for (const auto& [entry, payload] : entries_of(container)) {
      const bool is_ptx = entry.kind == EntryHeader::ptx_kind;
      if (!is_ptx && entry.kind != EntryHeader::cubin_kind) continue;
      Image& image = images.emplace_back(Image{is_ptx, static_cast<int>(entry.architecture)});
      if ((entry.flags & EntryHeader::one_architecture) != 0) image.suffix = "a";
      if ((entry.flags & EntryHeader::one_family) != 0) image.suffix = "f";
      if (is_ptx) image.ptx_version = entry.major * 10 + entry.minor;
    }
    const auto header = read<ContainerHeader>(container);
    at += header.header_size + header.entries_size;
  }
  return images;
}

}  // namespace opencudart::cpu::ptx
