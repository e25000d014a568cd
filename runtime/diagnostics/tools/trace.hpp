// --trace: a line for each call.
#pragma once

#include "runtime/diagnostics/observation.hpp"
#include "settings/kinds.hpp"

namespace opencudart::runtime {

// Null, after a warning, if the file cannot be written.
std::unique_ptr<Tool> make_trace(const settings::PathOr::Value& target,
                                 const settings::NameFilter::Value& filter);

}  // namespace opencudart::runtime
