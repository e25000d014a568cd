// The size of a launch's clusters, and how many of them fit on a device.
#pragma once

#include "cpu_driver/modules/kernel_call.hpp"

namespace opencudart::cpu {

// Nothing if neither the launch nor the kernel gives one. Refuses a size that the grid, the kernel or the
// device cannot take.
std::optional<Extent> cluster_of(const KernelCall& call);

// In blocks, though a kernel may have its grid counted in clusters.
[[nodiscard]] Extent grid_of(const KernelCall& call);

[[nodiscard]] int largest_cluster(const KernelCall& call);
[[nodiscard]] int resident_clusters(const KernelCall& call);

}  // namespace opencudart::cpu
