// The driver and the devices that a program would get.
#pragma once

#include <set>

#include "cli/doctor/report.hpp"
#include "cli/installation.hpp"

namespace opencudart::cli {

struct Machine {
  int driver_version = 0;  // 13000 for CUDA 13.0; 0 with no usable driver.
  bool is_cpu = false;
  std::set<int> capabilities;  // 90 for compute capability 9.0.
};

// Loads and initialises the driver, but makes no context.
Machine examine_machine(const Installation& installation, Report& report);

}  // namespace opencudart::cli
