#include "runtime/api/launch_shape.hpp"

#include <array>

#include "runtime/convert/attributes.hpp"
#include "runtime/core/contexts.hpp"

namespace opencudart::runtime {
namespace {

Status check_sizes(std::string_view what, dim3 shape, const int (&limits)[3]) {
  const std::array sizes{shape.x, shape.y, shape.z};
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    if (sizes[axis] != 0 && std::cmp_less_equal(sizes[axis], limits[axis])) continue;
    return refuse(cudaErrorInvalidConfiguration, "{}.{} is {}, and must be from 1 to {}", what, "xyz"[axis],
                  sizes[axis], limits[axis]);
  }
  return ok;
}

}  // namespace

Status check_shape_on_device(const Driver& cu, dim3 grid, dim3 block) {
  const auto device = current_device(cu);
  const auto properties = device ? properties_of(cu, *device) : device.status();
  if (!properties) return properties.status();
  const cudaDeviceProp& limits = **properties;
  if (Status fits = check_sizes("gridDim", grid, limits.maxGridSize); !fits) return fits;
  if (Status fits = check_sizes("blockDim", block, limits.maxThreadsDim); !fits) return fits;
  const unsigned threads = block.x * block.y * block.z;
  if (std::cmp_less_equal(threads, limits.maxThreadsPerBlock)) return ok;
  return refuse(cudaErrorInvalidConfiguration, "a block has {} threads, and the device allows {}", threads,
                limits.maxThreadsPerBlock);
}

}  // namespace opencudart::runtime
