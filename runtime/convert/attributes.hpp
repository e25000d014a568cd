// Runtime structures that have no driver counterpart, and are composed from several queries.
#pragma once

#include "runtime/core/process.hpp"

namespace opencudart::runtime {

// Asks the driver once for each device. That takes a hundred calls, and a millisecond for CUDA 12's clock
// rates.
Result<const cudaDeviceProp*> properties_of(const Driver& cu, int device);

// Writes the first `size` bytes of them, with the present values of those that change and are cheap to read.
Status write_properties(const Driver& cu, int device, cudaDeviceProp& out, size_t size);

Status query_function_attributes(const Driver& cu, CUfunction function, cudaFuncAttributes& all);
Status query_pointer_attributes(const Driver& cu, const void* pointer, cudaPointerAttributes& all);

cudaPointerAttributes attributes_of_unregistered(const void* pointer);

// The two APIs number these alike only up to CUDA 13.2.
CUfunction_attribute to_driver(cudaFuncAttribute attribute);

}  // namespace opencudart::runtime
