// --trace: a line for each call.
#pragma once

#include "diagnostics/events/tool.hpp"
#include "diagnostics/output/output.hpp"

namespace opencudart::diagnostics {

std::unique_ptr<Tool> make_trace(std::unique_ptr<Output> output, const settings::NameFilter::Value& filter);

}  // namespace opencudart::diagnostics
