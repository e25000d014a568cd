// What libcusolver says of itself.
#include <cusolverDn.h>

#include "cpu_libraries/common/call.hpp"

const opencudart::libraries::Statuses opencudart::libraries::this_library{
    CUSOLVER_STATUS_NOT_SUPPORTED, CUSOLVER_STATUS_NOT_INITIALIZED, CUSOLVER_STATUS_ALLOC_FAILED,
    CUSOLVER_STATUS_EXECUTION_FAILED};
