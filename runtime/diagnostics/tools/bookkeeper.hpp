// Keeps the ledger, for the tools that read it, and holds the program to --memory-limit.
#pragma once

#include "runtime/diagnostics/ledger.hpp"

namespace opencudart::runtime {

std::unique_ptr<Tool> make_bookkeeper(Ledger& ledger, std::optional<size_t> limit);

}  // namespace opencudart::runtime
