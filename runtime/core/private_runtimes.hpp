// Files that each had NVIDIA's runtime inside share ours once they are taken over. What a runtime keeps for a
// thread must still be each file's own, or an error that one left unread would fail another's check. The
// current context is the driver's, and was shared before.
#pragma once

#include <atomic>

#include "base/files/preload.hpp"

namespace opencudart::runtime {

namespace detail {
inline constinit std::atomic<TakeCaller> take_caller = nullptr;  // Null until a file is taken over.
void switch_to_caller() noexcept;
}  // namespace detail

// Gives the thread the state of the file that is calling. Every entry point does this first, and only once.
inline void serve_caller() {
  if (detail::take_caller.load(std::memory_order_relaxed) != nullptr) [[unlikely]]
    detail::switch_to_caller();
}

}  // namespace opencudart::runtime
