// A pool's blocks and figures, and the default and current pool of each place.
#include "cpu_driver/memory/pool.hpp"

#include <algorithm>
#include <tuple>

#include "base/findings/finding.hpp"
#include "cpu_driver/checkers/transfers.hpp"

namespace opencudart::cpu {
namespace {

constexpr std::size_t freed_blocks_kept = 64;

using PoolKind = std::tuple<CUmemLocationType, int, CUmemAllocationType>;

struct PoolsOfKind {
  PoolPtr standard;
  CUmemoryPool current = nullptr;
};

PoolKind kind_of(const CUmemLocation& location, CUmemAllocationType type) {
  const bool numbered =
      location.type == CU_MEM_LOCATION_TYPE_DEVICE || location.type == CU_MEM_LOCATION_TYPE_HOST_NUMA;
  return {location.type, numbered ? location.id : 0, type};
}

PoolsOfKind& pools_of(const CUmemLocation& location, CUmemAllocationType type) {
  check_pool_kind(location, type);
  return immortal<std::map<PoolKind, PoolsOfKind>>()[kind_of(location, type)];
}

// Keeps a destroyed pool until its last allocation is freed.
auto& pools_by_address() { return immortal<std::map<Address, PoolPtr>>(); }

struct UnsettledPools : std::set<Pool*> {};

std::size_t capacity_for(std::size_t size) { return round_up(size, Arena::least_alignment); }

}  // namespace

Pool::Pool(const CUmemPoolProps& given) : properties{given} {
  if (given.allocType == CU_MEM_ALLOCATION_TYPE_MANAGED) {
    access_ = {all_devices, all_devices};
  } else if (is_on_device()) {
    access_ = {device_bit(given.location.id), device_bit(given.location.id)};
  }
}

Pool::~Pool() {
  immortal<UnsettledPools>().erase(this);
  for (const FreedBlock& block : freed_blocks_) arena().release(block.address, block.capacity);
}

bool Pool::is_on_device() const {
  return properties.location.type == CU_MEM_LOCATION_TYPE_DEVICE &&
         properties.allocType == CU_MEM_ALLOCATION_TYPE_PINNED;
}

// An address, and the free that must have run before it is used.
std::pair<Address, TaskPtr> Pool::find_block(const Stream& stream, std::size_t capacity) {
  const auto oldest_tried =
      freed_blocks_.rbegin() + std::min<std::ptrdiff_t>(std::ssize(freed_blocks_), freed_blocks_kept);
  for (auto block = freed_blocks_.rbegin(); block != oldest_tried; ++block) {
    if (block->capacity != capacity || (block->stream != stream.id && !is_done(block->freed))) continue;
    std::pair found{block->address, block->freed};
    freed_blocks_.erase(std::next(block).base());
    return found;
  }
  auto address = arena().reserve(capacity);
  if (!address) {
    release_freed_blocks(0);
    address = arena().reserve(capacity);
  }
  if (!address) refuse(CUDA_ERROR_OUT_OF_MEMORY, "there are no addresses left for {} bytes", capacity);
  return {*address, nullptr};
}

// A stream may take what it has freed itself, and what another's frees have already let go.
void Pool::reuse_unseen_frees(const Stream& stream, std::size_t size) {
  while (size != 0 && !unseen_frees_.empty()) {
    auto source = unseen_frees_.find(stream.id);
    if (source == unseen_frees_.end()) source = unseen_frees_.begin();
    if (source->first != stream.id && !is_done(source->second.last)) return;
    const std::size_t taken = std::min(size, source->second.bytes);
    size -= taken;
    unseen_bytes_ -= taken;
    source->second.bytes -= taken;
    if (source->second.bytes == 0) unseen_frees_.erase(source);
  }
}

Address Pool::allocate(Stream& stream, std::size_t size) {
  require(!is_imported, "an imported pool gives no memory of its own");
  const int device = is_on_device() ? properties.location.id : stream.context->device;
  const std::size_t room = is_on_device() ? total_memory() : host_memory();
  const std::size_t limit = properties.maxSize == 0
                                ? room
                                : round_up(std::min(properties.maxSize, arena().size()), reservation_step);
  require(size <= room && live_bytes_ + size <= limit, CUDA_ERROR_OUT_OF_MEMORY,
          "{} bytes were asked of a pool that has {} of {} in use", size, live_bytes_, limit);
  const auto [address, freed] = find_block(stream, capacity_for(size));
  const Allocation allocation{.address = address,
                              .size = size,
                              .bytes = arena().bytes(address),
                              .kind = MemoryKind::pool,
                              .device = device,
                              .readers = access_.readers,
                              .writers = access_.writers,
                              .id = allocations().next_id(),
                              .managed_pool = properties.allocType == CU_MEM_ALLOCATION_TYPE_MANAGED};
  stream_ordered_memory().emplace(address, allocation);
  pools_by_address().emplace(address, shared_from_this());
  live_blocks_.insert(address);
  live_bytes_ += size;
  reuse_unseen_frees(stream, size);
  used.set(used.current + size);
  reserved.set(std::max(reserved.current, round_up(held_bytes(), reservation_step)));

  if (is_done(freed)) {
    allocations().insert(allocation);
  } else {
    const auto occupy = [allocation, pool = shared_from_this()] {
      allocations().insert(allocation);
      allocations().set_access(allocation.address, pool->access_.readers, pool->access_.writers);
    };
    late_entries_[address] = enqueue(stream, {.settle = occupy});
  }
  if (findings::is_checking()) {
    enqueue(stream, {.settle = [allocation] {
              checkers::Transfer{"an allocation", order_of_running_task(), true}.allocate(allocation.address,
                                                                                          allocation.size);
            }});
  }
  return address;
}

void Pool::free(const Allocation& allocation, Stream* stream) {
  const PoolPtr self = shared_from_this();
  // Exported pages stay shared for as long as the stream may use them.
  const auto vacate = [self, allocation, shared = token ? notes_on(allocation).shared : nullptr]() mutable {
    shared.reset();
    remove_in_stream_order(allocation);
    self->arena().discard(allocation.address, allocation.size);
  };
  // Until a late entry is made, the address is still that of the block's earlier life.
  const auto entry = late_entries_.extract(allocation.address);
  const Tasks after{entry.empty() ? nullptr : entry.mapped()};
  const TaskPtr freed =
      stream != nullptr ? enqueue(*stream, {.settle = vacate}, after) : submit(after, {.settle = vacate});
  freed_blocks_.push_back(
      {allocation.address, capacity_for(allocation.size), stream != nullptr ? stream->id : 0, freed});
  release_freed_blocks(freed_blocks_kept);
  live_bytes_ -= allocation.size;
  live_blocks_.erase(allocation.address);
  if (stream != nullptr) {
    used.set(used.current - allocation.size);  // NVIDIA's figure does not notice a synchronous free either.
    UnseenFrees& unseen = unseen_frees_[stream->id];
    unseen = {unseen.bytes + allocation.size, freed};
    unseen_bytes_ += allocation.size;
  }
  immortal<UnsettledPools>().insert(this);
  forget_notes_on(allocation);
  stream_ordered_memory().erase(allocation.address);
  pools_by_address().erase(allocation.address);
}

void Pool::release_freed_blocks(std::size_t keep) {
  while (freed_blocks_.size() > keep && is_done(freed_blocks_.front().freed)) {
    arena().release(freed_blocks_.front().address, freed_blocks_.front().capacity);
    freed_blocks_.pop_front();
  }
}

void Pool::trim(std::size_t bytes_to_keep) {
  if (reserved.current <= bytes_to_keep) return;
  reserved.set(round_up(std::max(held_bytes(), bytes_to_keep), reservation_step));
}

// A free counts as seen if it has happened, and the work that was waited for was submitted after it.
bool Pool::settle(std::uint64_t number) {
  std::erase_if(unseen_frees_, [&](const auto& entry) {
    const auto& [bytes, last] = entry.second;
    const bool is_seen = last->done && last->number <= number;
    if (is_seen) unseen_bytes_ -= bytes;
    return is_seen;
  });
  trim(release_threshold_);
  return unseen_frees_.empty();
}

void Pool::set_release_threshold(std::uint64_t bytes) {
  release_threshold_ = bytes;
  immortal<UnsettledPools>().insert(this);
}

void Pool::set_access(const AccessList& changed) {
  access_ = changed;
  for (const Address address : live_blocks_) {
    Allocation& allocation = stream_ordered_memory().at(address);
    allocation.readers = changed.readers;
    allocation.writers = changed.writers;
    allocations().set_access(address, changed.readers, changed.writers);
  }
}

void check_pool_kind(const CUmemLocation& location, CUmemAllocationType type) {
  const bool managed = type == CU_MEM_ALLOCATION_TYPE_MANAGED;
  require(managed || type == CU_MEM_ALLOCATION_TYPE_PINNED, "a pool's memory is pinned or managed");
  switch (location.type) {
    case CU_MEM_LOCATION_TYPE_DEVICE: device_at(location.id, CUDA_ERROR_INVALID_VALUE); return;
    case CU_MEM_LOCATION_TYPE_HOST: return;
    case CU_MEM_LOCATION_TYPE_HOST_NUMA: return require(location.id == 0, "the host has one NUMA node");
    default:
      return require(managed && location.type == CU_MEM_LOCATION_TYPE_NONE, "a pool cannot be in that place");
  }
}

bool is_pool_of(const Pool& pool, const CUmemLocation& location, CUmemAllocationType type) {
  return kind_of(pool.properties.location, pool.properties.allocType) == kind_of(location, type);
}

PoolPtr default_pool(const CUmemLocation& location, CUmemAllocationType type) {
  PoolPtr& pool = pools_of(location, type).standard;
  if (!pool) {
    pool = std::make_shared<Pool>(CUmemPoolProps{.allocType = type, .location = location});
    pool->is_default = true;
    publish(pool);
  }
  return pool;
}

PoolPtr current_pool(const CUmemLocation& location, CUmemAllocationType type) {
  auto chosen = try_lookup<Pool>(pools_of(location, type).current);
  return chosen ? chosen : default_pool(location, type);
}

void make_current(const PoolPtr& pool) {
  require(!pool->is_imported, "an imported pool cannot be the current one");
  pools_of(pool->properties.location, pool->properties.allocType).current = pool->handle;
}

PoolPtr pool_of(const Allocation& allocation) { return pools_by_address().at(allocation.address); }

void settle_pools(std::uint64_t number) {
  std::erase_if(immortal<UnsettledPools>(), [&](Pool* pool) { return pool->settle(number); });
}

}  // namespace opencudart::cpu
