// The parts of the device runtime that are written in PTX.
#pragma once

#include "cpu_driver/interpreter/child_launch.hpp"
#include "cpu_driver/ptx/module.hpp"

namespace opencudart::cpu {

// A copy or a set that a kernel has asked for. As a kernel itself, it is checked like any other.
struct RowTransfer {
  uint64_t to;
  uint64_t to_pitch;
  uint64_t from;  // For a set, the value.
  uint64_t from_pitch;
  uint64_t width;
  uint64_t height;
  uint64_t is_set;
};

[[nodiscard]] ChildLaunch launch_for(const RowTransfer& transfer);

// Adds the functions behind numba's grid.sync(), if a module declares them.
void add_grid_functions(std::vector<ptx::Module>& modules);

}  // namespace opencudart::cpu
