// Where in a Python program a call was made.
#pragma once

#include <compare>
#include <string>
#include <vector>

namespace opencudart::diagnostics {

struct PythonFrame {
  std::wstring function;
  std::wstring file;
  int line;

  bool operator==(const PythonFrame&) const = default;
  std::strong_ordering operator<=>(const PythonFrame&) const = default;
};

// The calling thread's, innermost first: those of the program's own files or, if it has none there, those of
// its packages. Equal stacks are one object, which lasts. Null unless the thread runs CPython 3.9 to 3.14.
const std::vector<PythonFrame>* python_stack();

}  // namespace opencudart::diagnostics
