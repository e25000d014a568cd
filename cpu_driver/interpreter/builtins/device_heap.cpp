// Best fit, with the books kept outside the heap, where a kernel cannot damage them.
#include "cpu_driver/interpreter/builtins/device_heap.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace opencudart::cpu {

std::shared_ptr<DeviceHeap> make_device_heap(size_t bytes, std::function<Storage(size_t)> allocate) {
  return std::make_shared<DeviceHeap>(bytes, std::move(allocate));
}

bool DeviceHeap::open() {
  try {
    storage_ = allocate_(size_ * spread_);
  } catch (...) {  // Whatever the reason, all that a kernel can be told is that malloc failed.
    return std::exchange(spread_, 1) != 1 && open();
  }
  add_gap(storage_.address, size_ * spread_);
  begin_.store(storage_.address, std::memory_order_release);
  return true;
}

Address DeviceHeap::allocate(uint64_t size, uint64_t alignment) {
  if (size >= size_ || alignment >= size_ || !std::has_single_bit(alignment)) return 0;
  const std::scoped_lock lock{mutex_};
  if (!is_in_use() && !open()) return 0;
  const uint64_t needed = footprint(size);
  const auto fit = gaps_by_size_.lower_bound({needed + std::max(alignment, granule) - granule, 0});
  if (fit == gaps_by_size_.end()) return 0;
  const auto [room, start] = *fit;
  const Address address = round_up(start, alignment);
  remove_gap(start);
  add_gap(start, address - start);
  add_gap(address + needed, start + room - address - needed);
  blocks_.emplace(address, size);
  return address;
}

bool DeviceHeap::free(Address address) {
  const std::scoped_lock lock{mutex_};
  const auto block = blocks_.extract(address);
  if (block.empty()) return false;
  ++generation_;
  Address end = address + footprint(block.mapped());
  if (const auto after = gaps_.find(end); after != gaps_.end()) {
    end += after->second;
    remove_gap(after->first);
  }
  if (auto before = gaps_.lower_bound(address); before != gaps_.begin()) {
    --before;
    if (before->first + before->second == address) remove_gap(address = before->first);
  }
  add_gap(address, end - address);
  return true;
}

Region DeviceHeap::preceding(Address address) const {
  const std::scoped_lock lock{mutex_};
  auto block = blocks_.upper_bound(address);
  if (block == blocks_.begin()) return {};
  --block;
  return {block->first, block->second, storage_.host + (block->first - storage_.address)};
}

Region DeviceHeap::find(Address address) const {
  const Region block = preceding(address);
  return block.holds(address) ? block : Region{};
}

void DeviceHeap::add_gap(Address address, uint64_t size) {
  if (size == 0) return;
  gaps_.emplace(address, size);
  gaps_by_size_.emplace(size, address);
}

void DeviceHeap::remove_gap(Address address) {
  gaps_by_size_.erase({gaps_.extract(address).mapped(), address});
}

}  // namespace opencudart::cpu
