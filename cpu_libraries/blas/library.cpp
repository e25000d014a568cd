// What libcublas says of itself.
#include <cublas_v2.h>

#include "cpu_libraries/common/call.hpp"

const opencudart::libraries::Statuses opencudart::libraries::this_library{
    CUBLAS_STATUS_NOT_SUPPORTED, CUBLAS_STATUS_NOT_INITIALIZED, CUBLAS_STATUS_ALLOC_FAILED,
    CUBLAS_STATUS_EXECUTION_FAILED};
