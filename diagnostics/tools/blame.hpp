// --blame: waits for each launch, so that a device fault names the kernel that made it.
#pragma once

#include "diagnostics/events/tool.hpp"
#include "diagnostics/output/report.hpp"

namespace opencudart::diagnostics {

std::unique_ptr<Tool> make_blame(const Reporter& reporter);

}  // namespace opencudart::diagnostics
