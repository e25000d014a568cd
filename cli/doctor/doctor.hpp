// opencudart doctor: says what this machine has, whether programs can run on opencudart, and what to do if
// not.
#pragma once

#include <string>
#include <vector>

#include "cli/failure.hpp"
#include "cli/installation.hpp"

namespace opencudart::cli {

// Prints to stdout. Runs none of the programs, but starts a Python interpreter to ask for its search path.
ExitStatus doctor(const Installation& installation, const std::vector<std::string>& programs);

}  // namespace opencudart::cli
