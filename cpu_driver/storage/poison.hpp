// Fills fresh device memory with a pattern, so that a program which counts on zeros goes wrong here as it may
// on a GPU.
#pragma once

#include <cstddef>

namespace opencudart::cpu {

// As an int it is -842,150,451, and as a float -4.3e8.
inline constexpr std::byte poison_byte{0xcd};

// A large range gets copy-on-write pages, so that it still costs nothing until it is written.
void poison(std::byte* bytes, std::size_t size);
// Before the range is given back.
void unmap_poison(std::byte* bytes, std::size_t size);

}  // namespace opencudart::cpu
