#include "base/settings/unknown_variables.hpp"

#include <fmt/core.h>
#include <strings.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "base/findings/log.hpp"
#include "base/settings/settings.hpp"

namespace opencudart::settings {
namespace {

constexpr std::string_view variable_prefix = "opencudart_";

size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t best = std::min({row[i] + 1, row[i - 1] + 1, diagonal + (letter == to[i - 1] ? 0 : 1)});
      diagonal = std::exchange(row[i], best);
    }
  }
  return row.back();
}

struct Names {
  std::string_view variable;
  std::string_view flag;
};

constexpr auto names_of_settings = std::apply(
    [](const auto&... setting) { return std::array{Names{setting.variable, setting.flag}...}; }, all);

// A name may also have been made from the flag's, as OPENCUDART_DEVICES from --devices.
std::string nearest_setting(const std::string& name) {
  if (name == "opencudart_cpu") return fmt::format("{}=cpu", driver.variable);
  std::string_view nearest;
  size_t least = 3;
  for (const auto& [variable, flag] : names_of_settings) {
    std::string after_flag = fmt::format("{}{}", variable_prefix, flag.substr(2));
    std::ranges::replace(after_flag, '-', '_');
    const size_t distance = std::min(edit_distance(name, folded(variable)), edit_distance(name, after_flag));
    if (distance >= least) continue;
    least = distance;
    nearest = variable;
  }
  return std::string{nearest};
}

}  // namespace

std::string UnknownVariable::message() const {
  return fmt::format("there is no setting {}{}", name,
                     meant.empty() ? "" : fmt::format(" (did you mean {}?)", meant));
}

std::vector<UnknownVariable> unknown_variables() {
  std::vector<UnknownVariable> unknown;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view assignment = *entry;
    const std::string_view name = assignment.substr(0, assignment.find('='));
    const bool is_blank = trimmed(assignment.substr(std::min(name.size() + 1, assignment.size()))).empty();
    // The search for a resemblance allocates, which a process that has no such variable is spared.
    const bool starts_alike = name.size() > variable_prefix.size() && strncasecmp(*entry, "op", 2) == 0;
    if (is_blank || !starts_alike || name == findings::log_variable ||
        std::ranges::count(names_of_settings, name, &Names::variable) != 0)
      continue;

    const std::string word = folded(name);
    std::string meant = nearest_setting(word);
    if (word.starts_with(variable_prefix) || !meant.empty())
      unknown.push_back({std::string{name}, std::move(meant)});
  }
  return unknown;
}

}  // namespace opencudart::settings
