// Findings that the user does not want to hear of. A line of the file is `KIND: PATTERN`.
#pragma once

#include "base/findings/finding.hpp"

namespace opencudart::findings {

class Suppressions {
 public:
  explicit Suppressions(const std::string& path);

  // What is wrong with the file, or nothing. Its good lines hold all the same.
  [[nodiscard]] const std::string& problem() const { return problem_; }

  // A pattern may be in the kernel's name, a function's name, or FILE:LINE of any of the finding's places.
  [[nodiscard]] bool covers(const Finding& finding) const;

 private:
  struct Rule {
    std::optional<Kind> kind;  // Nothing for any.
    std::string pattern;
  };

  std::vector<Rule> rules_;
  std::string problem_;
};

}  // namespace opencudart::findings
