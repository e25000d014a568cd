// Reads fat binaries, whose layout is that of nvcc's output. Every function throws LoadError.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/binaries/target.hpp"

namespace opencudart {

struct FatBinaryEntry {
  enum class Compression : uint8_t { none, lz4, zstd };

  bool is_ptx = false;  // Otherwise a cubin.
  Target target;
  int ptx_version = 0;  // 88 for PTX 8.8.
  Compression compression = Compression::none;
  uint32_t compressed_size = 0;
  uint64_t uncompressed_size = 0;
  std::string_view payload;
  std::string_view options;  // For the assembler.
};

struct FatBinaryContents {
  size_t size = 0;
  std::vector<FatBinaryEntry> entries;  // Those of other kinds, such as LTO IR, are left out.
};

// The one at the start of `bytes`. Decompresses nothing.
[[nodiscard]] FatBinaryContents read_fat_binary(std::string_view bytes);

// One entry of a fat binary: PTX, or machine code for a GPU.
struct FatBinaryImage {
  bool is_ptx = false;
  int architecture = 0;     // 90 for sm_90 and compute_90.
  std::string_view suffix;  // "a" for that architecture alone, "f" for its family.
  int ptx_version = 0;      // 88 for PTX 8.8.

  auto operator<=>(const FatBinaryImage&) const = default;
};

// Those in a section of a program.
[[nodiscard]] std::vector<std::string_view> split_fat_binaries(std::string_view section);
// What they hold.
[[nodiscard]] std::vector<FatBinaryImage> list_images(std::string_view section);

[[noreturn]] void malformed_fat_binary(std::string_view what);

}  // namespace opencudart
