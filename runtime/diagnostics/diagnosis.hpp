// Finds out why the driver refused a call, by holding the call's arguments against the device's limits and
// the ledger. It runs only after a failure, so the runtime's usual path need check none of this.
#pragma once

#include "runtime/diagnostics/ledger.hpp"

namespace opencudart::runtime {

struct Diagnosis {
  std::string reason;               // Empty if none was found.
  std::optional<Holding> released;  // What the call used after its release, if that is the reason.
};

Diagnosis diagnose(const Driver& cu, const Observation& seen, const Ledger& ledger);

}  // namespace opencudart::runtime
