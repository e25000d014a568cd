// CUDA 12 itself refuses a grid or block that no kernel could have, so such a launch leaves a capture whole.
#pragma once

#include <climits>

#include "runtime/core/process.hpp"
#include "runtime/core/release.hpp"
#include "runtime/registry/resolve.hpp"

namespace opencudart::runtime {

[[gnu::cold]] Status check_shape_on_device(const Driver& cu, dim3 grid, dim3 block);

// A shape that every device takes costs no look at this one.
inline Status check_shape(const Driver& cu, dim3 grid, dim3 block) {
  if constexpr (this_release::blames_launch_shape) {
    const auto fits = [](unsigned size, unsigned most) { return size - 1 < most; };
    if (!fits(grid.x, INT_MAX) || !fits(grid.y, 65535) || !fits(grid.z, 65535) || !fits(block.x, 1024) ||
        !fits(block.y, 1024) || !fits(block.z, 64) || block.x * block.y * block.z > 1024) [[unlikely]]
      return check_shape_on_device(cu, grid, block);
  }
  return ok;
}

inline Status check_kernel(const Driver& cu, Symbol& kernel) {
  return outlives_fault(&kernel) ? ok : function_of(cu, kernel).status();
}

inline Status check_kernel(const Driver& cu, const void* func) {
  Symbol* kernel = registered_kernel(func);
  return kernel != nullptr ? check_kernel(cu, *kernel) : function_of(cu, func).status();
}

// Has `launch` give the driver the kernel's function, unless the shape is refused.
template <typename Kernel, typename Launch>
Status launch_shaped(const Driver& cu, Kernel& kernel, dim3 grid, dim3 block, Launch launch) {
  if (Status fits = check_shape(cu, grid, block); !fits) [[unlikely]] {
    const Status good = check_kernel(cu, kernel);
    return good ? fits : good;  // A bad kernel comes first.
  }
  return use_kernel(cu, kernel, launch);
}

}  // namespace opencudart::runtime
