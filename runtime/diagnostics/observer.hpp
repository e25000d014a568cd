// The gate's hook for diagnostics.
#pragma once

#include <optional>

#include "runtime/diagnostics/call.hpp"

namespace opencudart::runtime {

// The rest of a call, for the observer to run.
class Continuation {
 public:
  template <typename Rest>
  explicit Continuation(Rest* rest)
      : rest_{rest}, run_{[](void* it) { return (*static_cast<Rest*>(it))(); }} {}

  cudaError_t operator()() const { return run_(rest_); }

 private:
  void* rest_;
  cudaError_t (*run_)(void*);
};

// Makes the call under the diagnostics that the settings ask for. If they ask for none, it makes no call and
// returns nothing.
[[gnu::cold]] std::optional<cudaError_t> observe(const Call& call, Continuation proceed);

}  // namespace opencudart::runtime
