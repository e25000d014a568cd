// Preloading binds two kinds of library wrongly. One that keeps CUDA's functions in variables of the same
// names gets our functions in place of its variables. One that is opened with RTLD_DEEPBIND goes past the
// interposer, to the driver and to libc's dlsym. So does a call of a function that is newer than the
// interposer.
#pragma once

#include "base/binaries/loaded_objects.hpp"

namespace opencudart::takeover {

// Mends these in the file's table of addresses, before its code runs.
void rebind(const MappedObject& library);

}  // namespace opencudart::takeover
