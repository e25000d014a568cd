// Keeps the ledger, for the tools that read it, and holds the program to --memory-limit.
#pragma once

#include "diagnostics/events/tool.hpp"
#include "diagnostics/ledger/ledger.hpp"

namespace opencudart::diagnostics {

std::unique_ptr<Tool> make_resource_tracker(Ledger& ledger, std::optional<size_t> limit);

}  // namespace opencudart::diagnostics
