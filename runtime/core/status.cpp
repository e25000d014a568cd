#include "runtime/core/status.hpp"

#include "runtime/core/thread_state.hpp"

namespace opencudart::runtime {

void detail::explain(fmt::string_view reason, fmt::format_args arguments) {
  if (std::string* wanted = this_thread().reason) *wanted = fmt::vformat(reason, arguments);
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
