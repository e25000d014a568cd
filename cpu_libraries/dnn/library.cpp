// A cuDNN that lets a framework start. It has versions and handles, and computes nothing.
#include <library_types.h>

#include <cstddef>
#include <cstdio>

#include "cpu_libraries/common/call.hpp"

using namespace opencudart::libraries;

// As much of cuDNN's interface as is needed, since its headers come in a package of their own.
#define STATUSES(X)                              \
  X(SUCCESS, 0)                                  \
  X(NOT_INITIALIZED, 1001)                       \
  X(BAD_PARAM, 2000)                             \
  X(NOT_SUPPORTED, 3000)                         \
  X(INTERNAL_ERROR, 4000)                        \
  X(INTERNAL_ERROR_HOST_ALLOCATION_FAILED, 4003) \
  X(EXECUTION_FAILED, 5000)

#define ENUMERATOR(name, value) CUDNN_STATUS_##name = (value),
enum cudnnStatus_t : int { STATUSES(ENUMERATOR) };

struct cudnnContext {
  CUstream stream = nullptr;
};

const Statuses opencudart::libraries::this_library{CUDNN_STATUS_NOT_SUPPORTED, CUDNN_STATUS_NOT_INITIALIZED,
                                                   CUDNN_STATUS_INTERNAL_ERROR_HOST_ALLOCATION_FAILED,
                                                   CUDNN_STATUS_EXECUTION_FAILED, CUDNN_STATUS_BAD_PARAM};

namespace {

constexpr int major_version = 9;
constexpr int minor_version = 29;

}  // namespace

extern "C" {

size_t cudnnGetVersion() { return major_version * 10000 + minor_version * 100; }

// The newest compute capability that the driver can present, 12.1.
size_t cudnnGetMaxDeviceVersion() { return 1210; }

size_t cudnnGetCudartVersion() {
  int version = 0;
  cuDriverGetVersion(&version);
  return version;
}

cudnnStatus_t cudnnGetProperty(libraryPropertyType type, int* value) {
  return enter([&] {
    switch (type) {
      case MAJOR_VERSION: required(value) = major_version; return;
      case MINOR_VERSION: required(value) = minor_version; return;
      case PATCH_LEVEL: required(value) = 0; return;
    }
    refuse(CUDNN_STATUS_BAD_PARAM, "there is no such property");
  });
}

const char* cudnnGetErrorString(cudnnStatus_t status) {
#define CASE(name, value) \
  case (value): return "CUDNN_STATUS_" #name;
  switch (status) { STATUSES(CASE) }
  return "CUDNN_UNKNOWN_STATUS";
}

// Frameworks add this to their message after a failure, and nearly every failure has the one cause.
void cudnnGetLastErrorString(char* message, size_t max_size) {
  if (message != nullptr)
    std::snprintf(message, max_size, "cuDNN computes nothing on opencudart's CPU driver");
}

cudnnStatus_t cudnnCreate(cudnnContext** handle) {
  return enter([&] {
    cudnnContext*& result = required(handle);
    use_context();
    result = new cudnnContext;
  });
}

cudnnStatus_t cudnnDestroy(cudnnContext* handle) {
  return enter([&] { delete handle; });
}

cudnnStatus_t cudnnSetStream(cudnnContext* handle, CUstream stream) {
  return enter([&] { required(handle).stream = stream; });
}

cudnnStatus_t cudnnGetStream(cudnnContext* handle, CUstream* stream) {
  return enter([&] { required(stream) = required(handle).stream; });
}

// These ask whether cuDNN's several files are of one version. Ours is one file.
cudnnStatus_t cudnnGraphVersionCheck() { return CUDNN_STATUS_SUCCESS; }
cudnnStatus_t cudnnOpsVersionCheck() { return CUDNN_STATUS_SUCCESS; }
cudnnStatus_t cudnnCnnVersionCheck() { return CUDNN_STATUS_SUCCESS; }
cudnnStatus_t cudnnAdvVersionCheck() { return CUDNN_STATUS_SUCCESS; }
cudnnStatus_t cudnnSubquadraticOpsVersionCheck() { return CUDNN_STATUS_SUCCESS; }

}  // extern "C"
