// What libcufft says of itself.
#include <cufft.h>

#include "cpu_libraries/common/call.hpp"

const opencudart::libraries::Statuses opencudart::libraries::this_library{
    CUFFT_NOT_SUPPORTED, CUFFT_SETUP_FAILED, CUFFT_ALLOC_FAILED, CUFFT_EXEC_FAILED};
