#include "runtime/diagnostics/tools/injector.hpp"

#include <deque>

#include "runtime/diagnostics/names.hpp"
#include "runtime/diagnostics/work.hpp"
#include "settings/settings.hpp"

namespace opencudart::runtime {
namespace {

// What the function is likeliest to fail with in earnest.
cudaError_t fitting_error(const Function& function) {
  if (function.launches()) return cudaErrorLaunchOutOfResources;
  if (function.role == Function::Role::waits) return cudaErrorLaunchFailure;
  if (function.name == "cudaGetDeviceCount") return cudaErrorNoDevice;
  if (function.name == "cudaSetDevice" || function.name == "cudaInitDevice")
    return cudaErrorDevicesUnavailable;
  for (const char* word : {"Malloc", "Alloc", "Create", "Clone", "Instantiate", "HostRegister"}) {
    if (function.name_has(word)) return cudaErrorMemoryAllocation;
  }
  return cudaErrorInvalidValue;
}

class Injector final : public Tool {
 public:
  Injector(const Reporter& reporter, const settings::Failures::Value& failures) : reporter_{reporter} {
    for (const auto& failure : failures) {
      const auto error = error_named(failure.error);
      if (error || failure.error.empty()) {
        rules_.emplace_back(failure, error);
      } else {
        settings::warn(fmt::format("{}: {} is no CUDA error, so {} will not fail", settings::fail.variable,
                                   failure.error, failure.function));
      }
    }
  }

  void watch(Observation& seen, Onward& onward) override {
    for (Rule& rule : rules_) {
      if (!names_function(rule.asked.function, seen.function.name)) continue;
      const long number = ++rule.calls;
      if (seen.answered || number < rule.asked.nth || (number > rule.asked.nth && !rule.asked.onward))
        continue;

      seen.refuse(rule.error.value_or(fitting_error(seen.function)),
                  fmt::format("call {} was made to fail", number));
      seen.reported = true;
      if (number > rule.asked.nth) continue;
      reporter_.send(
          {Report::Tone::notice,
           fmt::format("failing call {} of {}{} with {}, as asked, at {}", number, seen.function.name,
                       rule.asked.onward ? " and all later ones" : "", text_of(seen.result).name,
                       seen.stack().frames(kernel_name(seen)).front().place)});
    }
    if (!seen.answered) onward();
  }

  // A test of an error path that was never taken must not pass in silence.
  int finish() override {
    for (const Rule& rule : rules_) {
      if (rule.calls >= rule.asked.nth) continue;
      reporter_.send({Report::Tone::notice,
                      fmt::format("call {} of {} was to fail, but the program made {} of that name",
                                  rule.asked.nth, rule.asked.function, counted(rule.calls, "call"))});
    }
    return 0;
  }

 private:
  struct Rule {
    Rule(settings::Failures::Failure failure, std::optional<cudaError_t> code)
        : asked{std::move(failure)}, error{code} {}

    const settings::Failures::Failure asked;
    const std::optional<cudaError_t> error;
    std::atomic<long> calls = 0;
  };

  const Reporter& reporter_;
  std::deque<Rule> rules_;
};

}  // namespace

std::unique_ptr<Tool> make_injector(const Reporter& reporter, const settings::Failures::Value& failures) {
  return std::make_unique<Injector>(reporter, failures);
}

}  // namespace opencudart::runtime
