// lcov's format for coverage, as far as we write it.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>

namespace opencudart::cpu::checkers {

struct FileCoverage {
  struct Function {
    uint32_t line = 0;
    uint64_t count = 0;
  };

  std::map<std::string, Function> functions;
  std::map<uint32_t, uint64_t> lines;
  std::map<std::array<uint32_t, 3>, uint64_t> branches;  // By line, branch and side.

  void add_function(const std::string& name, uint32_t line, uint64_t count) {
    functions.try_emplace(name, Function{line}).first->second.count += count;
  }
};

using Tracefile = std::map<std::string, FileCoverage>;

void merge_into(Tracefile& all, std::string_view text);
[[nodiscard]] std::string to_text(const Tracefile& all);

}  // namespace opencudart::cpu::checkers
