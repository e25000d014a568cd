#include "diagnostics/tools/stats.hpp"

#include <algorithm>

#include "diagnostics/events/locks.hpp"

namespace opencudart::diagnostics {

void Stats::watch(Observation& call, Next& next) {
  next();
  if (!has_devices_ && call.api.started_driver() != nullptr) has_devices_ = true;
  const Name name{call.function.name, call.library().name};
  const auto lock = locked(Lock::tools);
  Totals& totals = calls_[name];
  ++totals.count;
  ++totals.timed;
  totals.failures += call.failed() ? 1 : 0;
  totals.time += call.duration;
}

void Stats::add(const TimedWork& timed) {
  const bool moves_bytes = timed.work.kind == Work::Kind::transfer;
  const auto lock = locked(Lock::tools);
  Totals& totals = (moves_bytes ? transfers_ : launches_)[{timed.work.name}];
  ++totals.count;
  totals.bytes += timed.work.bytes;
  if (!timed.start) return;
  ++totals.timed;
  totals.timed_bytes += timed.work.bytes;
  totals.time += timed.duration;
}

Stats::Rows Stats::longest_first(const TotalsByName& by_name) {
  const auto lock = locked(Lock::tools);
  Rows rows;
  for (const auto& [name, totals] : by_name)
    rows.emplace_back(
        name.library.empty() ? std::string{name.own} : fmt::format("{} [{}]", name.own, name.library),
        totals);
  std::ranges::sort(rows, std::greater{}, [](const auto& row) { return row.second.time; });
  return rows;
}

void Stats::add_peaks(Report& report) const {
  report.line("{:>10}  peak memory", "");
  for (int device = 0; has_devices_ && device < max_devices; ++device) {
    if (const size_t peak = ledger_.use_of(device).peak; peak != 0 || device == 0)
      report.line("{:>10}  device {}", size_text(peak), device);
  }
  report.line("{:>10}  pinned on the host", size_text(ledger_.use_of(no_device).peak));
}

void Stats::add_queue(Report& report, const queue::Statistics& queue) {
  report.line("{:>10}  of {} launches, sets, copies and event calls were queued", queue.queued,
              queue.queued + queue.direct);
  report.line("{:>10}  were replayed, by {} launches of {} graphs", queue.replayed, queue.graph_launches,
              queue.graphs);
  if (!queue.stood_aside_since.empty())
    report.line("{:>10}  The queue stood aside, since {}.", "", queue.stood_aside_since);
  if (queue.waits.empty()) return;

  std::vector<std::pair<std::string_view, queue::Statistics::Waits>> rows{queue.waits.begin(),
                                                                          queue.waits.end()};
  std::ranges::sort(rows, std::greater{}, [](const auto& row) { return row.second.time; });
  report.details += '\n';
  report.line("{:>10} {:>12}  what waited for the queue", "waits", "host time");
  for (const auto& [name, waits] : rows)
    report.line("{:>10} {:>12}  {}", waits.count, time_text(waits.time), name);
}

int Stats::finish() {
  const auto total = [](const Totals& totals) { return totals.timed != 0 ? time_text(totals.time) : "-"; };
  const auto mean = [](const Totals& totals) {
    return totals.timed != 0 ? time_text(totals.time / totals.timed) : "-";
  };
  const auto rate = [](const Totals& totals) {
    return totals.time.count() > 0 ? fmt::format("{:.2f} GB/s", static_cast<double>(totals.timed_bytes) /
                                                                    totals.time.count() / 1e3)
                                   : "-";
  };

  Report report{Report::Tone::notice, "statistics"};
  const auto row = [&](const auto&... cells) { report.line("{:>10} {:>12} {:>12} {:>12}  {}", cells...); };
  row("calls", "host time", "each", "failed", "function");
  for (const auto& [name, totals] : longest_first(calls_))
    row(totals.count, total(totals), mean(totals), totals.failures, name);

  if (const Rows rows = longest_first(transfers_); !rows.empty()) {
    report.details += '\n';
    row("copies", "device time", "bytes", "rate", "direction");
    for (const auto& [name, totals] : rows)
      row(totals.count, total(totals), size_text(totals.bytes), rate(totals), name);
  }
  if (const Rows rows = longest_first(launches_); !rows.empty()) {
    report.details += '\n';
    row("launches", "device time", "each", "untimed", "kernel");
    for (const auto& [name, totals] : rows)
      row(totals.count, total(totals), mean(totals), totals.count - totals.timed, name);
  }
  if (const auto queue = queue::statistics != nullptr ? queue::statistics() : std::nullopt) {
    report.details += '\n';
    add_queue(report, *queue);
  }
  report.details += '\n';
  add_peaks(report);
  reporter_.send(report);
  return 0;
}

}  // namespace opencudart::diagnostics
