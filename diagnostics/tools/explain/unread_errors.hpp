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

  void report_to(const Reporter& reporter) const;

 private:
  static constexpr size_t most_kept = 64;

  struct Error {
    Site site;
    cudaError_t code;
    std::string_view kernel;
    bool is_of_launch;
    bool is_of_chevrons;
  };

  std::map<std::pair<int, uint64_t>, Error> last_of_thread_;  // By thread and owner.
  std::vector<Error> overwritten_;  // Only those of launches, whose result <<<>>> throws away.
};

}  // namespace opencudart::diagnostics
