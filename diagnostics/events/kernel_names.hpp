// The names of kernels, whether a program refers to them by their host functions or by the driver's handles.
#pragma once

#include "diagnostics/events/observation.hpp"

namespace opencudart::diagnostics {

// Of the kernel that a call launches or concerns, or "" if there is none. A handle of the driver's own is
// asked for its name only once the driver has accepted it.
std::string_view kernel_name(const Observation& call);

// For every call that has succeeded. A handle's name is kept when the program gets it, for a call that fails,
// and for a driver from before CUDA 12.3, which cannot name one.
void note_kernel_handle(const Observation& call);

}  // namespace opencudart::diagnostics
