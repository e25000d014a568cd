// Errors that the program may never have learnt of.
#pragma once

#include <map>
#include <vector>

#include "runtime/diagnostics/ledger.hpp"
#include "runtime/diagnostics/report.hpp"

namespace opencudart::runtime {

class UnreadErrors {
 public:
  // Learns from any call.
  void note(const Observation& seen);

  void report_to(const Reporter& reporter) const;

 private:
  static constexpr size_t most_kept = 64;

  struct Error {
    Site site;
    cudaError_t code;
    std::string_view kernel;
  };

  std::map<int, Error> last_of_thread_;
  std::vector<Error> overwritten_;  // Only those of launches, whose result <<<>>> throws away.
};

}  // namespace opencudart::runtime
