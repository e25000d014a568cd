// CUDA 12 tells a grid or block that no kernel could have from a launch's other invalid values.
#pragma once

#include "runtime/core/process.hpp"
#include "runtime/core/release.hpp"

namespace opencudart::runtime {

// Refuses a shape that is past the device's limits, and otherwise gives `failure`.
[[gnu::cold]] Status blame_shape(const Driver& cu, Status failure, dim3 grid, dim3 block);

// The driver has looked at the shape already, so a good launch pays nothing for this.
inline Status after_launch(const Driver& cu, Status launched, dim3 grid, dim3 block) {
  if constexpr (this_release::blames_launch_shape) {
    if (launched.code() == cudaErrorInvalidValue) [[unlikely]]
      return blame_shape(cu, launched, grid, block);
  }
  return launched;
}

}  // namespace opencudart::runtime
