// Finds barriers and warp functions that some of their threads do not come to.
//
// A thread that has exited is excused, and in PTX an early return looks like a jump past the barrier. What
// tells them apart is that a thread which jumps past goes on to write where the others write after the
// barrier.
#pragma once

#include "cpu_driver/interpreter/observer.hpp"

namespace opencudart::cpu::checkers {

[[nodiscard]] std::unique_ptr<Observer> make_convergence_check(Block& block);

}  // namespace opencudart::cpu::checkers
