// Allocation with a device's capacity in mind, and look-ups across both views of memory.
#include "cpu_driver/memory/memory.hpp"

#include <unordered_map>

#include "base/arch/processor.hpp"
#include "base/findings/finding.hpp"
#include "cpu_driver/checkers/transfers.hpp"

namespace opencudart::cpu {
namespace {

// By id, since an address comes round again.
auto& all_notes() { return immortal<std::unordered_map<std::uint64_t, MemoryAttributes>>(); }

}  // namespace

Allocation allocate_memory(const AllocationTable::Request& request) {
  const bool on_host = request.kind == MemoryKind::pinned || request.kind == MemoryKind::managed;
  const std::size_t room = on_host ? host_memory() : free_memory(request.device);
  if (request.size <= room) {
    if (const auto allocation = allocations().allocate(request)) return *allocation;
  }
  refuse(CUDA_ERROR_OUT_OF_MEMORY, "{} bytes of {} memory were asked for, with {} free", request.size,
         name_of(request.kind), room);
}

void release_memory(const Allocation& allocation) {
  const bool is_borrowed =
      allocation.kind == MemoryKind::registered || allocation.kind == MemoryKind::imported;
  if (is_borrowed) allocations().remove(allocation.address);
  forget_notes_on(allocation);
  if (!is_borrowed) allocations().free(allocation.address);
}

Tasks work_that_may_use(const Allocation& allocation) {
  Tasks users;
  for (const auto& context : working_contexts()) {
    if (allocation.readable_by(context->device)) users.push_back(submit(pending_work(*context)));
  }
  return users;
}

void release_when_idle(const Allocation& allocation) {
  wait(submit(work_that_may_use(allocation)));
  if (const auto owner = owner_of(allocation)) report_progress(*owner);
  require(memory_at(allocation.address).id == allocation.id, "another thread freed the memory meanwhile");
  release_memory(allocation);
}

void remove_in_stream_order(const Allocation& allocation) {
  checkers::TaskOrder& order = order_of_running_task();
  if (findings::is_checking())
    checkers::Transfer{"a free", order, /*is_host_waiting=*/true}.free(allocation.address, allocation.size);
  allocations().remove(allocation.address, order.site);
}

std::map<Address, Allocation>& stream_ordered_memory() { return immortal<std::map<Address, Allocation>>(); }

std::optional<Allocation> find_memory(Address address) {
  const auto& ordered = stream_ordered_memory();
  const auto after = ordered.upper_bound(address);
  if (after != ordered.begin() && std::prev(after)->second.holds(address, 1)) return std::prev(after)->second;
  const auto allocation = allocations().find(address);
  const bool being_freed =
      allocation && (allocation->kind == MemoryKind::pool || allocation->kind == MemoryKind::graph);
  return being_freed ? std::nullopt : allocation;
}

Allocation memory_at(Address address) {
  if (const auto allocation = find_memory(address)) return *allocation;
  refuse(CUDA_ERROR_INVALID_VALUE, "{:#x} is in no allocation", address);
}

Allocation memory_starting_at(Address address) {
  const Allocation allocation = memory_at(address);
  require(allocation.address == address, "{:#x} is inside the allocation at {:#x}", address,
          allocation.address);
  return allocation;
}

Address end_of_run(const Allocation& first, Address enough) {
  Address covered = first.address + first.size;
  while (covered < enough && first.kind == MemoryKind::mapped) {
    const auto next = allocations().find(covered);
    if (!next || next->kind != MemoryKind::mapped) break;
    covered += next->size;
  }
  return covered;
}

void require_within(const Allocation& first, Address address, std::size_t size) {
  const Address end = checked_sum(address, size);
  require(end <= end_of_run(first, end), "{} bytes at {:#x} run past the {} bytes of {} memory at {:#x}",
          size, address, first.size, name_of(first.kind), first.address);
}

ContextPtr owner_of(const Allocation& allocation) {
  for (const auto& [handle, context] : published<Context>()) {
    if (context->id == allocation.owner) return context;
  }
  return nullptr;
}

MemoryAttributes& notes_on(const Allocation& allocation) { return all_notes()[allocation.id]; }

std::optional<bool> synchronous_operations(const Allocation& allocation) {
  const auto notes = all_notes().find(allocation.id);
  return notes != all_notes().end() ? notes->second.synchronous_operations : std::nullopt;
}

void forget_notes_on(const Allocation& allocation) { all_notes().erase(allocation.id); }

std::span<PageAdvice> advice_for(Address address, std::size_t size) {
  const Allocation allocation = memory_at(address);
  require(allocation.is_managed(), "{:#x} is not managed memory", address);
  require(size != 0, "the range is empty");
  require_within(allocation, address, size);
  const auto page_of = [&](Address byte) {
    return byte / arch::page_size() - allocation.address / arch::page_size();
  };
  auto& pages = notes_on(allocation).pages;
  pages.resize(page_of(allocation.address + allocation.size - 1) + 1);
  return std::span{pages}.subspan(page_of(address), page_of(address + size - 1) - page_of(address) + 1);
}

void AccessList::apply(const CUmemAccessDesc& change) {
  require(change.location.type == CU_MEM_LOCATION_TYPE_DEVICE, "access can be granted only to a device");
  const DeviceSet device = device_bit(device_at(change.location.id).ordinal);
  const bool writes = change.flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
  const bool reads = writes || change.flags == CU_MEM_ACCESS_FLAGS_PROT_READ;
  require(reads || change.flags == CU_MEM_ACCESS_FLAGS_PROT_NONE, "no such access flags");
  readers = reads ? readers | device : readers & ~device;
  writers = writes ? writers | device : writers & ~device;
}

CUmemAccess_flags AccessList::flags_for(CUdevice device) const {
  if ((writers & device_bit(device)) != 0) return CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
  return (readers & device_bit(device)) != 0 ? CU_MEM_ACCESS_FLAGS_PROT_READ : CU_MEM_ACCESS_FLAGS_PROT_NONE;
}

std::size_t checked_product(std::size_t a, std::size_t b) {
  std::size_t product = 0;
  require(!__builtin_mul_overflow(a, b, &product), "{} times {} overflows", a, b);
  return product;
}

std::size_t checked_sum(std::size_t a, std::size_t b) {
  require(a + b >= a, "{} plus {} overflows", a, b);
  return a + b;
}

}  // namespace opencudart::cpu
