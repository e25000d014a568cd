#include "diagnostics/tools/explain/unread_errors.hpp"

#include "base/text/error_texts.hpp"
#include "diagnostics/events/kernel_names.hpp"
#include "diagnostics/events/locks.hpp"

namespace opencudart::diagnostics {

namespace {

// No state of the machine explains these.
bool is_mistake(cudaError_t code) {
  switch (code) {
    case cudaErrorInvalidValue:
    case cudaErrorInvalidConfiguration:
    case cudaErrorInvalidPitchValue:
    case cudaErrorInvalidSymbol:
    case cudaErrorInvalidDevicePointer:
    case cudaErrorInvalidMemcpyDirection:
    case cudaErrorInvalidResourceHandle:
    case cudaErrorLaunchOutOfResources:
    case cudaErrorCooperativeLaunchTooLarge: return true;
    default: return false;
  }
}

}  // namespace

void UnreadErrors::note(const Observation& call) {
  const std::optional<uint64_t> owner = call.api.last_error_owner();
  if (!owner) return;
  const std::pair thread{call.thread, *owner};
  if (call.has<ReadsLastError>() && !call.succeeded()) {
    const auto lock = locked(Lock::tools);
    last_of_thread_.erase(thread);
  }
  if (!call.failed() || call.result == cudaErrorCudartUnloading) return;

  const auto* launch = call.effect<LaunchesKernel>();
  const Error error{{call.function, call.stack()},
                    call.result,
                    kernel_name(call),
                    call.launches(),
                    launch != nullptr && launch->by_chevrons,
                    findings::is_checking() ? call.reason : ""};
  const auto lock = locked(Lock::tools);
  const auto last = last_of_thread_.find(thread);
  if (last == last_of_thread_.end()) {
    if (last_of_thread_.size() < most_kept) last_of_thread_.emplace(thread, error);
    return;
  }
  // Reading the same error later is as good, and the first call to meet it is the one to name.
  if (last->second.code == error.code) return;
  if ((last->second.is_of_launch || findings::is_checking()) && overwritten_.size() < most_kept)
    overwritten_.push_back(last->second);
  last->second = error;
}

void UnreadErrors::report_to(const Reporter& reporter, bool only_mistakes) const {
  auto lock = locked(Lock::tools);
  std::vector<Error> errors = overwritten_;
  for (const auto& [thread, error] : last_of_thread_) errors.push_back(error);
  lock.unlock();

  for (const Error& error : errors) {
    if (only_mistakes && (is_device_fault(error.code) || (!error.is_of_chevrons && !is_mistake(error.code))))
      continue;
    const Function& function = error.site.function;
    const std::vector<Frame> frames = error.site.stack.frames(error.kernel);
    Report report{Report::Tone::fault,
                  fmt::format("{} from {} at {} was never read with cudaGetLastError",
                              text_of(error.code).name, function.title, place_of(frames))};
    report.line("{}", error.is_of_chevrons
                          ? "a launch reports in no other way"
                          : "unless the program checked the call's result, it went unnoticed");
    if (!error.reason.empty()) report.line("{}", error.reason);
    report.kind = findings::Kind::api;
    report.places = {
        findings::place_in(frames.front().function, frames.front().folder + frames.front().place)};
    reporter.send(report);
  }
}

}  // namespace opencudart::diagnostics
