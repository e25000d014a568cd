#include "runtime/core/status.hpp"

#include <new>

#include "runtime/core/thread_state.hpp"

namespace opencudart::runtime {

void detail::explain(fmt::string_view reason, fmt::format_args arguments) {
  std::string* wanted = this_thread().reason;
  if (wanted == nullptr) return;
  try {
    *wanted = fmt::vformat(reason, arguments);
  } catch (const std::bad_alloc&) {
    wanted->clear();  // The refusal keeps its own code.
  }
}

bool is_device_fault(cudaError_t code) {
  switch (code) {
    case cudaErrorAssert:
    case cudaErrorContained:
    case cudaErrorECCUncorrectable:
    case cudaErrorHardwareStackError:
    case cudaErrorIllegalAddress:
    case cudaErrorIllegalInstruction:
    case cudaErrorInvalidAddressSpace:
    case cudaErrorInvalidPc:
    case cudaErrorLaunchFailure:
    case cudaErrorLaunchTimeout:
    case cudaErrorMisalignedAddress:
    case cudaErrorTensorMemoryLeak: return true;
    default: return false;
  }
}

}  // namespace opencudart::runtime
