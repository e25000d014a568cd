// --stats: where the time and the memory went.
#pragma once

#include <map>

#include "runtime/diagnostics/ledger.hpp"
#include "runtime/diagnostics/report.hpp"
#include "runtime/diagnostics/tools/device_clock.hpp"

namespace opencudart::runtime {

class Stats final : public Tool {
 public:
  Stats(const Reporter& reporter, const Ledger& ledger) : reporter_{reporter}, ledger_{ledger} {}

  void watch(Observation& seen, Onward& onward) override;
  void add(const TimedWork& timed);
  int finish() override;

 private:
  struct Tally {
    size_t count = 0;
    size_t failures = 0;
    size_t bytes = 0;
    size_t timed = 0;        // How many of them `time` covers,
    size_t timed_bytes = 0;  // and their bytes.
    Microseconds time{};
  };
  using Tallies = std::map<std::string_view, Tally>;
  using Rows = std::vector<std::pair<std::string_view, Tally>>;

  static Rows longest_first(const Tallies& tallies);
  void add_peaks(Report& report) const;

  const Reporter& reporter_;
  const Ledger& ledger_;
  Tallies calls_;
  Tallies transfers_;
  Tallies launches_;
};

}  // namespace opencudart::runtime
