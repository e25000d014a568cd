// What libcurand says of itself.
#include <curand.h>

#include "cpu_libraries/common/call.hpp"

const opencudart::libraries::Statuses opencudart::libraries::this_library{
    CURAND_STATUS_TYPE_ERROR, CURAND_STATUS_INITIALIZATION_FAILED, CURAND_STATUS_ALLOCATION_FAILED,
    CURAND_STATUS_LAUNCH_FAILURE};
