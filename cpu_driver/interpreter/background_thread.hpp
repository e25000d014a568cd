// The threads that the driver starts for itself.
#pragma once

#include <chrono>
#include <functional>

namespace opencudart::cpu {

// A background thread ends once it has had no work for this long. A process lasts as long as any of its
// threads, so one that waited for ever would outlive a program whose main calls pthread_exit.
inline constexpr std::chrono::milliseconds longest_idle_time{100};

// Runs `body` on a detached thread that takes none of the program's signals. False if none can be started.
[[nodiscard]] bool start_background_thread(const char* name, std::function<void()> body);

[[nodiscard]] bool is_background_thread();

// For a thread of the program that is ending, and may be its last. Starts a thread that takes the same
// signals, for as long as background threads run and `is_needed` holds. Otherwise a kernel that never ends
// would leave a process that only SIGKILL can stop.
void keep_taking_signals(bool (*is_needed)());

}  // namespace opencudart::cpu
