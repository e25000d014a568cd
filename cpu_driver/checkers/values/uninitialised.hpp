// Follows undefined bits through registers and memory, and reports where one matters: in a branch, an
// address, an atomic, printf, or a result that is stored to global memory. To move them, as padding is moved,
// is no mistake.
#pragma once

#include "cpu_driver/interpreter/observer.hpp"

namespace opencudart::cpu::checkers {

[[nodiscard]] std::unique_ptr<Observer> make_uninitialised_check(Block& block);

}  // namespace opencudart::cpu::checkers
