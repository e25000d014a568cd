// Sparse and deferred arrays. Every array's pages are committed only when touched, so these keep their own
// texels: a mapping is checked against its tile pool and takes no bytes from it, and an unmapping clears
// texels.
#pragma once

#include "cpu_driver/textures/array.hpp"

namespace opencudart::cpu {

// An array is one level. Both refuse levels that were not made with the flag that the query is about.
CUDA_ARRAY_SPARSE_PROPERTIES sparse_properties(std::span<const std::shared_ptr<Array>> levels);
CUDA_ARRAY_MEMORY_REQUIREMENTS memory_requirements(std::span<const std::shared_ptr<Array>> levels);

// Checks one entry of cuMemMapArrayAsync, and returns its effect on the array.
Job plan_array_mapping(const CUarrayMapInfo& mapping, CUdevice device);

}  // namespace opencudart::cpu
