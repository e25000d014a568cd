// The manual's calls for sharing memory and events between processes.

#include <cstring>

#include "cpu_driver/api/gate.hpp"
#include "cpu_driver/memory/interprocess.hpp"
#include "cpu_driver/memory/pool.hpp"
#include "cpu_driver/streams/event.hpp"

using namespace opencudart::cpu;

namespace {

template <typename To, typename From>
To with_bytes_of(const From& from) {
  static_assert(std::max(sizeof(To), sizeof(From)) == CU_IPC_HANDLE_SIZE);
  To to{};
  std::memcpy(&to, &from, std::min(sizeof to, sizeof from));
  return to;
}

}  // namespace

CUresult cuIpcGetMemHandle(CUipcMemHandle* handle, CUdeviceptr address) {
  return enter([&] {
    current_context();
    CUipcMemHandle& result = required(handle);
    const Allocation allocation = memory_at(address);
    require(allocation.kind == MemoryKind::device, "{} memory cannot be exported", name_of(allocation.kind));
    result = with_bytes_of<CUipcMemHandle>(export_memory(allocation));
  });
}

CUresult cuIpcOpenMemHandle(CUdeviceptr* address, CUipcMemHandle handle, unsigned flags) {
  return enter([&] {
    const ContextPtr context = current_context();
    CUdeviceptr& result = required(address);
    require_flags(flags, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
    result = import_memory(with_bytes_of<MemoryTicket>(handle), context->device, context.get());
  });
}

CUresult cuIpcCloseMemHandle(CUdeviceptr address) {
  return enter([&] {
    current_context();
    close_imported_memory(memory_starting_at(address));
  });
}

CUresult cuIpcGetEventHandle(CUipcEventHandle* result, CUevent handle) {
  return enter([&] {
    require(result != nullptr && handle != nullptr, "an argument is null");
    const EventPtr event = lookup<Event>(handle);
    require_usable(*event->context);
    require((event->flags & CU_EVENT_INTERPROCESS) != 0, CUDA_ERROR_INVALID_HANDLE,
            "the event was not created for other processes");
    if (!event->shared) {
      event->shared = std::make_shared<SharedEvent>();
      if (event->point != nullptr) event->mark(event->point);
    }
    *result = with_bytes_of<CUipcEventHandle>(event->shared->name());
  });
}

CUresult cuIpcOpenEventHandle(CUevent* handle, CUipcEventHandle exported) {
  return enter([&] {
    const auto event = std::make_shared<Event>();
    event->context = current_context();
    event->flags = CU_EVENT_INTERPROCESS | CU_EVENT_DISABLE_TIMING;
    CUevent& result = required(handle);
    event->shared = std::make_shared<SharedEvent>(with_bytes_of<SharedFile::Name>(exported));
    result = publish(event);
  });
}
