// --fail: fails chosen calls, so that a program's error paths can be tested.
#pragma once

#include "runtime/diagnostics/observation.hpp"
#include "runtime/diagnostics/report.hpp"

namespace opencudart::runtime {

std::unique_ptr<Tool> make_injector(const Reporter& reporter, const settings::Failures::Value& failures);

}  // namespace opencudart::runtime
