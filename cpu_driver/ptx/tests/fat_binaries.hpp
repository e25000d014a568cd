// Makes fat binaries byte by byte.
#pragma once

#include <lz4.h>
#include <zstd.h>

#include <cstdint>
#include <cstring>
#include <string>

namespace opencudart::cpu::testing {

enum Flags : uint64_t { plain = 0, lz4 = 0x2000, zstd = 0x8000, one_architecture = 0x100000 };
inline constexpr uint16_t cubin_kind = 2;
inline constexpr size_t first_entry = 16;

template <typename T>
std::string patched(std::string bytes, size_t offset, T value) {
  std::memcpy(&bytes[offset], &value, sizeof value);
  return bytes;
}

inline std::string entry(const std::string& text, uint32_t architecture, uint64_t flags = plain,
                         uint16_t kind = 1) {
  std::string payload = text + '\0';
  const uint64_t size = payload.size();
  if (flags == lz4 || flags == zstd) {
    std::string packed(size + 100, '\0');
    packed.resize(flags == zstd ? ZSTD_compress(packed.data(), packed.size(), payload.data(), size, 1)
                                : LZ4_compress_default(payload.data(), packed.data(), static_cast<int>(size),
                                                       static_cast<int>(packed.size())));
    payload = packed;
  }
  std::string header = patched(std::string(64, '\0'), 0, kind);
  header = patched(patched(header, 4, uint32_t{64}), 16, static_cast<uint32_t>(payload.size()));
  header = patched(patched(patched(header, 28, architecture), 40, flags), 56, size);
  payload.resize((payload.size() + 7) / 8 * 8);
  return patched(header, 8, uint64_t{payload.size()}) + payload;
}

inline std::string container(const std::string& entries) {
  const std::string header = patched(std::string(16, '\0'), 0, uint64_t{0x0010'0001'ba55'ed50});
  return patched(header, 8, uint64_t{entries.size()}) + entries;
}

}  // namespace opencudart::cpu::testing
