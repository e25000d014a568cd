// Finds accesses that leave their shared or local variable, and lets a kernel go on past one that leaves its
// allocation.
#pragma once

#include "cpu_driver/interpreter/observer.hpp"

namespace opencudart::cpu::checkers {

// Where an address cannot be traced to its variable, an overrun is seen only if it lands in this gap behind
// it.
inline constexpr uint32_t shared_gap = 1024;

[[nodiscard]] std::unique_ptr<Observer> make_overrun_check();

}  // namespace opencudart::cpu::checkers
