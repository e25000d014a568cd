// Gets the PTX out of whatever a program hands to the driver: a wrapper, a fat binary or plain text.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cpu_driver/ptx/cubin.hpp"

namespace opencudart::cpu::ptx {

struct Unpacked {
  std::vector<std::string> modules;  // More than one for code built with -rdc.
  bool was_plain_text = false;       // No compiler has vouched for it.
  bool was_assembled = false;        // Machine code that was made from it stands beside it.
  KernelsMetadata kernels;           // Empty if there is no machine code.
};

// From each fat binary, the PTX of the code that a GPU of `capability` would run. Without a `size`, headers
// and a final NUL are trusted. With one nothing is, so a wrapper is refused. Throws LoadError.
[[nodiscard]] Unpacked unpack(const void* image, std::optional<size_t> size, int capability);

[[nodiscard]] bool is_wrapper(std::string_view bytes);

// One entry of a fat binary: PTX, or machine code for a GPU.
struct Image {
  bool is_ptx = false;
  int architecture = 0;     // 90 for sm_90 and compute_90.
  std::string_view suffix;  // "a" for that architecture alone, "f" for its family.
  int ptx_version = 0;      // 88 for PTX 8.8.

  auto operator<=>(const Image&) const = default;
};

// What the fat binaries in a section of a program hold. Decompresses nothing. Throws LoadError.
[[nodiscard]] std::vector<Image> list_images(std::string_view section);

}  // namespace opencudart::cpu::ptx
