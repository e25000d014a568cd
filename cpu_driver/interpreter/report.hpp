// What the user is told when a kernel goes wrong.
#pragma once

#include <cuda.h>

#include <string>
#include <vector>

#include "cpu_driver/storage/address_space.hpp"

namespace opencudart::cpu {

class Block;
class Warp;
struct Code;
struct Op;

// Thrown out of a handler to end the launch.
struct Fault {
  CUresult status;
  std::string report;
};

// Demangled, and safe to print.
[[nodiscard]] std::string readable_name(std::string_view symbol);

// The source line, the instruction and the PTX line that an op came from.
[[nodiscard]] std::string place_of(const Code& code, const Op& op);

// Whole lines: the title with the kernel, the block and thread, the notes, and the place of the warp's
// current op.
[[nodiscard]] std::string describe(const Warp& warp, unsigned lane, std::string_view title,
                                   const std::vector<std::string>& notes);

[[noreturn]] void raise(const Warp& warp, unsigned lane, CUresult status, std::string_view title,
                        const std::vector<std::string>& notes = {});

// For an access that is misaligned, or that no region allows.
[[noreturn]] void raise_bad_access(const Warp& warp, unsigned lane, Address address, uint64_t size,
                                   uint64_t alignment, bool writes);

// For a block in which every thread waits for another.
[[noreturn]] void raise_deadlock(const Block& block);

}  // namespace opencudart::cpu
