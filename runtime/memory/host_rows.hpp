// Moves rows of the program's memory into and out of a packed buffer of ours.
#pragma once

#include <cstddef>

namespace opencudart::runtime {

struct HostRows {
  std::byte* first;
  size_t pitch;
  size_t width;
  size_t count;
};

enum class Direction { pack, unpack };

enum class CopyMethod {
  cached,
  streamed,  // Past the caches.
  guarded,   // By the kernel, which reports a bad page where the processor would raise a signal.
};

// Whether a bad page would run a handler of the program's. That must happen on the thread that asked for the
// copy, and with no worker still running, since a handler may never return.
bool program_handles_faults();

// False if a guarded copy met a bad page, or the system does not allow one.
[[nodiscard]] bool copy_host_rows(const HostRows& rows, std::byte* packed, Direction direction,
                                  CopyMethod method);

}  // namespace opencudart::runtime
