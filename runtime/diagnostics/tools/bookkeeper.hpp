// Keeps the ledger, for the tools that read it, and holds the program to --memory-limit.
#pragma once

#include "runtime/diagnostics/ledger.hpp"

namespace opencudart::runtime {

// Sites cost a walk of the stack, so they are noted only if some tool will show them.
std::unique_ptr<Tool> make_bookkeeper(Ledger& ledger, bool notes_sites, std::optional<size_t> limit);

}  // namespace opencudart::runtime
