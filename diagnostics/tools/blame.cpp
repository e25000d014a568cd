#include "diagnostics/tools/blame.hpp"

#include "base/text/error_texts.hpp"
#include "diagnostics/events/driver_queries.hpp"
#include "diagnostics/events/kernel_names.hpp"
#include "diagnostics/events/work.hpp"
#include "driver_layer/loader/relaxed_capture_mode.hpp"

namespace opencudart::diagnostics {
namespace {

// The fault that waiting for the stream brings out, if any.
std::optional<cudaError_t> fault_in(const Driver& cu, CUstream stream) {
  if (is_capturing(cu, stream)) return std::nullopt;
  const RelaxedCaptureMode relaxed{cu};
  const cudaError_t code = Status{cu.StreamSynchronize(stream)}.code();
  return is_device_fault(code) ? std::optional{code} : std::nullopt;
}

// The launch's own result is left as it is: the program meets the fault in its next call, as it might have
// anyway.
class Blame final : public Tool {
 public:
  explicit Blame(const Reporter& reporter) : reporter_{reporter} {}

  void watch(Observation& call, Next& next) override {
    const Driver* cu = call.launches() ? call.api.bind_context() : nullptr;
    const bool waits = cu != nullptr && runs_work(*cu, call.stream());
    // Libraries with a runtime of their own launch unseen, and their faults are not this kernel's.
    const auto earlier = waits ? fault_in(*cu, call.stream()) : std::nullopt;
    next();

    if (const auto fault =
            waits && !earlier && call.succeeded() ? fault_in(*cu, call.stream()) : std::nullopt) {
      const Work work = Work::of(*cu, call);
      tell(call, *fault, fmt::format("{} faulted", work.title()), "launched at");
    } else if (earlier || (call.failed() && !call.reported && is_device_fault(call.result))) {
      tell(call, earlier.value_or(call.result), "work that this runtime did not launch faulted", "before");
    }
  }

 private:
  // Only the first: every later call meets the same fault.
  void tell(const Observation& call, cudaError_t fault, const std::string& what, const char* relation) {
    if (has_told_.exchange(true)) return;
    const std::vector<Frame> frames = call.stack().frames(kernel_name(call));
    Report report{Report::Tone::fault,
                  fmt::format("{} with {}: {}, {} {}", what, call.api.text_of(fault).name,
                              call.api.text_of(fault).description, relation, place_of(frames))};
    report.stack(frames);
    reporter_.send(report);
  }

  const Reporter& reporter_;
  std::atomic<bool> has_told_ = false;
};

}  // namespace

std::unique_ptr<Tool> make_blame(const Reporter& reporter) { return std::make_unique<Blame>(reporter); }

}  // namespace opencudart::diagnostics
