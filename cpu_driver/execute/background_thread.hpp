// The threads that the driver starts for itself.
#pragma once

#include <functional>

namespace opencudart::cpu {

// Runs `body` on a detached thread that takes none of the program's signals. False if none can be started.
[[nodiscard]] bool start_background_thread(const char* name, std::function<void()> body);

}  // namespace opencudart::cpu
