// --blame: waits for each launch, so that a device fault names the kernel that made it.
#pragma once

#include "runtime/diagnostics/observation.hpp"
#include "runtime/diagnostics/report.hpp"

namespace opencudart::runtime {

std::unique_ptr<Tool> make_blame(const Reporter& reporter);

}  // namespace opencudart::runtime
