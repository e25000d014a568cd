// Graph allocations and each device's figures for them.
#include "cpu_driver/graphs/graph_memory.hpp"

namespace opencudart::cpu {
namespace {

auto& by_address() { return immortal<std::map<Address, GraphMemory*>>(); }

}  // namespace

std::shared_ptr<GraphMemory> GraphMemory::create(const CUDA_MEM_ALLOC_NODE_PARAMS& request) {
  const CUmemPoolProps& properties = request.poolProps;
  require(request.bytesize != 0, "an allocation node cannot be empty");
  require(properties.allocType == CU_MEM_ALLOCATION_TYPE_PINNED &&
              properties.location.type == CU_MEM_LOCATION_TYPE_DEVICE,
          "an allocation node takes pinned memory on a device");
  require(properties.handleTypes == CU_MEM_HANDLE_TYPE_NONE, CUDA_ERROR_NOT_SUPPORTED,
          "graph memory cannot be shared");
  const CUdevice device = device_at(properties.location.id, CUDA_ERROR_INVALID_VALUE).ordinal;
  AccessList access{device_bit(device), device_bit(device)};
  for (const CUmemAccessDesc& change : required(request.accessDescs, request.accessDescCount))
    access.apply(change);

  const auto address =
      request.bytesize <= total_memory() ? device_arena().reserve(request.bytesize) : std::nullopt;
  if (!address) refuse(CUDA_ERROR_OUT_OF_MEMORY, "there is no room for {} bytes", request.bytesize);
  return std::make_shared<GraphMemory>(request, Allocation{.address = *address,
                                                           .size = request.bytesize,
                                                           .bytes = device_arena().bytes(*address),
                                                           .kind = MemoryKind::graph,
                                                           .device = device,
                                                           .readers = access.readers,
                                                           .writers = access.writers,
                                                           .id = allocations().next_id()});
}

std::shared_ptr<GraphMemory> GraphMemory::at(Address address) {
  const auto entry = by_address().find(address);
  require(entry != by_address().end(), "{:#x} did not come from an allocation node", address);
  return entry->second->shared_from_this();
}

GraphMemory::GraphMemory(const CUDA_MEM_ALLOC_NODE_PARAMS& request, const Allocation& allocation)
    : properties_{request.poolProps},
      access_{request.accessDescs, request.accessDescs + request.accessDescCount},
      allocation_{allocation} {
  by_address().emplace(address(), this);
  stream_ordered_memory().emplace(address(), allocation);
}

GraphMemory::~GraphMemory() {
  by_address().erase(address());
  stream_ordered_memory().erase(address());
  forget_notes_on(allocation_);
  allocations().remove(address());
  device_arena().release(address(), allocation_.size);
}

Job GraphMemory::allocate() {
  if (!is_allocated()) {
    GraphMemoryUsage& usage = graph_memory_usage(allocation_.device);
    usage.allocated_bytes += allocation_.size;
    usage.used.set(std::max(usage.used.current, round_up(usage.allocated_bytes, reservation_step)));
    usage.reserved.set(std::max(usage.reserved.current, usage.used.current));
    self_while_allocated_ = shared_from_this();
  }
  ++allocations_made_;
  return {.settle = [self = shared_from_this()] {
    ++self->allocations_run_;
    allocations().insert(self->allocation_);
  }};
}

Job GraphMemory::free() {
  const auto self = shared_from_this();
  if (is_allocated()) graph_memory_usage(allocation_.device).allocated_bytes -= allocation_.size;
  self_while_allocated_.reset();
  return {.settle = [self, made = allocations_made_] {
    if (self->allocations_run_ > made) return;
    remove_in_stream_order(self->allocation_);
    device_arena().discard(self->address(), self->allocation_.size);
  }};
}

CUDA_MEM_ALLOC_NODE_PARAMS GraphMemory::description() const {
  return {properties_, access_.empty() ? nullptr : access_.data(), access_.size(), allocation_.size,
          address()};
}

void GraphMemoryUsage::trim() {
  used.set(round_up(allocated_bytes, reservation_step));
  reserved.set(used.current);
}

GraphMemoryUsage& graph_memory_usage(CUdevice device) {
  return immortal<std::map<CUdevice, GraphMemoryUsage>>()[device_at(device).ordinal];
}

}  // namespace opencudart::cpu
