// Turns a region's text into code, through the cache or the library with LLVM inside, which is loaded on
// first need.
#pragma once

#include <optional>
#include <string>

#include "cpu_driver/jit/region.hpp"

namespace opencudart::cpu::jit {

struct MachineCode {
  CompiledRegion::Function function = nullptr;  // Null if there is none.
  std::shared_ptr<void> owner;
  std::string failure;
};

[[nodiscard]] std::optional<MachineCode> load_from_cache(const std::string& text);
[[nodiscard]] MachineCode compile_into_cache(const std::string& text);

// Whether the library has turned out to be missing, or unable to serve this machine.
[[nodiscard]] bool compiler_is_missing();

}  // namespace opencudart::cpu::jit
