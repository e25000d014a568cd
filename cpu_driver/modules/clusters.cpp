#include "cpu_driver/modules/clusters.hpp"

#include <algorithm>

#include "cpu_driver/modules/occupancy.hpp"

namespace opencudart::cpu {
namespace {

constexpr CUresult invalid = CUDA_ERROR_INVALID_CLUSTER_SIZE;

Extent required_by(const Function& function) {
  const auto axis = [&](CUfunction_attribute which) {
    return static_cast<std::uint32_t>(function.attribute(which));
  };
  return {axis(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH), axis(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT),
          axis(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH)};
}

std::uint32_t most_blocks(const Function& function) {
  const bool is_portable = function.attribute(CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED) == 0;
  const std::uint32_t most = !architecture().has_clusters() ? 1 : is_portable ? 8 : 16;
  return std::min(most, function.code.signature().most_cluster_blocks.value_or(most));
}

int resident_blocks(const KernelCall& call) {
  const double threads = std::clamp<double>(volume(call.block), 1, most_block_threads + 1);
  return multiprocessors *
         resident_blocks(*call.function, static_cast<int>(threads), call.dynamic_shared_bytes);
}

}  // namespace

std::optional<Extent> cluster_of(const KernelCall& call) {
  const Extent required = required_by(*call.function);
  const auto* given = call.attributes.find(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION);
  Extent size =
      given != nullptr ? Extent{given->clusterDim.x, given->clusterDim.y, given->clusterDim.z} : Extent{};
  if (size == Extent{}) size = required;
  if (size == Extent{}) {
    require(!call.function->code.signature().needs_cluster, invalid,
            "the kernel must be launched in clusters");
    return std::nullopt;
  }
  require(required == Extent{} || size == required, invalid, "the kernel requires another cluster shape");
  require(volume(size) >= 1 && volume(size) <= most_blocks(*call.function), invalid,
          "a cluster has {} blocks, and may have 1 to {}", volume(size), most_blocks(*call.function));
  for (int axis = 0; axis < 3; ++axis) {
    require(call.grid[axis] % size[axis] == 0, invalid,
            "the grid's {} is {}, which is no multiple of the cluster's {}", "xyz"[axis], call.grid[axis],
            size[axis]);
  }
  return size;
}

int largest_cluster(const KernelCall& call) {
  const Extent required = required_by(*call.function);
  if (resident_blocks(call) == 0) return 0;
  return static_cast<int>(required != Extent{}
                              ? std::min<double>(volume(required), most_blocks(*call.function))
                              : most_blocks(*call.function));
}

// A GPU has many more multiprocessors than a cluster has blocks, so there any cluster fits whose block does.
int resident_clusters(const KernelCall& call) {
  const std::optional<Extent> size = cluster_of(call);
  require(size.has_value(), invalid, "neither the launch nor the kernel gives a cluster's size");
  const int blocks = resident_blocks(call);
  return blocks == 0 ? 0 : std::max(blocks / static_cast<int>(volume(size.value_or(Extent{}))), 1);
}

}  // namespace opencudart::cpu
