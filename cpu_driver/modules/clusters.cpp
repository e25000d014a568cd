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

bool is_portable(const Function& function) {
  return function.attribute(CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED) == 0;
}

std::uint32_t most_blocks(const Function& function) {
  return !architecture().has_clusters() ? 1 : is_portable(function) ? 8 : 16;
}

int resident_blocks(const KernelCall& call) {
  const double threads = std::clamp<double>(volume(call.block), 1, most_block_threads + 1);
  return multiprocessors *
         resident_blocks(*call.function, static_cast<int>(threads), call.dynamic_shared_bytes);
}

// A size that is too large is only a mistake where the kernel or portability forbids it.
std::optional<Extent> asked_for(const KernelCall& call) {
  const KernelSignature& kernel = call.function->code.signature();
  const Extent required = required_by(*call.function);
  const auto* given = call.attributes.find(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION);
  Extent size =
      given != nullptr ? Extent{given->clusterDim.x, given->clusterDim.y, given->clusterDim.z} : Extent{};
  if (size == Extent{}) size = required;
  if (size == Extent{}) {
    require(!kernel.needs_cluster, invalid, "the kernel must be launched in clusters");
    return std::nullopt;
  }
  require(required == Extent{} || size == required, invalid, "the kernel requires another cluster shape");
  const std::uint32_t most =
      kernel.most_cluster_blocks.value_or(is_portable(*call.function) ? 8 : UINT32_MAX);
  require(volume(size) >= 1 && volume(size) <= most, invalid, "a cluster has {} blocks, and may have 1 to {}",
          volume(size), most);
  for (int axis = 0; axis < 3 && !kernel.grid_counts_clusters; ++axis) {
    require(call.grid[axis] % size[axis] == 0, invalid,
            "the grid's {} is {}, which is no multiple of the cluster's {}", "xyz"[axis], call.grid[axis],
            size[axis]);
  }
  return size;
}

}  // namespace

std::optional<Extent> cluster_of(const KernelCall& call) {
  const std::optional<Extent> size = asked_for(call);
  require(!size || volume(*size) <= most_blocks(*call.function), invalid,
          "a cluster may have at most {} blocks", most_blocks(*call.function));
  return size;
}

Extent grid_of(const KernelCall& call) {
  Extent grid = call.grid;
  for (int axis = 0; axis < 3 && call.cluster && call.function->code.signature().grid_counts_clusters; ++axis)
    grid[axis] = static_cast<std::uint32_t>(
        std::min<std::uint64_t>(std::uint64_t{grid[axis]} * (*call.cluster)[axis], UINT32_MAX));
  return grid;
}

int largest_cluster(const KernelCall& call) {
  asked_for(call);
  return resident_blocks(call) == 0 ? 0 : static_cast<int>(most_blocks(*call.function));
}

// A GPU has many more multiprocessors than a cluster has blocks, so there any cluster fits whose block does.
int resident_clusters(const KernelCall& call) {
  const std::optional<Extent> size = asked_for(call);
  const int blocks = resident_blocks(call);
  if (!size || blocks == 0 || volume(*size) > most_blocks(*call.function)) return 0;
  return std::max(blocks / static_cast<int>(volume(*size)), 1);
}

}  // namespace opencudart::cpu
