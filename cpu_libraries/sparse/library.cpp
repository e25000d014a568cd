// What libcusparse says of itself, its handles, and the legacy descriptors.
#include "cpu_libraries/sparse/descriptors.hpp"

using namespace opencudart::libraries;
using namespace opencudart::libraries::sparse;

const Statuses opencudart::libraries::this_library{
    CUSPARSE_STATUS_NOT_SUPPORTED, CUSPARSE_STATUS_NOT_INITIALIZED, CUSPARSE_STATUS_ALLOC_FAILED,
    CUSPARSE_STATUS_EXECUTION_FAILED, CUSPARSE_STATUS_INVALID_VALUE};

namespace {

// In the order of libraryPropertyType.
constexpr std::array version{12, 9, 0};

struct StatusText {
  const char* name;
  const char* description;
};

StatusText text_of(cusparseStatus_t status) {
#define STATUS(name, description) \
  case CUSPARSE_STATUS_##name: return {"CUSPARSE_STATUS_" #name, description};
  switch (status) {
    STATUS(SUCCESS, "success")
    STATUS(NOT_INITIALIZED, "initialization error")
    STATUS(ALLOC_FAILED, "out of memory")
    STATUS(INVALID_VALUE, "invalid value")
    STATUS(ARCH_MISMATCH, "architecture mismatch")
    STATUS(MAPPING_ERROR, "texture memory mapping error")
    STATUS(EXECUTION_FAILED, "kernel launch failure")
    STATUS(INTERNAL_ERROR, "internal error")
    STATUS(MATRIX_TYPE_NOT_SUPPORTED, "matrix type not supported")
    STATUS(ZERO_PIVOT, "zero pivot")
    STATUS(NOT_SUPPORTED, "operation not supported")
    STATUS(INSUFFICIENT_RESOURCES, "insufficient resources")
  }
  return {"unrecognized error code", "unrecognized error code"};
}

}  // namespace

extern "C" {

const char* cusparseGetErrorName(cusparseStatus_t status) { return text_of(status).name; }

const char* cusparseGetErrorString(cusparseStatus_t status) { return text_of(status).description; }

cusparseStatus_t cusparseGetProperty(libraryPropertyType type, int* value) {
  return enter([&] { required(value) = version[named(type, PATCH_LEVEL)]; });
}

cusparseStatus_t cusparseGetVersion(cusparseHandle_t, int* number) {
  return enter([&] { required(number) = version[0] * 1000 + version[1] * 100 + version[2]; });
}

cusparseStatus_t cusparseCreate(cusparseHandle_t* handle) {
  return enter([&] {
    cusparseHandle_t& made = required(handle);
    use_context();
    made = new cusparseContext;
  });
}

cusparseStatus_t cusparseDestroy(cusparseHandle_t handle) {
  return enter([&] { delete handle; });
}

cusparseStatus_t cusparseSetStream(cusparseHandle_t handle, cudaStream_t streamId) {
  return enter([&] { required(handle).stream = streamId; });
}

cusparseStatus_t cusparseGetStream(cusparseHandle_t handle, cudaStream_t* streamId) {
  return enter([&] { required(streamId) = required(handle).stream; });
}

cusparseStatus_t cusparseSetPointerMode(cusparseHandle_t handle, cusparsePointerMode_t mode) {
  return enter([&] {
    required(handle).has_scalars_on_device =
        named(mode, CUSPARSE_POINTER_MODE_DEVICE) == CUSPARSE_POINTER_MODE_DEVICE;
  });
}

cusparseStatus_t cusparseGetPointerMode(cusparseHandle_t handle, cusparsePointerMode_t* mode) {
  return enter([&] {
    required(mode) =
        required(handle).has_scalars_on_device ? CUSPARSE_POINTER_MODE_DEVICE : CUSPARSE_POINTER_MODE_HOST;
  });
}

cusparseStatus_t cusparseCreateMatDescr(cusparseMatDescr_t* descrA) {
  return enter([&] { create(descrA, cusparseMatDescr{}); });
}

cusparseStatus_t cusparseDestroyMatDescr(cusparseMatDescr_t descrA) {
  return enter([&] { delete descrA; });
}

#define PROPERTY(Name, Type, member, last)                                       \
  cusparseStatus_t cusparseSetMat##Name(cusparseMatDescr_t descrA, Type value) { \
    return enter([&] { required(descrA).member = named(value, last); });         \
  }                                                                              \
  Type cusparseGetMat##Name(cusparseMatDescr_t descrA) {                         \
    return (descrA == nullptr ? cusparseMatDescr{} : *descrA).member;            \
  }
PROPERTY(Type, cusparseMatrixType_t, kind, CUSPARSE_MATRIX_TYPE_TRIANGULAR)
PROPERTY(FillMode, cusparseFillMode_t, fill, CUSPARSE_FILL_MODE_UPPER)
PROPERTY(DiagType, cusparseDiagType_t, diagonal, CUSPARSE_DIAG_TYPE_UNIT)
PROPERTY(IndexBase, cusparseIndexBase_t, base, CUSPARSE_INDEX_BASE_ONE)

}  // extern "C"
