#include "runtime/diagnostics/observer.hpp"

#include <cerrno>
#include <exception>
#include <utility>

#include "runtime/core/thread_state.hpp"
#include "runtime/diagnostics/trace.hpp"

namespace opencudart::runtime {
namespace {

// Diagnostics must not change what a program sees: if one fails, the call goes on without it.
template <typename Step>
void discreetly(Step step) {
  const int program_errno = errno;
  try {
    step();
  } catch (const std::exception&) {
    return;
  }
  errno = program_errno;
}

// Collects the reason of a refusal made in its lifetime. Calls nest when a callback makes one.
class ReasonCollector {
 public:
  explicit ReasonCollector(std::string& reason) : outer_{std::exchange(this_thread().reason, &reason)} {}
  ReasonCollector(const ReasonCollector&) = delete;
  ReasonCollector& operator=(const ReasonCollector&) = delete;
  ~ReasonCollector() { this_thread().reason = outer_; }

 private:
  std::string* outer_;
};

}  // namespace

std::optional<cudaError_t> observe(const Call& call, Continuation proceed) {
  Trace* trace = nullptr;
  discreetly([&] { trace = Trace::if_wanted(); });
  if (trace == nullptr) return std::nullopt;

  Outcome outcome{.twin = this_thread().twin};
  const ReasonCollector collector{outcome.reason};
  const auto start = std::chrono::steady_clock::now();
  outcome.result = proceed();
  outcome.duration = std::chrono::steady_clock::now() - start;
  discreetly([&] { trace->write(call, outcome); });
  return outcome.result;
}

}  // namespace opencudart::runtime
