// Each thread's last error.
#pragma once

#include <atomic>
#include <utility>

#include "driver_layer/loader/status.hpp"
#include "runtime/core/thread_state.hpp"

namespace opencudart::runtime {

namespace detail {
// How many threads have one. Mostly none has, and asking then needs no look at thread-local storage. A thread
// always sees its own count, so no ordering is needed.
inline constinit std::atomic<long> unread_errors = 0;
}  // namespace detail

[[gnu::cold, gnu::noinline]] inline cudaError_t set_last_error(cudaError_t error) {
  if (std::exchange(this_thread().caller.last_error, error) == cudaSuccess) ++detail::unread_errors;
  return error;
}

inline cudaError_t peek_last_error() {
  if (detail::unread_errors.load(std::memory_order_relaxed) == 0) [[likely]]
    return cudaSuccess;
  return this_thread().caller.last_error;
}

inline cudaError_t take_last_error() {
  if (peek_last_error() == cudaSuccess) [[likely]]
    return cudaSuccess;
  --detail::unread_errors;
  return std::exchange(this_thread().caller.last_error, cudaSuccess);
}

}  // namespace opencudart::runtime
