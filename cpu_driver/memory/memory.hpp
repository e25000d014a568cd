// Memory as the program's calls see it. That runs ahead of the allocation table, which kernels see: a
// stream-ordered allocation is known here from its call until its free is called, whenever the stream gets
// there.
#pragma once

#include <map>

#include "cpu_driver/context/context.hpp"
#include "cpu_driver/storage/allocations.hpp"

namespace opencudart::cpu {

// Refuses if there is no room.
Allocation allocate_memory(const AllocationTable::Request& request);
// Frees or unregisters at once. For plain, managed, pinned, registered and imported memory.
void release_memory(const Allocation& allocation);
// The same, once all work that might use the memory has ended. Gives up the lock meanwhile.
void release_when_idle(const Allocation& allocation);

Tasks work_that_may_use(const Allocation& allocation);

// For the task that frees a pool's or a graph's memory.
void remove_in_stream_order(const Allocation& allocation);

// Pool and graph allocations, by address.
std::map<Address, Allocation>& stream_ordered_memory();

std::optional<Allocation> find_memory(Address address);
// Refuses unless `address` is in an allocation.
Allocation memory_at(Address address);
// Refuses unless `address` is the first byte of one.
Allocation memory_starting_at(Address address);
// Where `first` ends, with the mappings that follow it with no gap. It looks no further than `enough`.
Address end_of_run(const Allocation& first, Address enough);
// Refuses unless the whole range is in such a run.
void require_within(const Allocation& first, Address address, std::size_t size);

// The context that owns it. Null for memory of pools, graphs, mappings and libraries.
ContextPtr owner_of(const Allocation& allocation);

// Advice for one page of managed memory. It is kept and given back; the memory never moves.
struct PageAdvice {
  bool read_mostly = false;
  bool accessed_by_host = false;
  DeviceSet accessed_by = 0;
  CUmemLocation preferred{};
  CUmemLocation last_prefetch{};
};

class SharedPages;

// What the program has said about an allocation.
struct MemoryAttributes {
  std::optional<bool> synchronous_operations;                     // CU_POINTER_ATTRIBUTE_SYNC_MEMOPS
  CUmemAccess_flags host_access = CU_MEM_ACCESS_FLAGS_PROT_NONE;  // Of a mapping. It is only given back.
  std::vector<PageAdvice> pages;
  std::shared_ptr<SharedPages> shared;  // If it is exported or imported.
};

MemoryAttributes& notes_on(const Allocation& allocation);
std::optional<bool> synchronous_operations(const Allocation& allocation);
void forget_notes_on(const Allocation& allocation);
// The advice for the pages that a range touches. Refuses a range that is not managed memory.
std::span<PageAdvice> advice_for(Address address, std::size_t size);

// Who may read and write memory that has an access list: that of pools, graphs and mappings.
struct AccessList {
  DeviceSet readers = 0;
  DeviceSet writers = 0;

  void apply(const CUmemAccessDesc& change);
  [[nodiscard]] CUmemAccess_flags flags_for(CUdevice device) const;
};

inline AccessList access_to(const Allocation& allocation) { return {allocation.readers, allocation.writers}; }

// Sizes come from the program: these refuse rather than wrap around.
std::size_t checked_product(std::size_t a, std::size_t b);
std::size_t checked_sum(std::size_t a, std::size_t b);

}  // namespace opencudart::cpu
