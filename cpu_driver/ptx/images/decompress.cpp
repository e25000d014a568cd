#include "cpu_driver/ptx/images/decompress.hpp"

#include <fmt/core.h>
#include <lz4.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <new>

#include "base/binaries/load_error.hpp"
#include "cpu_driver/ptx/limits.hpp"

namespace opencudart::cpu::ptx {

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
