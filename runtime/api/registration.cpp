// The calls with which a program or a plugin announces its device code as it loads, and withdraws it as it
// goes. They only take notes: no driver, no files and no output, so they go round the gate.
#include "driver_layer/loader/relaxed_capture_mode.hpp"
#include "runtime/api/compiler_hooks.hpp"
#include "runtime/api/gate.hpp"
#include "runtime/registry/registry.hpp"
#include "runtime/registry/resolve.hpp"

using namespace opencudart;
using namespace opencudart::runtime;

namespace {

// There is nobody to report to. If memory runs out, what went unrecorded fails when it is used.
template <typename Note>
void take_note(Note note) {
  serve_caller();
  try {
    note();
  } catch (const std::bad_alloc&) {
    set_last_error(cudaErrorMemoryAllocation);
  }
}

template <typename Note>
void take_note(void** handle, Note note) {
  take_note([&] {
    if (handle != nullptr) note(*reinterpret_cast<FatBinary*>(handle));
  });
}

void add_symbol(void** handle, Symbol::Kind kind, const void* host, const char* name) {
  take_note(handle, [&](FatBinary& binary) { registry().add_symbol(binary, kind, host, name); });
}

}  // namespace

void opencudart_serve_private_runtimes(TakeCaller take_caller) { runtime::detail::take_caller = take_caller; }

void** __cudaRegisterFatBinary(void* wrapper) {
  void** handle = nullptr;
  take_note([&] { handle = reinterpret_cast<void**>(&registry().add_binary(wrapper)); });
  return handle;
}

void __cudaRegisterFunction(void** handle, const char* hostFun, char*, const char* deviceName, int, uint3*,
                            uint3*, dim3*, dim3*, int*) {
  add_symbol(handle, Symbol::Kind::kernel, hostFun, deviceName);
}

void __cudaRegisterVar(void** handle, char* hostVar, char*, const char* deviceName, int, size_t, int, int) {
  add_symbol(handle, Symbol::Kind::variable, hostVar, deviceName);
}

void __cudaRegisterManagedVar(void** handle, void** hostPtr, char*, const char* deviceName, int, size_t, int,
                              int) {
  add_symbol(handle, Symbol::Kind::managed_variable, hostPtr, deviceName);
}

void __cudaRegisterFatBinaryEnd(void** handle) {
  take_note(handle, [](FatBinary& binary) { registry().mark_complete(binary); });
  eager_loading_is_due = true;
}

void __cudaUnregisterFatBinary(void** handle) {
  take_note(handle, [](FatBinary& binary) {
    // At exit the driver may have gone first, and then it has freed the libraries itself.
    for (CUlibrary loaded : registry().remove_binary(binary)) {
      const Driver& cu = process().driver.legacy;
      const RelaxedCaptureMode relaxed{cu};
      cu.LibraryUnload(loaded);
    }
  });
}

// Host code calls this before it touches a __managed__ variable, until the answer is true.
char __cudaInitModule(void** handle) {
  const cudaError_t result = enter<Needs::context>(OPENCUDART_CALL(In{handle}), [&](const Driver& cu) {
    return handle != nullptr ? place_managed_variables(cu, *reinterpret_cast<FatBinary*>(handle))
                             : null_argument("handle");
  });
  return static_cast<char>(result == cudaSuccess);
}

// nvcc emits no call to these.
OPENCUDART_UNDECLARED(__cudaRegisterHostVar)
OPENCUDART_UNDECLARED(__cudaRegisterUnifiedTable)
#if CUDART_VERSION >= 13000
OPENCUDART_UNDECLARED(__cudaGetProcAddress)
#endif
