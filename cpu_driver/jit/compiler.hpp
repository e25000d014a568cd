// Turns a region's text into code, through the cache or the library with LLVM inside, which is loaded on
// first need.
#pragma once

#include <atomic>
#include <functional>
#include <string>

#include "cpu_driver/jit/region.hpp"

namespace opencudart::cpu::jit {

struct MachineCode {
  CompiledRegion::Function function = nullptr;  // Null if there is none.
  std::shared_ptr<void> owner;
  std::string failure;
};

[[nodiscard]] MachineCode compile(const std::string& text);

// `done` runs on the compiler's thread. False if there is none to be had.
[[nodiscard]] bool compile_in_background(std::string text, std::function<void(MachineCode)> done);

struct CompilerCounts {
  std::atomic<size_t> regions = 0;
  std::atomic<size_t> failures = 0;
};
[[nodiscard]] const CompilerCounts& compiler_counts();

// Whether the library has turned out to be missing, or unable to serve this machine.
[[nodiscard]] bool compiler_is_missing();

}  // namespace opencudart::cpu::jit
