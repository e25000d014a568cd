// Where the rest of the driver meets the checkers.
#pragma once

#include "cpu_driver/checkers/order/stream_order.hpp"
#include "cpu_driver/interpreter/launch.hpp"

namespace opencudart::cpu::checkers {

// Reads the settings, and installs what they ask for. Once, before any program is loaded.
void start();
// At exit, once kernels have stopped.
void finish();

void note_loaded(const Program& program);

// Runs it with the observers that the settings ask for, and reports what it found.
[[nodiscard]] LaunchResult run_and_report(Launch launch, TaskOrder& order);

// 0 unless the order of work is to be shuffled.
[[nodiscard]] uint32_t seed();

// Whether the host could race with the device, and that is to be checked.
[[nodiscard]] bool watches_host();

}  // namespace opencudart::cpu::checkers
