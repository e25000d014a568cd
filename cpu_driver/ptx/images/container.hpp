// Gets the PTX out of whatever a program hands to the driver: a wrapper, a fat binary, a cubin that keeps its
// sources, or plain text.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cpu_driver/ptx/images/cubin.hpp"

namespace opencudart::cpu::ptx {

struct Unpacked {
  std::vector<std::string> modules;  // More than one for code built with -rdc.
  bool was_plain_text = false;       // No compiler has vouched for it.
  bool was_assembled = false;        // Machine code that was made from it stands beside it.
  KernelsMetadata kernels;           // Empty if there is no machine code.
};

// From each fat binary, the PTX of the code that a GPU of `capability` would run, or else any PTX. Without a
// `size`, headers and a final NUL are trusted. With one nothing is, so a wrapper is refused. Throws
// LoadError.
[[nodiscard]] Unpacked unpack(const void* image, std::optional<size_t> size, int capability);

[[nodiscard]] bool is_wrapper(std::string_view bytes);

}  // namespace opencudart::cpu::ptx
