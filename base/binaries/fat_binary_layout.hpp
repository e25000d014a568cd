// The headers of a fat binary, as nvcc writes them: a wrapper points to a container, which holds entries.
#pragma once

#include <cstdint>

namespace opencudart::fat_binary {

inline constexpr uint32_t wrapper_magic = 0x466243b1;
inline constexpr uint32_t container_magic = 0xba55ed50;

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

}  // namespace opencudart::fat_binary
