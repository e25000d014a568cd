// The manual page opencudart(1), made from the command's own options.
#pragma once

#include <CLI/CLI.hpp>
#include <string>

namespace opencudart::cli {

// In roff, with the man macros.
std::string manual_page(const CLI::App& app, const std::string& date);

}  // namespace opencudart::cli
