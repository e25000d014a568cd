// The doctor's findings, printed as they are made: sections of labelled lines.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace opencudart::cli {

class Report {
 public:
  void heading(std::string_view title);
  static void fact(std::string_view label, std::string_view text);
  void problem(std::string_view text, const std::vector<std::string>& advice);

  [[nodiscard]] int problems() const { return problems_; }

 private:
  bool is_empty_ = true;
  int problems_ = 0;
};

}  // namespace opencudart::cli
