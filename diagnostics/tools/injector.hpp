// --fail: fails chosen calls, so that a program's error paths can be tested.
#pragma once

#include "diagnostics/events/tool.hpp"
#include "diagnostics/output/report.hpp"

namespace opencudart::diagnostics {

std::unique_ptr<Tool> make_injector(const Reporter& reporter, const settings::Failures::Value& failures);

}  // namespace opencudart::diagnostics
