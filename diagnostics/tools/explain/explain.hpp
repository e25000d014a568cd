// --explain: why each failing call failed, and where it was made.
#pragma once

#include "diagnostics/events/tool.hpp"
#include "diagnostics/ledger/ledger.hpp"
#include "diagnostics/output/report.hpp"

namespace opencudart::diagnostics {

std::unique_ptr<Tool> make_explainer(const Reporter& reporter, const Ledger& ledger);

}  // namespace opencudart::diagnostics
