// What libcudnn says of itself.
#include <cstddef>

#include "cpu_libraries/common/call.hpp"

const opencudart::libraries::Statuses opencudart::libraries::this_library{3000, 1001, 4002, 5000};
