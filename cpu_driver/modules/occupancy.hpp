// How many blocks of a kernel a multiprocessor holds, by a real GPU's arithmetic.
#pragma once

#include "cpu_driver/modules/module.hpp"

namespace opencudart::cpu {

// How many threads the registers of a multiprocessor, which are also those that a block may have, suffice
// for.
int threads_with_registers(int thread_registers);

// 0 if such a block cannot be launched at all.
int resident_blocks(const Function& function, int block_threads, std::size_t dynamic_shared_bytes);

// The most dynamic shared memory with which `blocks` blocks still fit.
std::size_t spare_shared_bytes(const Function& function, int blocks);

}  // namespace opencudart::cpu
