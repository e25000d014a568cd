#include "diagnostics/tools/injector.hpp"

#include <deque>

#include "base/settings/cuda_names.hpp"
#include "base/settings/settings.hpp"
#include "diagnostics/events/kernel_names.hpp"

namespace opencudart::diagnostics {
namespace {

// What the function is likeliest to fail with in earnest.
cudaError_t fitting_error(const Observation& call) {
  if (const auto* usual = call.effect<FailsWith>()) return usual->code;
  if (call.launches()) return cudaErrorLaunchOutOfResources;
  if (call.has<Waits>()) return cudaErrorLaunchFailure;
  const auto* acquires = call.effect<Acquires>();
  const bool makes =
      acquires != nullptr ? !comes_from_outside(acquires->kind) : call.has<AddsAllocationNode>();
  return makes ? cudaErrorMemoryAllocation : cudaErrorInvalidValue;
}

class Injector final : public Tool {
 public:
  Injector(const Reporter& reporter, const settings::Failures::Value& failures) : reporter_{reporter} {
    for (const auto& failure : failures) {
      const auto error = settings::error_named(failure.error);
      if (error || failure.error.empty()) {
        rules_.emplace_back(failure, error);
      } else {
        settings::warn(fmt::format("{}: {} is no CUDA error, so {} will not fail", settings::fail.variable,
                                   failure.error, failure.function));
      }
    }
  }

  void watch(Observation& call, Next& next) override {
    for (Rule& rule : rules_) {
      if (!settings::names_function(rule.asked.function, call.function.name)) continue;
      const long number = ++rule.calls;
      if (call.answered || number < rule.asked.nth || (number > rule.asked.nth && !rule.asked.repeats))
        continue;

      call.refuse(rule.error.value_or(fitting_error(call)), fmt::format("call {} was made to fail", number));
      call.reported = true;
      if (number > rule.asked.nth) continue;
      reporter_.send({Report::Tone::notice,
                      fmt::format("failing call {} of {}{} with {}, as asked, at {}", number,
                                  call.function.name, rule.asked.repeats ? " and all later ones" : "",
                                  call.error_text().name, place_of(call.stack().frames(kernel_name(call))))});
    }
    if (!call.answered) next();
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

}  // namespace opencudart::diagnostics
