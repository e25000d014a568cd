// Turns a region's ops into a function in LLVM's IR.
#pragma once

#include <string>

#include "cpu_driver/jit/translate/routine_flow.hpp"

namespace opencudart::cpu::jit {

struct Translation {
  CompiledRegion region;  // All but its code.
  std::string text;
  std::vector<uint32_t> ops;  // Those that it holds.
};

// `windows` has each access's place in Context::windows.
[[nodiscard]] Translation translate(const RoutineFlow& flow, const std::vector<uint32_t>& windows,
                                    const Assumptions& assumed);

}  // namespace opencudart::cpu::jit
