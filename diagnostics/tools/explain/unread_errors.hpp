// Errors that the program may never have learnt of.
#pragma once

#include <map>
#include <vector>

#include "diagnostics/ledger/ledger.hpp"
#include "diagnostics/output/report.hpp"

namespace opencudart::diagnostics {

class UnreadErrors {
 public:
  // Learns from any call.
  void note(const Observation& call);

  // With `only_mistakes`, without those that a correct program may have met, and handled by the call's
  // result.
  void report_to(const Reporter& reporter, bool only_mistakes = false) const;

 private:
  static constexpr size_t most_kept = 64;

  struct Error {
    Site site;
    cudaError_t code;
    std::string_view kernel;
    bool is_of_launch;
    bool is_of_chevrons;
    std::string reason;  // Where no report of the failure itself has given it.
  };

  std::map<std::pair<int, uint64_t>, Error> last_of_thread_;  // By thread and owner.
  std::vector<Error> overwritten_;  // Unless checking, only launches', whose result <<<>>> throws away.
};

}  // namespace opencudart::diagnostics
