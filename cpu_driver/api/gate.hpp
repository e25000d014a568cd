// The gate that every entry point passes: the driver's phase, the state lock, and the exception barrier.
#pragma once

#include <cuda.h>

#include <type_traits>

#include "cpu_driver/core/refusal.hpp"

namespace opencudart::cpu {

// The release whose Driver API this is, even when built against a later one's headers.
inline constexpr int driver_version = 13000;

enum class Needs {
  nothing,                  // Works before cuInit and in a forked child. The lock is not taken.
  a_process,                // Works before cuInit.
  driver_even_in_callback,  // Works inside a host function too.
  driver,
};

// A borrowed callable, so that the gate is compiled once.
struct Body {
  CUresult (*call)(const void* closure);
  const void* closure;
};

CUresult pass_gate(Needs needs, const char* function, Body body) noexcept;

// Runs an entry point's body, which returns nothing or a result. An error of its own, it refuses.
template <Needs needs = Needs::driver, typename Closure>
CUresult enter(const Closure& body, const char* function = __builtin_FUNCTION()) {
  const auto call = [](const void* erased) {
    const Closure& closure = *static_cast<const Closure*>(erased);
    if constexpr (std::is_void_v<decltype(closure())>) {
      closure();
      return CUDA_SUCCESS;
    } else {
      return closure();
    }
  };
  return pass_gate(needs, function, {call, &body});
}

}  // namespace opencudart::cpu
