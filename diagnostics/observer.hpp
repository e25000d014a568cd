// Where an API hands its calls to the diagnostics.
#pragma once

#include <optional>

#include "diagnostics/events/description.hpp"

namespace opencudart::diagnostics {

// The rest of a call, for the observer to run. It writes the reason for a failure, if it knows one.
class Continuation {
 public:
  template <typename Rest>
  explicit Continuation(const Rest* rest)
      : rest_{rest},
        run_{[](const void* it, std::string& reason) { return (*static_cast<const Rest*>(it))(reason); }} {}

  cudaError_t operator()(std::string& reason) const { return run_(rest_, reason); }

 private:
  const void* rest_;
  cudaError_t (*run_)(const void*, std::string&);
};

// Makes the call under the diagnostics that the settings ask for. If they ask for none, it makes no call and
// returns nothing.
[[gnu::cold]] std::optional<cudaError_t> observe(const Call& call, Continuation proceed);

}  // namespace opencudart::diagnostics
