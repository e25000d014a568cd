// Finds out why the driver refused a call, by record the call's arguments against the device's limits and
// the ledger. It runs only after a failure, so the runtime's usual path need check none of this.
#pragma once

#include "diagnostics/ledger/ledger.hpp"

namespace opencudart::diagnostics {

struct Diagnosis {
  std::string reason;                      // Empty if none was found.
  std::optional<ResourceRecord> released;  // What the call used after its release, if that is the reason.
};

Diagnosis diagnose(const Driver& cu, const Observation& call, const Ledger& ledger);

}  // namespace opencudart::diagnostics
