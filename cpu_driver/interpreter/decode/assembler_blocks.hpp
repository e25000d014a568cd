// Cuts a function into basic blocks as NVIDIA's assembler has them when it looks for operations to fuse.
#pragma once

#include "cpu_driver/ptx/body.hpp"

namespace opencudart::cpu {

// Indices into Body::instructions, in the order that they run.
using AssemblerBlock = std::vector<uint32_t>;

[[nodiscard]] std::vector<AssemblerBlock> assembler_blocks(const ptx::Body& body);

}  // namespace opencudart::cpu
