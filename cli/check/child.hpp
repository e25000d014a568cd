// Runs the program in a process of its own, so that the command can speak after it.
#pragma once

#include <functional>

namespace opencudart::cli {

struct Ending {
  int status = 0;
  int signal = 0;  // If one ended it.
};

// `become` does not return, and an exception from it goes on in the child. Signals that are sent to the
// command are passed on. `meanwhile` is called a few times a second.
Ending run_in_child(const std::function<void()>& become, const std::function<void()>& meanwhile);

// As the program ended, but with no core dump of the command's.
[[noreturn]] void end_by(int signal);

}  // namespace opencudart::cli
