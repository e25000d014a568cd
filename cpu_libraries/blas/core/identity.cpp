#include "cpu_libraries/blas/core/identity.hpp"

#include "cpu_libraries/common/call.hpp"

const opencudart::libraries::Statuses opencudart::libraries::this_library{
    CUBLAS_STATUS_NOT_SUPPORTED, CUBLAS_STATUS_NOT_INITIALIZED, CUBLAS_STATUS_ALLOC_FAILED,
    CUBLAS_STATUS_EXECUTION_FAILED, CUBLAS_STATUS_INVALID_VALUE};

namespace opencudart::libraries::blas {
namespace {

struct Description {
  cublasStatus_t status;
  const char* name;
  const char* text;
};

#define STATUS(name, text) \
  Description { CUBLAS_STATUS_##name, "CUBLAS_STATUS_" #name, text }
constexpr Description descriptions[] = {
    STATUS(SUCCESS, "success"),
    STATUS(NOT_INITIALIZED, "the library was not initialized"),
    STATUS(ALLOC_FAILED, "the resource allocation failed"),
    STATUS(INVALID_VALUE, "an unsupported value or parameter was passed to the function"),
    STATUS(ARCH_MISMATCH, "the function requires an architectural feature absent from the device"),
    STATUS(MAPPING_ERROR, "an access to GPU memory space failed"),
    STATUS(EXECUTION_FAILED, "the function failed to launch on the GPU"),
    STATUS(INTERNAL_ERROR, "an internal operation failed"),
    STATUS(NOT_SUPPORTED, "the requested functionality is not supported"),
    STATUS(LICENSE_ERROR, "the license check failed"),
};

Description describe(cublasStatus_t status) {
  for (const Description& description : descriptions) {
    if (description.status == status) return description;
  }
  return {status, "unrecognized status", "unrecognized status"};
}

}  // namespace

// Those that came with CUDA 12.9 and 13.0.
int version() { return opencudart_cuda_major == 12 ? 120901 : 130100; }
int cudart_version() { return opencudart_cuda_major == 12 ? 12090 : 13000; }

void get_property(libraryPropertyType type, int* value) {
  const int parts[] = {version() / 10000, version() / 100 % 100, version() % 100};
  require(value != nullptr, CUBLAS_STATUS_INVALID_VALUE, "value is null");
  require(static_cast<unsigned>(type) <= PATCH_LEVEL, CUBLAS_STATUS_INVALID_VALUE,
          "there is no such property");
  *value = parts[type];
}

const char* status_name(cublasStatus_t status) { return describe(status).name; }
const char* status_string(cublasStatus_t status) { return describe(status).text; }

}  // namespace opencudart::libraries::blas
