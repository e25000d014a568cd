// What Python's GPU packages need in their environment, to run on the CPU driver.
#pragma once

#include "cli/installation.hpp"

namespace opencudart::cli {

void prepare_python_packages(const Installation& installation);

}  // namespace opencudart::cli
