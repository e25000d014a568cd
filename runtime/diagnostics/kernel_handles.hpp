// The names of kernels that a program launches by the driver's handles, and not by their host functions.
#pragma once

#include "runtime/diagnostics/observation.hpp"

namespace opencudart::runtime {

// For every call that has succeeded. A driver from before CUDA 12.3 cannot name a handle, so the name is kept
// when the program gets it.
void note_kernel_handle(const Observation& seen);

// Of a CUkernel or a CUfunction that the driver has accepted.
std::string_view name_of_kernel_handle(const Driver& cu, const void* handle);

}  // namespace opencudart::runtime
