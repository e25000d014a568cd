// The work of a plan: it gathers signals from device memory, transforms each axis, and scatters the results.
#pragma once

#include "cpu_libraries/common/work.hpp"
#include "cpu_libraries/fft/line_transform.hpp"
#include "cpu_libraries/fft/problem.hpp"

namespace opencudart::libraries::fft {

// Of one complex number.
size_t size_of(Precision precision);

// A real transform has only one direction, which the caller gives.
void transform(const Device& device, const Problem& problem, const void* input, void* output,
               Direction direction);

}  // namespace opencudart::libraries::fft
