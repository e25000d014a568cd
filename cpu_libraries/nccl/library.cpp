// What libnccl says of itself.
#include <cstddef>

#include "cpu_libraries/common/call.hpp"

const opencudart::libraries::Statuses opencudart::libraries::this_library{5, 1, 2, 1};
