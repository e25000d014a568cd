// The functions that PTX calls and the driver supplies: vprintf, __assertfail, malloc and the like.
#pragma once

#include <string_view>

#include "cpu_driver/interpreter/lanes.hpp"
#include "cpu_driver/interpreter/program/program.hpp"
#include "cpu_driver/ptx/body.hpp"

namespace opencudart::cpu {

class Warp;

// A call by all of a warp's active lanes.
struct BuiltinCall {
  Warp& warp;
  std::span<const ptx::Slot> slots;
  std::array<Lanes<Wide>, 8> arguments{};  // The first 8 bytes of each.
  Lanes<Wide> results{};

  // Of a structure that is passed by value. It leaves `bytes` alone if the size is another.
  void read_aggregate(size_t argument, unsigned lane, std::span<std::byte> bytes) const;
};

using Builtin = void (*)(BuiltinCall&);

// Null if there is none of that name.
[[nodiscard]] Builtin find_builtin(std::string_view name);
// Notes what a kernel that calls `builtin` needs of its context.
void note_needs_of(Builtin builtin, KernelResources& resources);

// Whether it belongs to the runtime for dynamic parallelism, of which only a part is built in.
[[nodiscard]] bool is_device_runtime(std::string_view name);

}  // namespace opencudart::cpu
