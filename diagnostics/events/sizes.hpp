// How much memory a call asks for. Too many bytes to count are SIZE_MAX.
#pragma once

#include "diagnostics/events/effects.hpp"

namespace opencudart::diagnostics {

// With the rows padded as the driver pads them.
size_t pitched_bytes(Extent extent);

// That so many of an array's elements take.
size_t bytes_of_elements(const CUDA_ARRAY3D_DESCRIPTOR& array, double elements);

// Its elements. The driver does not say what it pads them to.
size_t bytes_of_array(const CUDA_ARRAY3D_DESCRIPTOR& array, unsigned levels);

}  // namespace opencudart::diagnostics
