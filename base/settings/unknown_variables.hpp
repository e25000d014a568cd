// Finds variables that were meant as settings, and have a name that no setting has.
#pragma once

#include <string>
#include <vector>

namespace opencudart::settings {

struct UnknownVariable {
  std::string name;
  std::string meant;  // The setting that it resembles, if any.

  [[nodiscard]] std::string message() const;
};

// Those that start with OPENCUDART_ in any letter case, and those that are a slip away from a setting's name.
std::vector<UnknownVariable> unknown_variables();

}  // namespace opencudart::settings
