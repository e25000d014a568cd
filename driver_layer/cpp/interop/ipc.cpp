#include "opencudart/driver/ipc.hpp"

#include "driver_layer/cpp/memory/memory.hpp"

namespace opencudart::driver {

using namespace detail;

namespace {

template <typename Allocation>
Ticket<Allocation> ticket_for(const Memory& memory, const Call<Allocation*, CUdeviceptr>& export_allocation) {
  CUdeviceptr start = 0;
  CU(MemGetAddressRange)(&start, nullptr, memory.raw());
  return {output(export_allocation, start), memory.raw() - start, memory.size_bytes()};
}

// A ticket has been through the caller's channel, so its range is not taken on trust.
template <typename Allocation>
Memory part_named(const Ticket<Allocation>& ticket, Hold opened) {
  const CUdeviceptr start = opened->raw;
  std::size_t bytes = 0;
  CU(MemGetAddressRange)(nullptr, &bytes, start);
  require(lies_within(ticket.offset, ticket.bytes, bytes), "the ticket's ", ticket.bytes, " bytes at ",
          ticket.offset, " do not lie within ", bytes);
  return {std::move(opened), start + ticket.offset, ticket.bytes};
}

}  // namespace

Result<Ticket<CUipcMemHandle>> detail::share(const Memory& memory) {
  return inside(memory, [&](const Resource&) { return ticket_for(memory, CU(IpcGetMemHandle)); });
}

Result<Ticket<CUmemPoolPtrExportData>> detail::share_pooled(const Memory& memory) {
  return inside(memory, [&](const Resource&) { return ticket_for(memory, CU(MemPoolExportPointer)); });
}

Result<Memory> detail::open(const Context& context, const Ticket<CUipcMemHandle>& ticket) {
  return inside(context, [&](const Resource&) {
    const CUdeviceptr start =
        output(CU(IpcOpenMemHandle), ticket.allocation, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
    return part_named(ticket, own(context, Kind::ipc_memory, start));
  });
}

Result<Memory> detail::open(const MemoryPool& pool, const Ticket<CUmemPoolPtrExportData>& ticket) {
  return inside(pool, [&](const Resource&) {
    CUmemPoolPtrExportData allocation = ticket.allocation;
    const CUdeviceptr start = output(CU(MemPoolImportPointer), pool.raw(), &allocation);
    return part_named(ticket, own(pool, Kind::device_memory, start));
  });
}

Result<EventTicket> EventTicket::of(const Event& event) {
  return inside(event,
                [&](const Resource&) { return EventTicket{output(CU(IpcGetEventHandle), event.raw())}; });
}

Result<Event> EventTicket::open(const Context& context) const {
  return inside(context, [&](const Resource&) {
    return Event{own(context, Kind::event, output(CU(IpcOpenEventHandle), contents))};
  });
}

}  // namespace opencudart::driver
