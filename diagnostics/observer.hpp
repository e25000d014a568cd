// Where an API hands its calls to the diagnostics.
#pragma once

#include <optional>

#include "diagnostics/events/tool.hpp"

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

// The same, for an API in another library than the interposer. If that is in the process, its tools see the
// call, so that there is one account of all that the program does.
[[gnu::cold]] std::optional<cudaError_t> observe_for_process(const Call& call, Continuation proceed);

// Whether the settings ask for any diagnostic.
bool has_tools();

void annotate(const Annotation& note);

struct LimitedMemory {
  size_t limit;
  size_t in_use;
};

// Nothing unless there is a memory limit.
std::optional<LimitedMemory> limited_memory_of(int device);

}  // namespace opencudart::diagnostics

// The interposer's `observe`. A program may have been relinked against another opencudart than the one that
// runs it, so the number changes whenever Call, an effect, Api or Continuation does.
extern "C" [[gnu::weak, gnu::visibility("default")]] void opencudart_observe_1(
    const opencudart::diagnostics::Call& call, opencudart::diagnostics::Continuation proceed,
    std::optional<cudaError_t>& result);
