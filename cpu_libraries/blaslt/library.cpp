// What libcublasLt says of itself, and its handles.
#include <atomic>

#include "cpu_libraries/blas/core/identity.hpp"
#include "cpu_libraries/blaslt/descriptors.hpp"

struct cublasLtContext {};

namespace opencudart::libraries::blas {
namespace {

// It is only kept: with one algorithm there is no search to remember.
constinit std::atomic<size_t> cache_capacity = 8192;

}  // namespace

extern "C" {

cublasStatus_t cublasLtCreate(cublasLtHandle_t* lightHandle) {
  return enter([&] {
    require(lightHandle != nullptr, CUBLAS_STATUS_INVALID_VALUE, "the handle's pointer is null");
    use_context();
    *lightHandle = new cublasLtContext;
  });
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t lightHandle) {
  return enter([&] {
    require_handle(lightHandle);
    delete lightHandle;
  });
}

size_t cublasLtGetVersion() { return version(); }
size_t cublasLtGetCudartVersion() { return cudart_version(); }
const char* cublasLtGetStatusName(cublasStatus_t status) { return status_name(status); }
const char* cublasLtGetStatusString(cublasStatus_t status) { return status_string(status); }

cublasStatus_t cublasLtGetProperty(libraryPropertyType type, int* value) {
  return enter([&] { get_property(type, value); });
}

cublasStatus_t cublasLtHeuristicsCacheGetCapacity(size_t* capacity) {
  return enter([&] {
    require(capacity != nullptr, CUBLAS_STATUS_INVALID_VALUE, "capacity is null");
    *capacity = cache_capacity;
  });
}

cublasStatus_t cublasLtHeuristicsCacheSetCapacity(size_t capacity) {
  cache_capacity = capacity;
  return CUBLAS_STATUS_SUCCESS;
}

}  // extern "C"

}  // namespace opencudart::libraries::blas
