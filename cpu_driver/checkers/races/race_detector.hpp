// Finds two accesses that conflict and that nothing orders, whichever ran first.
#pragma once

#include "cpu_driver/checkers/running_task.hpp"
#include "cpu_driver/interpreter/observer.hpp"

namespace opencudart::cpu::checkers {

[[nodiscard]] std::unique_ptr<Observer> make_race_detector(Block& block, RunningTask& task);

// For a plain run. It looks only at shared memory, between warps, until each kernel has had its share of
// time. Null if the kernel needs none.
[[nodiscard]] std::unique_ptr<Observer> make_race_sampler(Block& block);

}  // namespace opencudart::cpu::checkers
