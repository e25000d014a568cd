#include "cli/doctor/report.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/text/printable.hpp"

namespace opencudart::cli {

// Names come from the files under examination, and must not steer the terminal.

void Report::heading(std::string_view title) {
  fmt::print("{}{}\n", std::exchange(is_empty_, false) ? "" : "\n", printable(title));
}

void Report::fact(std::string_view label, std::string_view text) {
  fmt::print("  {:<10} {}\n", label, printable(text));
}

void Report::problem(std::string_view text, const std::vector<std::string>& advice) {
  ++problems_;
  fact("PROBLEM", text);
  for (const std::string& line : advice) fact("", line);
}

}  // namespace opencudart::cli
