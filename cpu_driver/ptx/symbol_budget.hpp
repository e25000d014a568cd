// Counts what a parser makes against a limit. A few bytes of text can stand for hundreds in memory, so the
// limit on the text's size is not enough.
#pragma once

#include <fmt/core.h>

#include "cpu_driver/ptx/lexer.hpp"

namespace opencudart::cpu::ptx {

class SymbolBudget {
 public:
  // Worded as "a function" has more than so many "statements".
  SymbolBudget(std::string_view owner, size_t limit, std::string_view things)
      : owner_(owner), things_(things), limit_(limit) {}

  void spend(const Lexer& lexer, size_t count = 1) {
    spent_ += count;
    if (spent_ > limit_) lexer.fail(fmt::format("{} has more than {} {}", owner_, limit_, things_));
  }

 private:
  std::string_view owner_;
  std::string_view things_;
  size_t limit_;
  size_t spent_ = 0;
};

}  // namespace opencudart::cpu::ptx
