// Reads fat binaries, whose layout is that of nvcc's output. Every function throws LoadError.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cpu_driver/ptx/target.hpp"

namespace opencudart::cpu::ptx {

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

struct FatBinary {
  size_t size = 0;
  std::vector<FatBinaryEntry> entries;  // Those of other kinds, such as LTO IR, are left out.
};

// The one at the start of `bytes`. Decompresses nothing.
[[nodiscard]] FatBinary read_fat_binary(std::string_view bytes);

[[nodiscard]] std::string decompress(const FatBinaryEntry& entry);

// Refuses PTX that is past the limit.
void check_module_size(size_t size);

[[noreturn]] void malformed_fat_binary(std::string_view what);

}  // namespace opencudart::cpu::ptx
