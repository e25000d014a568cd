// --coverage: counts the threads that run each line and branch of device code, for lcov's tools.
#pragma once

#include "cpu_driver/interpreter/program/program.hpp"
#include "cpu_driver/ir/function.hpp"

namespace opencudart::cpu::checkers {

// The pass that puts in the counters.
void count_lines(ir::Function& function);

// Decodes all of a program's kernels, so that those which never run are listed too.
void list_lines(const Program& program);

// Adds the counts to those that the file has, which may be other processes'.
void write_coverage(const std::string& path);

}  // namespace opencudart::cpu::checkers
