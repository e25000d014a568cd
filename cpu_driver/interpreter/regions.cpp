// Fills the cache of regions from the allocation table and the device heap.
#include "cpu_driver/interpreter/regions.hpp"

#include "cpu_driver/interpreter/builtins/device_heap.hpp"
#include "cpu_driver/interpreter/grid.hpp"
#include "cpu_driver/storage/allocations.hpp"

namespace opencudart::cpu {
namespace {

Region find_allocation(const Launch& launch, Address address) {
  if (launch.heap != nullptr && launch.heap->contains(address)) return launch.heap->find(address);
  const std::optional<Allocation> found = allocations().find(address);
  if (!found || !found->readable_by(launch.device)) return {};
  return {found->address, found->size, found->bytes, 0, found->writable_by(launch.device)};
}

}  // namespace

Region RegionCache::look_up(Address address) {
  for (const Region& region : recent_) {
    if (region.holds(address)) return region;
  }
  return recent_[oldest_++ % recent_.size()] = find_allocation(grid_.launch, address);
}

void RegionCache::forget_stale() {
  const DeviceHeap* heap = grid_.launch.heap;
  const uint64_t generation = allocations().generation() + (heap != nullptr ? heap->generation() : 0);
  if (generation == generation_) return;
  generation_ = generation;
  hints_ = {};
  recent_ = {};
}

}  // namespace opencudart::cpu
