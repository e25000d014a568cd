// What libcublas says of itself.
#include <atomic>

#include "cpu_libraries/blas/core/identity.hpp"
#include "cpu_libraries/common/call.hpp"

namespace opencudart::libraries::blas {
namespace {

// It is kept and never called. `opencudart run --explain` gives the reason for each refusal.
constinit std::atomic<cublasLogCallback> log_callback = nullptr;

}  // namespace

extern "C" {

cublasStatus_t cublasGetVersion_v2(cublasHandle_t /*handle*/, int* value) {
  return enter([&] {
    require(value != nullptr, CUBLAS_STATUS_INVALID_VALUE, "version is null");
    *value = version();
  });
}

cublasStatus_t cublasGetProperty(libraryPropertyType type, int* value) {
  return enter([&] { get_property(type, value); });
}

size_t cublasGetCudartVersion() { return cudart_version(); }
const char* cublasGetStatusName(cublasStatus_t status) { return status_name(status); }
const char* cublasGetStatusString(cublasStatus_t status) { return status_string(status); }

cublasStatus_t cublasLoggerConfigure(int /*logIsOn*/, int /*logToStdOut*/, int /*logToStdErr*/,
                                     const char* /*logFileName*/) {
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetLoggerCallback(cublasLogCallback callback) {
  log_callback = callback;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetLoggerCallback(cublasLogCallback* callback) {
  return enter([&] {
    require(callback != nullptr, CUBLAS_STATUS_INVALID_VALUE, "userCallback is null");
    *callback = log_callback;
  });
}

}  // extern "C"

}  // namespace opencudart::libraries::blas
