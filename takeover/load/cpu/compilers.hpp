// Under --cpu, NVIDIA's compilers do their usual work, and each cubin that they make also keeps its PTX
// (base/binaries/kept_sources.hpp).
#pragma once

#include <span>
#include <string_view>

#include "base/binaries/loaded_objects.hpp"

namespace opencudart::takeover {

// For a library that is loading. Each throws std::runtime_error.
void wrap_nvrtc(const MappedObject& library);
void wrap_nvjitlink(const MappedObject& library);

// Triton has a ptxas-blackwell.
inline bool is_compiler_command(std::string_view name) {
  return name.starts_with("ptxas") || name == "nvlink";
}

// For a process that is one: its output is completed when it exits.
void watch_compiler_command(std::span<char* const> arguments);

}  // namespace opencudart::takeover
