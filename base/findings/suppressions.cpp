#include "base/findings/suppressions.hpp"

#include <fmt/core.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "base/files/read_file.hpp"
#include "base/settings/kinds.hpp"

namespace opencudart::findings {

Suppressions::Suppressions(const std::string& path) {
  constexpr off_t largest = 1 << 20;
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || access(path.c_str(), R_OK) != 0) {
    problem_ = "there is no such file to read";
  } else if (status.st_size > largest) {
    problem_ = "the file is over the limit of 1 MiB";
  }
  if (!problem_.empty()) return;

  const std::string text = read_file(path);
  size_t number = 0;
  for (const std::string_view whole : settings::split(text, "\n")) {
    ++number;
    const std::string_view line = settings::trimmed(whole);
    if (line.empty() || line.starts_with('#')) continue;
    const size_t colon = std::min(line.find(':'), line.size());
    const std::string word = settings::folded(line.substr(0, colon));
    const Rule rule{kind_named(word),
                    std::string{settings::trimmed(line.substr(std::min(colon + 1, line.size())))}};
    if (!rule.pattern.empty() && (rule.kind || word == "*" || word == "all")) {
      rules_.push_back(rule);
    } else if (problem_.empty()) {
      problem_ = fmt::format("line {} is not KIND: PATTERN, as in \"race: reduce.cu:41\" or \"*: my_kernel\"",
                             number);
    }
  }
}

bool Suppressions::covers(const Finding& finding) const {
  std::vector<std::string> names{finding.kernel};
  for (const Place& place : finding.places) {
    names.push_back(place.function);
    names.push_back(fmt::format("{}:{}", place.file, place.line));
  }
  return std::ranges::any_of(rules_, [&](const Rule& rule) {
    // Line 4 is not line 41.
    const size_t last_other = rule.pattern.find_last_not_of("0123456789");
    const bool names_line = last_other < rule.pattern.size() - 1 && rule.pattern[last_other] == ':';
    const std::string pattern = '*' + rule.pattern + (names_line ? "" : "*");
    return rule.kind.value_or(finding.kind) == finding.kind &&
           std::ranges::any_of(names, [&](const std::string& name) {
             return fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
           });
  });
}

}  // namespace opencudart::findings
