// Memory pools: allocation and release in stream order.
#pragma once

#include <deque>

#include "cpu_driver/core/shared_file.hpp"
#include "cpu_driver/memory/memory.hpp"
#include "cpu_driver/streams/stream.hpp"

namespace opencudart::cpu {

// A figure with its high-water mark.
struct UsageCounter {
  std::uint64_t current = 0;
  std::uint64_t high = 0;

  void set(std::uint64_t value) {
    current = value;
    high = std::max(high, value);
  }

  void reset_high(std::uint64_t requested) {
    require(requested == 0, "a high-water mark can only be set to 0");
    high = current;
  }
};

// Pools and graphs take memory from a GPU in steps of this size. The figures here follow that, though a
// block's pages go back to the system as soon as it is freed.
inline constexpr std::size_t reservation_step = std::size_t{32} << 20;

class Pool : public HandleOwner<CUmemoryPool, CUDA_ERROR_INVALID_VALUE>,
             public std::enable_shared_from_this<Pool> {
 public:
  static constexpr const char* noun = "memory pool";

  explicit Pool(const CUmemPoolProps& given);
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  [[nodiscard]] Address allocate(Stream& stream, std::size_t size);
  // With no stream, it takes effect as soon as the allocation has.
  void free(const Allocation& allocation, Stream* stream);
  void trim(std::size_t bytes_to_keep);
  // For a synchronisation with work up to the task `number`. False if the next one has more to do.
  bool settle(std::uint64_t number);
  void set_access(const AccessList& changed);
  void set_release_threshold(std::uint64_t bytes);

  [[nodiscard]] const AccessList& access() const { return access_; }
  [[nodiscard]] std::uint64_t release_threshold() const { return release_threshold_; }
  [[nodiscard]] bool is_on_device() const;

  const CUmemPoolProps properties;
  bool is_default = false;
  bool is_imported = false;
  std::shared_ptr<SharedFile> token;  // It names the pool to other processes, once it is exported.
  int reuse_policies[3] = {1, 1, 1};
  UsageCounter reserved;
  UsageCounter used;

 private:
  struct FreedBlock {
    Address address;
    std::size_t capacity;
    std::uint64_t stream;
    TaskPtr freed;
  };

  // What a stream has freed stays reserved until the program has waited for that to happen.
  struct UnseenFrees {
    std::size_t bytes = 0;
    TaskPtr last;
  };

  [[nodiscard]] std::size_t held_bytes() const { return live_bytes_ + unseen_bytes_; }
  void reuse_unseen_frees(const Stream& stream, std::size_t size);
  [[nodiscard]] Arena& arena() const { return is_on_device() ? device_arena() : host_arena(); }
  std::pair<Address, TaskPtr> find_block(const Stream& stream, std::size_t capacity);
  void release_freed_blocks(std::size_t keep);

  AccessList access_;
  std::uint64_t release_threshold_ = 0;
  std::set<Address> live_blocks_;
  std::size_t live_bytes_ = 0;
  std::map<std::uint64_t, UnseenFrees> unseen_frees_;  // By stream.
  std::size_t unseen_bytes_ = 0;
  std::deque<FreedBlock> freed_blocks_;
  std::map<Address, TaskPtr> late_entries_;  // For blocks that were handed out before their last free ran.
};

using PoolPtr = std::shared_ptr<Pool>;

// Refuses a place and kind of memory that no pool can have.
void check_pool_kind(const CUmemLocation& location, CUmemAllocationType type);
bool is_pool_of(const Pool& pool, const CUmemLocation& location, CUmemAllocationType type);

PoolPtr default_pool(const CUmemLocation& location, CUmemAllocationType type = CU_MEM_ALLOCATION_TYPE_PINNED);
PoolPtr current_pool(const CUmemLocation& location, CUmemAllocationType type = CU_MEM_ALLOCATION_TYPE_PINNED);
void make_current(const PoolPtr& pool);

// The pool that a live allocation of kind `pool` came from. It may have been destroyed since.
PoolPtr pool_of(const Allocation& allocation);

// What every synchronisation does: Pool::settle, for each pool that needs it.
void settle_pools(std::uint64_t number);

inline CUmemLocation device_location(CUdevice device) { return {CU_MEM_LOCATION_TYPE_DEVICE, device}; }

}  // namespace opencudart::cpu
