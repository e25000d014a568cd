// printf for one thread of a kernel.
#pragma once

#include <string>

#include "cpu_driver/storage/address_space.hpp"

namespace opencudart::cpu {

class Warp;

// Up to its NUL, or `most` characters. Throws Fault if it runs out of its allocation.
[[nodiscard]] std::string read_string(Warp& warp, unsigned lane, Address address, size_t most = SIZE_MAX);

// Appends to `output`. Returns what the GPU's printf does: the number of arguments, or -1 for a null format.
int device_printf(Warp& warp, unsigned lane, Address format, Address arguments, std::string& output);

}  // namespace opencudart::cpu
