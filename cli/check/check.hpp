// opencudart check: runs a program on the CPU driver with every check on, and sums up what its processes
// found.
#pragma once

#include "cli/failure.hpp"
#include "cli/run.hpp"

namespace opencudart::cli {

// Whether check has a flag for the setting of that name.
bool suits_check(std::string_view variable);

// With no findings, the status is the program's own.
ExitStatus check(const Installation& installation, const Request& request);

}  // namespace opencudart::cli
