#include "diagnostics/tools/explain/explain.hpp"

#include <thread>

#include "base/text/error_texts.hpp"
#include "diagnostics/events/driver_queries.hpp"
#include "diagnostics/events/kernel_names.hpp"
#include "diagnostics/events/locks.hpp"
#include "diagnostics/tools/explain/diagnosis.hpp"
#include "diagnostics/tools/explain/launch_history.hpp"
#include "diagnostics/tools/explain/unread_errors.hpp"
#include "diagnostics/tools/leaks.hpp"
#include "driver_layer/loader/relaxed_capture_mode.hpp"

namespace opencudart::diagnostics {
namespace {

// What the driver logs from now on. One that is too old has no log.
class DriverLog {
 public:
  explicit DriverLog(const Api& api) : api_{api} {
    if (const Driver* cu = api.started_driver()) has_start_ = cu->LogsCurrent(&start_, 0) == CUDA_SUCCESS;
  }

  // Each line that says more than the result does, without its bracketed time, thread and severity.
  std::vector<std::string> lines() {
    const Driver* cu = api_.started_driver();
    std::string text(4096, '\0');
    size_t size = text.size() - 1;
    if (cu == nullptr ||
        cu->LogsDumpToMemory(has_start_ ? &start_ : nullptr, text.data(), &size, 0) != CUDA_SUCCESS)
      return {};

    std::vector<std::string> lines;
    for (std::string_view rest = text.c_str(); !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      rest.remove_prefix(std::min(rest.size(), line.size() + 1));
      const size_t opening = line.find("] ");
      const std::string_view message = line.substr(opening != std::string_view::npos ? opening + 2 : 0);
      if (!message.starts_with("Returning ")) lines.push_back(quotable(message));
      // That was only the gate, finding that the thread had no context yet.
      if (line.find("cuCtxGetId") != std::string_view::npos) lines.clear();
    }
    return lines;
  }

 private:
  const Api& api_;
  CUlogIterator start_ = 0;
  bool has_start_ = false;
};

// Code learns what a driver offers by trying, and NVIDIA's libraries try much else that they can do without.
bool is_probe(const Observation& call) {
  if (call.api.last_error_owner() || is_device_fault(call.result)) return false;
  return call.has<FindsDriverFunction>() ||
         (call.library().is_nvidias && !call.launches() && call.result != cudaErrorMemoryAllocation);
}

class Explainer final : public Tool {
 public:
  Explainer(const Reporter& reporter, const Ledger& ledger) : reporter_{reporter}, ledger_{ledger} {}

  void watch(Observation& call, Next& next) override {
    const LaunchHistory::Start start = history_.begin(call);
    DriverLog log{call.api};
    next();
    unread_.note(call);
    if (const Driver* cu = call.api.started_driver(); cu != nullptr && call.succeeded())
      history_.note(*cu, call, start);
    if (call.failed() && !call.reported && !is_probe(call) && is_news(call)) explain(call, log.lines());
  }

  // A program that exits without waiting never hears of a fault. Waiting outright could hang one that leaves
  // a kernel running for ever.
  void before_driver_exits(const Driver& cu) override {
    if (history_.empty() || has_faulted_) return;
    const auto deadline = Clock::now() + std::chrono::seconds{1};
    cudaError_t state = cudaErrorNotReady;
    const RelaxedCaptureMode relaxed{cu};  // Another thread, or a later exit handler, may yet end one.
    while (!is_capturing(cu, CU_STREAM_LEGACY) &&
           (state = Status{cu.StreamQuery(CU_STREAM_LEGACY)}.code()) == cudaErrorNotReady &&
           Clock::now() < deadline) {
      std::this_thread::sleep_for(std::chrono::milliseconds{1});
    }
    if (!is_device_fault(state)) return;
    Report report{Report::Tone::fault,
                  fmt::format("the program is exiting without having seen a device fault, {}: {}",
                              text_of(state).name, text_of(state).description)};
    history_.describe(report);
    reporter_.send(report);
  }

  int finish() override {
    unread_.report_to(reporter_);
    if (repeats_ != 0) {
      reporter_.send({Report::Tone::notice,
                      fmt::format("{} repeated what is explained above", counted(repeats_, "more failure"))});
    }
    return 0;
  }

 private:
  // A failure is explained once for each place. A fault, or a driver that will not start, fails every call,
  // and is explained once in all.
  bool is_news(const Observation& call) {
    const bool is_fault = is_device_fault(call.result);
    const std::pair failure{call.result,
                            is_fault || call.api.started_driver() == nullptr ? Stack{} : call.stack()};
    has_faulted_ = has_faulted_ || is_fault;
    const auto lock = locked(Lock::tools);
    const bool is_first = explained_.insert(failure).second;
    repeats_ += is_first ? 0 : 1;
    return is_first;
  }

  void explain(Observation& call, const std::vector<std::string>& driver_log) {
    const bool is_fault = is_device_fault(call.result);
    const Driver* cu = call.api.started_driver();
    Diagnosis diagnosis;
    // A call that has no context bound was not refused for any limit, and must not be given one here.
    const bool wants_reason =
        (call.reason.empty() && !is_fault) || call.result == cudaErrorNoKernelImageForDevice;
    if (wants_reason && cu != nullptr && current_context(*cu) != nullptr)
      diagnosis = diagnose(*cu, call, ledger_);
    if (!diagnosis.reason.empty()) call.reason = diagnosis.reason;
    if (call.reason.empty() && call.result == cudaErrorCudartUnloading) {
      call.reason =
          "the driver ends before the destructors of statics that are older than the first CUDA call";
    }

    const ErrorText error = call.error_text();
    const std::vector<Frame> frames = call.stack().frames(kernel_name(call));
    Report report{
        Report::Tone::fault,
        fmt::format("{} {} {}: {}, at {}", call.function.title,
                    is_fault ? "met an earlier device fault," : "failed with", error.name,
                    call.reason.empty() || is_fault ? error.description : call.reason, place_of(frames))};
    report.line("{}({})", call.function.exported, call.arguments_text());
    report.stack(frames);
    for (const std::string& line : driver_log) report.line("the driver says: {}", line);
    if (diagnosis.released) add_history(report, *diagnosis.released);
    if (is_fault) history_.describe(report);
    reporter_.send(report);
  }

  const Reporter& reporter_;
  const Ledger& ledger_;
  LaunchHistory history_;
  UnreadErrors unread_;
  std::set<std::pair<cudaError_t, Stack>> explained_;
  std::atomic<size_t> repeats_ = 0;
  std::atomic<bool> has_faulted_ = false;
};

}  // namespace

std::unique_ptr<Tool> make_explainer(const Reporter& reporter, const Ledger& ledger) {
  return std::make_unique<Explainer>(reporter, ledger);
}

}  // namespace opencudart::diagnostics
