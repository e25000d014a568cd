#include "diagnostics/tools/explain/unread_errors.hpp"

#include "base/text/error_texts.hpp"
#include "diagnostics/events/kernel_names.hpp"
#include "diagnostics/events/locks.hpp"

namespace opencudart::diagnostics {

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
                    launch != nullptr && launch->by_chevrons};
  const auto lock = locked(Lock::tools);
  const auto last = last_of_thread_.find(thread);
  if (last == last_of_thread_.end()) {
    if (last_of_thread_.size() < most_kept) last_of_thread_.emplace(thread, error);
    return;
  }
  // Reading the same error later is as good, and the first call to meet it is the one to name.
  if (last->second.code == error.code) return;
  if (last->second.is_of_launch && overwritten_.size() < most_kept) overwritten_.push_back(last->second);
  last->second = error;
}

void UnreadErrors::report_to(const Reporter& reporter) const {
  auto lock = locked(Lock::tools);
  std::vector<Error> errors = overwritten_;
  for (const auto& [thread, error] : last_of_thread_) errors.push_back(error);
  lock.unlock();

  for (const Error& error : errors) {
    const Function& function = error.site.function;
    Report report{Report::Tone::fault, fmt::format("{} from {} at {} was never read with cudaGetLastError",
                                                   text_of(error.code).name, function.title,
                                                   place_of(error.site.stack.frames(error.kernel)))};
    report.line("{}", error.is_of_chevrons
                          ? "a launch reports in no other way"
                          : "unless the program checked the call's result, it went unnoticed");
    reporter.send(report);
  }
}

}  // namespace opencudart::diagnostics
