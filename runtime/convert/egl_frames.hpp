// EGL frames. The runtime describes each plane; the driver describes the first, and the colour format implies
// the others.
#pragma once

#include <cudaEGL.h>
#include <cuda_egl_interop.h>

#include "runtime/core/refusal.hpp"

namespace opencudart::runtime {

Result<CUeglFrame> to_driver(const cudaEglFrame& frame);
Result<cudaEglFrame> to_runtime(const CUeglFrame& frame);

}  // namespace opencudart::runtime
