// Under --cpu, a program gets our driver and our libraries, however it asks for NVIDIA's.
//
// Ours come first in LD_LIBRARY_PATH. That is passed over by a full path, and by a file's DT_RPATH.
#pragma once

#include "base/binaries/loaded_objects.hpp"

namespace opencudart::takeover {

// What to open in place of NVIDIA's driver or library at `path`: just that, if we have none like it. The text
// lasts.
const char* library_to_open(const char* path);

// For one that has NVIDIA's name. If we have its like, none of its functions will be called. Throws
// std::runtime_error.
void replace_library(const MappedObject& library);

bool is_replaced(const MappedObject& library);

}  // namespace opencudart::takeover
