#include "runtime/memory/block_cache.hpp"

#include <algorithm>
#include <utility>

#include "runtime/core/locks.hpp"

namespace opencudart::runtime {

void BlockCache::lend(const CachedBlock& block) {
  const auto lock = locked(Lock::allocations);
  lent_.insert_or_assign(block.address, block);
}

std::optional<CachedBlock> BlockCache::recall(Memory kind, const void* pointer, bool anywhere) {
  const auto lock = locked(Lock::allocations);
  auto loan = lent_.upper_bound(pointer);
  if (loan == lent_.begin()) return std::nullopt;
  const CachedBlock block = (--loan)->second;
  if (block.request.kind != kind || !(anywhere ? block.contains(pointer) : block.address == pointer))
    return std::nullopt;
  lent_.erase(loan);
  return block;
}

std::vector<CachedBlock> BlockCache::keep(const CachedBlock& block) {
  if (block.request.size > most_bytes) return {block};
  const auto lock = locked(Lock::allocations);
  kept_.push_back(block);
  kept_bytes_ += block.request.size;

  std::vector<CachedBlock> evicted;
  while (kept_.size() > most_blocks || kept_bytes_ > most_bytes) {
    kept_bytes_ -= evicted.emplace_back(kept_.front()).request.size;
    kept_.erase(kept_.begin());
  }
  return evicted;
}

std::optional<CachedBlock> BlockCache::take(const CachedBlock::Request& request) {
  const auto lock = locked(Lock::allocations);
  const auto newest = std::ranges::find(kept_.rbegin(), kept_.rend(), request, &CachedBlock::request);
  if (newest == kept_.rend()) return std::nullopt;
  const CachedBlock block = *newest;
  kept_.erase(std::prev(newest.base()));
  kept_bytes_ -= request.size;
  return block;
}

std::vector<CachedBlock> BlockCache::take_all() {
  const auto lock = locked(Lock::allocations);
  kept_bytes_ = 0;
  return std::exchange(kept_, {});
}

std::optional<CachedBlock> BlockCache::find_kept(const void* pointer) const {
  const auto lock = locked(Lock::allocations);
  // The newest first: an older one at the same address has died in a reset.
  const auto found = std::find_if(kept_.rbegin(), kept_.rend(),
                                  [&](const CachedBlock& block) { return block.contains(pointer); });
  return found != kept_.rend() ? std::optional{*found} : std::nullopt;
}

size_t BlockCache::kept_bytes(Memory kind, ContextId context) const {
  const auto lock = locked(Lock::allocations);
  size_t bytes = 0;
  for (const CachedBlock& block : kept_) {
    if (block.request.kind == kind && block.request.context == context) bytes += block.request.size;
  }
  return bytes;
}

}  // namespace opencudart::runtime
