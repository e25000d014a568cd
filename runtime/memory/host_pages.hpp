// Host memory that the runtime maps for itself, and moves bytes through.
#pragma once

#include <cstddef>

namespace opencudart::runtime {

// Untouched pages, huge where the system has them, since the driver pins those much faster. Null on failure.
std::byte* map_pages(size_t bytes);
void unmap_pages(void* pages, size_t bytes);

bool fits_in_free_memory(size_t bytes);

}  // namespace opencudart::runtime
