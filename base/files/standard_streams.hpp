// Tells stdout and stderr from the files that a program opens after those have been closed, which get the
// same descriptors.
#pragma once

namespace opencudart {

// For descriptor 1 or 2. Safe in a signal handler.
bool is_standard_stream(int descriptor);

}  // namespace opencudart
