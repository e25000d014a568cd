// Hands a call to the diagnostics, with what they need to know of the runtime.
#pragma once

#include "diagnostics/observer.hpp"

namespace opencudart::runtime {

// The rest of an entry point.
struct CallBody {
  const void* closure;
  cudaError_t (*run)(const void* closure);

  cudaError_t operator()() const { return run(closure); }
};

// Runs the body under the diagnostics that the settings ask for. If they ask for none, it does not run it.
std::optional<cudaError_t> observe(diagnostics::Call call, const void* caller, CallBody body);

}  // namespace opencudart::runtime
