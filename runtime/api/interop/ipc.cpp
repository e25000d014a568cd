// Sharing memory and events with other processes.
#include "runtime/api/gate.hpp"
#include "runtime/memory/allocations.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

cudaError_t cudaIpcGetEventHandle(cudaIpcEventHandle_t* handle, cudaEvent_t event) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{handle}, event), [&](const Driver& cu) -> Status {
    if (handle == nullptr) return null_argument("handle");
    return cu.IpcGetEventHandle(as_driver(handle), event);
  });
}

cudaError_t cudaIpcOpenEventHandle(cudaEvent_t* event, cudaIpcEventHandle_t handle) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{event}, handle, Acquires{Resource::event, event}, FailsWith{cudaErrorInvalidValue}),
      [&](const Driver& cu) { return cu.IpcOpenEventHandle(event, as_driver(handle)); });
}

cudaError_t cudaIpcGetMemHandle(cudaIpcMemHandle_t* handle, void* devPtr) {
  return enter<Needs::context>(OPENCUDART_CALL(Out{handle}, devPtr), [&](const Driver& cu) -> Status {
    if (handle == nullptr) return null_argument("handle");
    note_shared(devPtr);
    return cu.IpcGetMemHandle(as_driver(handle), as_driver(devPtr));
  });
}

cudaError_t cudaIpcOpenMemHandle(void** devPtr, cudaIpcMemHandle_t handle, unsigned flags) {
  return enter<Needs::context>(
      OPENCUDART_CALL(Out{devPtr}, handle, Flags{flags, ipc_flags},
                      Acquires{Resource::imported_memory, devPtr}),
      [&](const Driver& cu) { return cu.IpcOpenMemHandle(as_driver(devPtr), as_driver(handle), flags); });
}

cudaError_t cudaIpcCloseMemHandle(void* devPtr) {
  return enter<Needs::context>(OPENCUDART_CALL(devPtr, Releases{Resource::imported_memory, devPtr}),
                               [&](const Driver& cu) { return cu.IpcCloseMemHandle(as_driver(devPtr)); });
}
