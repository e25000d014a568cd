// --explain: why each failing call failed, and where it was made.
#pragma once

#include "runtime/diagnostics/ledger.hpp"
#include "runtime/diagnostics/report.hpp"

namespace opencudart::runtime {

std::unique_ptr<Tool> make_explainer(const Reporter& reporter, const Ledger& ledger);

}  // namespace opencudart::runtime
