#include "runtime/diagnostics/tools/blame.hpp"

#include "runtime/core/captures_undisturbed.hpp"
#include "runtime/core/error_texts.hpp"
#include "runtime/diagnostics/work.hpp"

namespace opencudart::runtime {
namespace {

// The fault that waiting for the stream brings out, if any.
std::optional<cudaError_t> fault_in(const Driver& cu, CUstream stream) {
  if (is_capturing(cu, stream)) return std::nullopt;
  const CapturesUndisturbed undisturbed{cu};
  const cudaError_t code = Status{cu.StreamSynchronize(stream)}.code();
  return is_device_fault(code) ? std::optional{code} : std::nullopt;
}

// The launch's own result is left as it is: the program meets the fault in its next call, as it might have
// anyway.
class Blame final : public Tool {
 public:
  explicit Blame(const Reporter& reporter) : reporter_{reporter} {}

  void watch(Observation& seen, Onward& onward) override {
    const Driver* cu = seen.function.launches() ? driver_in_context() : nullptr;
    const bool waits = cu != nullptr && runs_work(*cu, seen.stream());
    // Libraries with a runtime of their own launch unseen, and their faults are not this kernel's.
    const auto earlier = waits ? fault_in(*cu, seen.stream()) : std::nullopt;
    onward();

    if (const auto fault =
            waits && !earlier && seen.succeeded() ? fault_in(*cu, seen.stream()) : std::nullopt) {
      const Work work = Work::of(*cu, seen);
      tell(seen, *fault, fmt::format("{} faulted", work.title()), "launched at");
    } else if (earlier || (seen.failed() && !seen.reported && is_device_fault(seen.result))) {
      tell(seen, earlier.value_or(seen.result), "work that this runtime did not launch faulted", "before");
    }
  }

 private:
  // Only the first: every later call meets the same fault.
  void tell(const Observation& seen, cudaError_t fault, const std::string& what, const char* relation) {
    if (has_told_.exchange(true)) return;
    const std::vector<Frame> frames = seen.stack().frames(kernel_name(seen));
    Report report{Report::Tone::fault,
                  fmt::format("{} with {}: {}, {} {}", what, text_of(fault).name, text_of(fault).description,
                              relation, frames.front().place)};
    report.stack(frames);
    reporter_.send(report);
  }

  const Reporter& reporter_;
  std::atomic<bool> has_told_ = false;
};

}  // namespace

std::unique_ptr<Tool> make_blame(const Reporter& reporter) { return std::make_unique<Blame>(reporter); }

}  // namespace opencudart::runtime
