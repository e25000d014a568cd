#include "runtime/diagnostics/toolbox.hpp"

#include "runtime/diagnostics/tools/blame.hpp"
#include "runtime/diagnostics/tools/bookkeeper.hpp"
#include "runtime/diagnostics/tools/explain.hpp"
#include "runtime/diagnostics/tools/injector.hpp"
#include "runtime/diagnostics/tools/leaks.hpp"
#include "runtime/diagnostics/tools/stats.hpp"
#include "runtime/diagnostics/tools/timeline.hpp"
#include "runtime/diagnostics/tools/trace.hpp"

namespace opencudart::runtime {

// Those that only record come first, so that they see what the others refuse, and the reasons that they find.
Toolbox::Toolbox(const Wishes& wishes) {
  const settings::Destination::Value to_stderr;
  std::vector<settings::FileId> files;
  const auto reporter = [&]() -> const Reporter& {
    if (reporter_) return *reporter_;
    auto output = Output::open(settings::report, wishes.report.value_or(to_stderr), files);
    return reporter_.emplace(output ? std::move(output) : Output::open(settings::report, to_stderr, files));
  };
  std::vector<WorkListener> listeners;
  const auto add_listening = [&](auto tool) {
    listeners.emplace_back([it = tool.get()](const TimedWork& timed) { it->add(timed); });
    tools_.push_back(std::move(tool));
  };
  const bool leaks = wishes.leaks.value_or(wishes.leaks_exit_code != 0);

  if (wishes.trace || wishes.trace_filter) {
    if (auto output = Output::open(settings::trace, wishes.trace.value_or(to_stderr), files))
      tools_.push_back(
          make_trace(std::move(output), wishes.trace_filter.value_or(settings::NameFilter::Value{})));
  }
  if (auto output = wishes.timeline ? Output::open(settings::timeline, *wishes.timeline, files) : nullptr)
    add_listening(std::make_unique<Timeline>(std::move(output)));
  if (wishes.stats) add_listening(std::make_unique<Stats>(reporter(), ledger_));
  if (wishes.explain) tools_.push_back(make_explainer(reporter(), ledger_));
  if (leaks) tools_.push_back(make_leak_check(reporter(), ledger_, wishes.leaks_exit_code));
  if (wishes.blame) tools_.push_back(make_blame(reporter()));
  if (wishes.fail) tools_.push_back(make_injector(reporter(), *wishes.fail));
  if (leaks || wishes.explain || wishes.stats || wishes.memory_limit) {
    if (leaks || wishes.explain) ledger_.keep_history();
    tools_.push_back(make_bookkeeper(ledger_, wishes.memory_limit));
  }
  if (!listeners.empty()) tools_.push_back(make_device_clock(std::move(listeners)));
}

}  // namespace opencudart::runtime
