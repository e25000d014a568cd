// Findings as SARIF 2.1.0, from which code hosts make annotations.
#pragma once

#include <filesystem>

#include "base/findings/log.hpp"

namespace opencudart::cli {

// Files under `root` are named relative to it.
std::string to_sarif(const findings::Log& log, const std::filesystem::path& root);

}  // namespace opencudart::cli
