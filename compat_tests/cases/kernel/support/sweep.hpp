// Runs a table of instruction forms, each on the same samples of operands, and records a line for each form.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "compat_tests/cases/kernel/support/device_program.hpp"
#include "compat_tests/cases/kernel/support/operands.hpp"
#include "compat_tests/cases/kernel/support/patterns.hpp"

namespace corpus {

inline constexpr std::string_view operand_names = "abcefgijkmnotuvw";

// Judges the results of a form that the manual gives a bound for, not exact bits: counts those outside it.
using Judge =
    std::function<std::size_t(const std::vector<Column>& operands, const std::vector<Column>& results)>;

// A thread takes one sample; a block has 128 threads.
//
// `pattern` is expanded as a shell does. Anything after a space is a note that only goes into the label.
// `signature` is "RESULTS = OPERANDS", a list of OperandType each, where T is the form's last suffix, U the
// one before it, and W is T at twice the width. `code` is PTX in which $ stands for the form and $T for T.
// Without it, the form gets all results and operands in order, and some lanes of the last warps skip it. It
// may use:
//   a, b, c, e, f, g...          the operands, in order; there is no operand d
//   d0, d1...                    the results
//   sample, lane                 the thread's number in the grid and in its warp
//   in_global, in_shared, in_local   addresses of 64 aligned bytes of the thread's own, in those state spaces
//   to_global, to_shared, to_local   the same as generic addresses
//   p, q, h, r, s, x, y          scratch registers: two predicates, one of 16 bits, two of 32 and two of 64
class Sweep {
 public:
  // `declarations` come first in the module, and `directives` before each kernel's body.
  explicit Sweep(std::string declarations = "", Target target = {}, std::string directives = "")
      : declarations_{std::move(declarations)},
        target_{std::move(target)},
        directives_{std::move(directives)} {}

  // The forms are recorded as a digest of their results.
  void add(std::string_view pattern, std::string_view signature, std::string_view code = "");
  // The forms are recorded as the number of results that `judge` rejects.
  void add_bounded(std::string_view pattern, std::string_view signature, const Judge& judge,
                   std::string_view code = "");

  // Which of two NaNs a double-precision result carries follows the order that the assembler gives the
  // operands.
  void ignore_nan_payloads() { ignores_payloads_ = true; }

  void run() const;

  struct Form {
    std::string label;
    std::vector<std::string> results;
    std::vector<std::string> operands;
    std::string code;
    Judge judge;
  };

 private:
  std::string declarations_;
  Target target_;
  std::string directives_;
  std::vector<Form> forms_;
  bool ignores_payloads_ = false;
};

}  // namespace corpus
