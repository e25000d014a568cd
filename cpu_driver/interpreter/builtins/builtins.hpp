// The functions that PTX calls and the driver supplies: vprintf, __assertfail, malloc and the like.
#pragma once

#include <string_view>

#include "cpu_driver/interpreter/lanes.hpp"
#include "cpu_driver/interpreter/program/program.hpp"

namespace opencudart::cpu {

class Warp;

// A call by all of a warp's active lanes.
struct BuiltinCall {
  Warp& warp;
  std::array<Lanes<Wide>, 4> arguments{};
  Lanes<Wide> results{};
};

using Builtin = void (*)(BuiltinCall&);

// Null if there is none of that name.
[[nodiscard]] Builtin find_builtin(std::string_view name);
// Notes what a kernel that calls `builtin` needs of its context.
void note_needs_of(Builtin builtin, KernelResources& resources);

// Whether it belongs to the runtime for dynamic parallelism, which NVIDIA's driver supplies and this one does
// not.
[[nodiscard]] bool is_device_runtime(std::string_view name);

}  // namespace opencudart::cpu
