// What CUB's and Thrust's own kernels do on purpose, though it looks like a mistake. The names are mangled.
#pragma once

#include <string_view>

namespace opencudart::cpu::checkers {

// They run operators on whole tiles, with the registers and shared memory that nothing has filled, and then
// throw those results away.
constexpr bool computes_on_spare_items(std::string_view kernel) {
  return kernel.starts_with("_ZN3cub") || kernel.starts_with("_ZN6thrust");
}

// A selection in place overwrites earlier blocks' input once their relaxed flags say that they have read it.
constexpr bool orders_reads_by_relaxed_flags(std::string_view kernel) {
  return kernel.starts_with("_ZN3cub") && kernel.find("DeviceSelectSweepKernel") != std::string_view::npos;
}

}  // namespace opencudart::cpu::checkers
