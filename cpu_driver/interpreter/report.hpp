// What the user is told when a kernel goes wrong.
#pragma once

#include <cuda.h>

#include <string>
#include <vector>

#include "base/findings/finding.hpp"
#include "cpu_driver/storage/allocations.hpp"

namespace opencudart::cpu {

class Block;
class Warp;
struct Code;
struct Frame;
struct Op;

// Thrown out of a handler to end the launch.
struct Fault {
  CUresult status;
  findings::Finding finding;
  std::string assertions;
};

// Demangled, and safe to print.
[[nodiscard]] std::string readable_name(std::string_view symbol);

[[nodiscard]] std::string coordinates(const std::array<uint32_t, 3>& index);

// Whether it is one of the headers that come with nvcc.
[[nodiscard]] bool is_toolkit_file(std::string_view path);

// The source line, the instruction and the PTX line that an op came from.
[[nodiscard]] std::string place_of(const Code& code, const Op& op);

// The op itself if it has a line of the user's. Otherwise, as with an atomic in a debug build, the innermost
// call that has one.
[[nodiscard]] const Op& users_op(const Code& code, const Op& op, const Frame& frame);

// That line, for an editor.
[[nodiscard]] findings::Place source_of(const Code& code, const Op& op);

// "is 4 bytes past the end of", for an access that may also straddle the end.
[[nodiscard]] std::string position(Address address, uint64_t length, Address begin, uint64_t size);
// Where a bad access to global memory lies, as a sentence.
[[nodiscard]] std::string surroundings_of(int device, Address address, uint64_t length, bool writes);

// "a 400-byte device allocation at 0x7f00"
[[nodiscard]] std::string name_of(const Allocation& allocation);

// "cudaMalloc at main.cu:12"
[[nodiscard]] std::string name_of(const HostSite& site);

// The title with the kernel, the block and thread, the notes, and the place of the warp's current op.
[[nodiscard]] findings::Finding describe(const Warp& warp, unsigned lane, findings::Kind kind,
                                         std::string_view title, const std::vector<std::string>& notes);

// Where a block's threads are.
[[nodiscard]] findings::Finding describe_threads(const Block& block, std::string_view title);

[[noreturn]] void raise(const Warp& warp, unsigned lane, CUresult status, std::string_view title,
                        const std::vector<std::string>& notes = {});

// For an access that is misaligned, or that no region allows.
[[nodiscard]] Fault bad_access(const Warp& warp, unsigned lane, Address address, uint64_t size,
                               uint64_t alignment, bool writes);

// For a block in which every thread waits for another.
[[noreturn]] void raise_deadlock(const Block& block);

}  // namespace opencudart::cpu
