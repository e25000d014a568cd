// --trace: a line for each call.
#pragma once

#include "runtime/diagnostics/observation.hpp"
#include "runtime/diagnostics/output.hpp"

namespace opencudart::runtime {

std::unique_ptr<Tool> make_trace(std::unique_ptr<Output> output, const settings::NameFilter::Value& filter);

}  // namespace opencudart::runtime
