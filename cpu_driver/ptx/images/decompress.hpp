// The two kinds of compression in fat binaries. Both functions throw LoadError.
#pragma once

#include <string>

#include "base/binaries/fat_binary.hpp"

namespace opencudart::cpu::ptx {

[[nodiscard]] std::string decompress(const FatBinaryEntry& entry);

// Refuses PTX that is past the limit.
void check_module_size(size_t size);

}  // namespace opencudart::cpu::ptx
