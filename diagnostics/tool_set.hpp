// The tools that the settings ask for, in the order that a call passes through them.
#pragma once

#include <memory>
#include <vector>

#include "base/settings/settings.hpp"
#include "diagnostics/events/tool.hpp"
#include "diagnostics/ledger/ledger.hpp"
#include "diagnostics/output/report.hpp"

namespace opencudart::diagnostics {

// Constructing this reads the settings.
struct Options {
  bool explain = settings::read(settings::explain).value_or(false);
  bool blame = settings::read(settings::blame).value_or(false);
  bool stats = settings::read(settings::stats).value_or(false);
  std::optional<bool> leaks = settings::read(settings::leaks);
  int leaks_exit_code = settings::read(settings::leaks_exit_code).value_or(0);
  std::optional<settings::Destination::Value> trace = settings::read(settings::trace);
  std::optional<settings::NameFilter::Value> trace_filter = settings::read(settings::trace_filter);
  std::optional<settings::Destination::Value> timeline = settings::read(settings::timeline);
  std::optional<settings::Destination::Value> report = settings::read(settings::report);
  std::optional<size_t> memory_limit = settings::read(settings::memory_limit);
  std::optional<settings::Failures::Value> fail = settings::read(settings::fail);
};

class ToolSet {
 public:
  // Opens the tools' files.
  explicit ToolSet(const Options& options);

  [[nodiscard]] const std::vector<std::unique_ptr<Tool>>& tools() const { return tools_; }
  [[nodiscard]] const Ledger& ledger() const { return ledger_; }
  [[nodiscard]] std::optional<size_t> memory_limit() const { return memory_limit_; }

 private:
  std::optional<size_t> memory_limit_;
  std::optional<Reporter> reporter_;
  Ledger ledger_;
  std::vector<std::unique_ptr<Tool>> tools_;
};

}  // namespace opencudart::diagnostics
