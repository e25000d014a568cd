// Reads the logs of a driver's compiler and linker.
#pragma once

#include "opencudart/driver/result.hpp"

namespace opencudart::driver::detail {

// A message for each line that is not blank. Those that name no severity have `otherwise`.
std::vector<Diagnostic> parse_log(std::string_view log, Diagnostic::Severity otherwise);

}  // namespace opencudart::driver::detail
