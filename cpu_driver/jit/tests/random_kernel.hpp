// Writes a random kernel for testing::Rig. Its threads race freely, so its result also depends on their
// order.
#pragma once

#include <cstdint>
#include <string>

namespace opencudart::cpu::testing {

// It uses this many of the rig's cells.
inline constexpr size_t random_kernel_cells = 8192;

std::string random_kernel(uint32_t seed);

}  // namespace opencudart::cpu::testing
