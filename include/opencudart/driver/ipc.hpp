// Memory and events shared with another process. A ticket is plain bytes, to be sent by any means.
#pragma once

#include "opencudart/driver/memory.hpp"

namespace opencudart::driver {
namespace detail {

// The driver shares whole allocations, so a ticket also tells which part is meant.
template <typename Allocation>
struct Ticket {
  Allocation allocation;
  std::size_t offset;
  std::size_t bytes;
};

Result<Ticket<CUipcMemHandle>> share(const Memory& memory);
Result<Ticket<CUmemPoolPtrExportData>> share_pooled(const Memory& memory);
Result<Memory> open(const Context& context, const Ticket<CUipcMemHandle>& ticket);
Result<Memory> open(const MemoryPool& pool, const Ticket<CUmemPoolPtrExportData>& ticket);

}  // namespace detail

// For memory allocated in a context. Its owner must keep it until the other process has dropped its slices.
template <typename T>
struct MemoryTicket {
  static Result<MemoryTicket> of(const DeviceSlice<T>& slice) {
    return detail::share(slice).and_then([](const auto& made) { return Result{MemoryTicket{made}}; });
  }

  Result<DeviceSlice<T>> open(const Context& context) const {
    return detail::typed<DeviceSlice<T>>(detail::open(context, contents));
  }

  detail::Ticket<CUipcMemHandle> contents;
};

// Likewise for memory from a shareable pool, which the other process imports first.
template <typename T>
struct PoolTicket {
  static Result<PoolTicket> of(const DeviceSlice<T>& slice) {
    return detail::share_pooled(slice).and_then([](const auto& made) { return Result{PoolTicket{made}}; });
  }

  Result<DeviceSlice<T>> open(const MemoryPool& imported) const {
    return detail::typed<DeviceSlice<T>>(detail::open(imported, contents));
  }

  detail::Ticket<CUmemPoolPtrExportData> contents;
};

// For an event with the flags CU_EVENT_INTERPROCESS and CU_EVENT_DISABLE_TIMING.
struct EventTicket {
  static Result<EventTicket> of(const Event& event);
  Result<Event> open(const Context& context) const;

  CUipcEventHandle contents;
};

}  // namespace opencudart::driver
