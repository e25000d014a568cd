#include "runtime/diagnostics/tools/stats.hpp"

#include <algorithm>

#include "runtime/core/locks.hpp"

namespace opencudart::runtime {

void Stats::watch(Observation& seen, Onward& onward) {
  onward();
  const auto lock = locked(Lock::diagnostics);
  Tally& tally = calls_[seen.function.name];
  ++tally.count;
  ++tally.timed;
  tally.failures += seen.failed() ? 1 : 0;
  tally.time += seen.duration;
}

void Stats::add(const TimedWork& timed) {
  const bool moves_bytes =
      timed.work.role == Function::Role::copies || timed.work.role == Function::Role::sets;
  const auto lock = locked(Lock::diagnostics);
  Tally& tally = (moves_bytes ? transfers_ : launches_)[timed.work.name];
  ++tally.count;
  tally.bytes += timed.work.bytes;
  if (!timed.start) return;
  ++tally.timed;
  tally.timed_bytes += timed.work.bytes;
  tally.time += timed.duration;
}

Stats::Rows Stats::longest_first(const Tallies& tallies) {
  const auto lock = locked(Lock::diagnostics);
  Rows rows{tallies.begin(), tallies.end()};
  std::ranges::sort(rows, std::greater{}, [](const auto& row) { return row.second.time; });
  return rows;
}

void Stats::add_peaks(Report& report) const {
  report.line("{:>10}  peak memory", "");
  const int devices = started_driver() != nullptr ? process().device_count : 0;
  for (int device = 0; device < devices; ++device) {
    if (const size_t peak = ledger_.use_of(device).peak; peak != 0 || device == 0)
      report.line("{:>10}  device {}", size_text(peak), device);
  }
  report.line("{:>10}  pinned on the host", size_text(ledger_.use_of(no_device).peak));
}

int Stats::finish() {
  const auto total = [](const Tally& tally) { return tally.timed != 0 ? time_text(tally.time) : "-"; };
  const auto mean = [](const Tally& tally) {
    return tally.timed != 0 ? time_text(tally.time / tally.timed) : "-";
  };
  const auto rate = [](const Tally& tally) {
    return tally.time.count() > 0
               ? fmt::format("{:.2f} GB/s", static_cast<double>(tally.timed_bytes) / tally.time.count() / 1e3)
               : "-";
  };

  Report report{Report::Tone::notice, "statistics"};
  const auto row = [&](const auto&... cells) { report.line("{:>10} {:>12} {:>12} {:>12}  {}", cells...); };
  row("calls", "host time", "each", "failed", "function");
  for (const auto& [name, tally] : longest_first(calls_))
    row(tally.count, total(tally), mean(tally), tally.failures, name);

  if (const Rows rows = longest_first(transfers_); !rows.empty()) {
    report.details += '\n';
    row("copies", "device time", "bytes", "rate", "direction");
    for (const auto& [name, tally] : rows)
      row(tally.count, total(tally), size_text(tally.bytes), rate(tally), name);
  }
  if (const Rows rows = longest_first(launches_); !rows.empty()) {
    report.details += '\n';
    row("launches", "device time", "each", "untimed", "kernel");
    for (const auto& [name, tally] : rows)
      row(tally.count, total(tally), mean(tally), tally.count - tally.timed, name);
  }
  report.details += '\n';
  add_peaks(report);
  reporter_.send(report);
  return 0;
}

}  // namespace opencudart::runtime
