// Runs a launch that stands for a call to one of our libraries.
#pragma once

#include "cpu_driver/modules/kernel_call.hpp"

namespace opencudart::cpu {

[[nodiscard]] bool is_library_work(const KernelCall& call);

// Gives the fault, if there is one. It runs without the lock.
[[nodiscard]] CUresult run_library_work(const KernelCall& call);

}  // namespace opencudart::cpu
