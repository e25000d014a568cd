// Catches the host in memory that is not its own: a device's, or pinned or managed memory that a task has
// used and the host has not waited for. While no task is running, the pages of such a task are protected.
#pragma once

#include "cpu_driver/checkers/order/stream_order.hpp"

namespace opencudart::cpu::checkers {

// Installs the handler of SIGSEGV, which passes on what is not ours.
void watch_host_accesses();

void note_task_start();
void note_task_end();

// Before the task's end is noted. The addresses are those of the system's pages, in any order.
void guard_host_pages(std::vector<Address> pages, Actor task, bool is_written);

// The host has learnt that all in the clock has ended.
void note_host_wait(const Clock& clock);

}  // namespace opencudart::cpu::checkers
