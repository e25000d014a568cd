// --leaks: what the program never released, and what it released twice.
#pragma once

#include "diagnostics/events/tool.hpp"
#include "diagnostics/ledger/ledger.hpp"
#include "diagnostics/output/report.hpp"

namespace opencudart::diagnostics {

// `exit_code` is for a run with findings, or zero.
std::unique_ptr<Tool> make_leak_check(const Reporter& reporter, const Ledger& ledger, int exit_code);

// Adds where a released resource came from and where it went.
void add_history(Report& report, const ResourceRecord& released);

}  // namespace opencudart::diagnostics
