// What libnvidia-ml says of itself.
#include <nvml.h>

#include "cpu_libraries/common/call.hpp"

const opencudart::libraries::Statuses opencudart::libraries::this_library{
    NVML_ERROR_NOT_SUPPORTED, NVML_ERROR_UNINITIALIZED, NVML_ERROR_MEMORY, NVML_ERROR_UNKNOWN};
