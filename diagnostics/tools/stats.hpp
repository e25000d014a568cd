// --stats: where the time and the memory went.
#pragma once

#include <atomic>
#include <map>

#include "diagnostics/events/tool.hpp"
#include "diagnostics/ledger/ledger.hpp"
#include "diagnostics/output/report.hpp"
#include "diagnostics/tools/device_clock.hpp"
#include "driver_layer/loader/queue_statistics.hpp"

namespace opencudart::diagnostics {

class Stats final : public Tool {
 public:
  Stats(const Reporter& reporter, const Ledger& ledger) : reporter_{reporter}, ledger_{ledger} {}

  void watch(Observation& call, Next& next) override;
  void add(const TimedWork& timed);
  int finish() override;

 private:
  struct Totals {
    size_t count = 0;
    size_t failures = 0;
    size_t bytes = 0;
    size_t timed = 0;        // How many of them `time` covers,
    size_t timed_bytes = 0;  // and their bytes.
    Microseconds time{};
  };
  struct Name {
    std::string_view own;
    std::string_view library;  // The one that made the calls, unless the program did.

    auto operator<=>(const Name&) const = default;
  };
  using TotalsByName = std::map<Name, Totals>;
  using Rows = std::vector<std::pair<std::string, Totals>>;

  static Rows longest_first(const TotalsByName& by_name);
  static void add_queue(Report& report, const queue::Statistics& queue);
  void add_peaks(Report& report) const;

  const Reporter& reporter_;
  const Ledger& ledger_;
  TotalsByName calls_;
  TotalsByName transfers_;
  TotalsByName launches_;
  std::atomic<bool> has_devices_ = false;
};

}  // namespace opencudart::diagnostics
