#include "diagnostics/tool_set.hpp"

#include "diagnostics/ledger/resource_tracker.hpp"
#include "diagnostics/tools/blame.hpp"
#include "diagnostics/tools/check.hpp"
#include "diagnostics/tools/explain/explain.hpp"
#include "diagnostics/tools/injector.hpp"
#include "diagnostics/tools/leaks.hpp"
#include "diagnostics/tools/stats.hpp"
#include "diagnostics/tools/timeline.hpp"
#include "diagnostics/tools/trace.hpp"
#include "driver_layer/loader/queue_statistics.hpp"

namespace opencudart::diagnostics {

// Those that only record come first, so that they see what the others refuse, and the reasons that they find.
ToolSet::ToolSet(const Options& options) : memory_limit_{options.memory_limit} {
  const settings::Destination::Value to_stderr;
  std::vector<FileId> files;
  const auto reporter = [&]() -> const Reporter& {
    if (reporter_) return *reporter_;
    auto output = Output::open(settings::report, options.report.value_or(to_stderr), files);
    return reporter_.emplace(output ? std::move(output) : Output::open(settings::report, to_stderr, files));
  };
  std::vector<WorkListener> listeners;
  const auto add_listening = [&](auto tool) {
    listeners.emplace_back([it = tool.get()](const TimedWork& timed) { it->add(timed); });
    tools_.push_back(std::move(tool));
  };
  const bool leaks = options.leaks.value_or(options.leaks_exit_code != 0);

  if (options.trace || options.trace_filter) {
    if (auto output = Output::open(settings::trace, options.trace.value_or(to_stderr), files))
      tools_.push_back(
          make_trace(std::move(output), options.trace_filter.value_or(settings::NameFilter::Value{})));
  }
  if (auto output = options.timeline ? Output::open(settings::timeline, *options.timeline, files) : nullptr)
    add_listening(std::make_unique<Timeline>(std::move(output)));
  if (options.stats) add_listening(std::make_unique<Stats>(reporter(), ledger_));
  if (findings::is_checking()) tools_.push_back(make_check(reporter()));
  if (options.explain) tools_.push_back(make_explainer(reporter(), ledger_));
  if (leaks) tools_.push_back(make_leak_check(reporter(), ledger_, options.leaks_exit_code));
  if (options.blame) tools_.push_back(make_blame(reporter()));
  if (options.fail) tools_.push_back(make_injector(reporter(), *options.fail));
  if (leaks || options.explain || options.stats || options.memory_limit) {
    if (leaks || options.explain) ledger_.keep_history();
    tools_.push_back(make_resource_tracker(ledger_, options.memory_limit));
  }
  // Events between the kernels would keep the queue from doing what the statistics are to tell of.
  const bool takes_times = options.timeline || queue::statistics == nullptr || !queue::statistics();
  if (!listeners.empty()) tools_.push_back(make_device_clock(std::move(listeners), takes_times));
}

}  // namespace opencudart::diagnostics
