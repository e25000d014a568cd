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
  const settings::PathOr::Value to_stderr{.is_keyword = true};
  const auto reporter = [&]() -> const Reporter& {
    return reporter_ ? *reporter_ : reporter_.emplace(wishes.report.value_or(to_stderr));
  };
  std::vector<WorkListener> listeners;
  const auto add_listening = [&](auto tool) {
    if (tool) listeners.emplace_back([it = tool.get()](const TimedWork& timed) { it->add(timed); });
    tools_.push_back(std::move(tool));
  };
  const bool leaks = wishes.leaks || wishes.leaks_exit_code;

  if (wishes.trace || wishes.trace_filter) {
    tools_.push_back(make_trace(wishes.trace.value_or(to_stderr),
                                wishes.trace_filter.value_or(settings::NameFilter::Value{})));
  }
  if (wishes.timeline) add_listening(Timeline::open(*wishes.timeline));
  if (wishes.stats) add_listening(std::make_unique<Stats>(reporter(), ledger_));
  if (wishes.explain) tools_.push_back(make_explainer(reporter(), ledger_));
  if (leaks) tools_.push_back(make_leak_check(reporter(), ledger_, wishes.leaks_exit_code.value_or(0)));
  if (wishes.blame) tools_.push_back(make_blame(reporter()));
  if (wishes.fail) tools_.push_back(make_injector(reporter(), *wishes.fail));
  if (leaks || wishes.explain || wishes.stats || wishes.memory_limit) {
    tools_.push_back(make_bookkeeper(ledger_, /*notes_sites=*/leaks || wishes.explain, wishes.memory_limit));
  }
  if (!listeners.empty()) tools_.push_back(make_device_clock(std::move(listeners)));
  std::erase(tools_, nullptr);
}

}  // namespace opencudart::runtime
