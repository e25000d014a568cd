#include "runtime/diagnostics/unread_errors.hpp"

#include "runtime/core/error_texts.hpp"
#include "runtime/core/locks.hpp"
#include "runtime/diagnostics/work.hpp"

namespace opencudart::runtime {

void UnreadErrors::note(const Observation& seen) {
  if (seen.function.role == Function::Role::reads_last_error && !seen.succeeded()) {
    const auto lock = locked(Lock::diagnostics);
    last_of_thread_.erase(seen.thread);
  }
  if (!seen.failed() || seen.result == cudaErrorCudartUnloading) return;

  const Error error{{&seen.function, seen.stack()}, seen.result, kernel_name(seen)};
  const auto lock = locked(Lock::diagnostics);
  const auto last = last_of_thread_.find(seen.thread);
  if (last == last_of_thread_.end()) {
    if (last_of_thread_.size() < most_kept) last_of_thread_.emplace(seen.thread, error);
    return;
  }
  // Reading the same error later is as good, and the first call to meet it is the one to name.
  if (last->second.code == error.code) return;
  if (last->second.site.function->launches() && overwritten_.size() < most_kept)
    overwritten_.push_back(last->second);
  last->second = error;
}

void UnreadErrors::report_to(const Reporter& reporter) const {
  auto lock = locked(Lock::diagnostics);
  std::vector<Error> errors = overwritten_;
  for (const auto& [thread, error] : last_of_thread_) errors.push_back(error);
  lock.unlock();

  for (const Error& error : errors) {
    const Function& function = *error.site.function;
    Report report{Report::Tone::fault, fmt::format("{} from {} at {} was never read with cudaGetLastError",
                                                   text_of(error.code).name, function.title(),
                                                   error.site.stack.frames(error.kernel).front().place)};
    report.line("{}", function.is_chevrons()
                          ? "a launch reports in no other way"
                          : "unless the program checked the call's result, it went unnoticed");
    reporter.send(report);
  }
}

}  // namespace opencudart::runtime
