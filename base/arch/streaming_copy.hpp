// A copy whose stores go past the caches.
#pragma once

#include <cstddef>

namespace opencudart::arch {

// For bytes that this core will not read again. They are visible to others when it returns.
void streaming_copy(std::byte* to, const std::byte* from, size_t count);

}  // namespace opencudart::arch
