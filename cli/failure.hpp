// What stops the command, and the exit status that says so.
#pragma once

#include <stdexcept>
#include <string>

namespace opencudart::cli {

// The last three are those of env and timeout, which leave the low numbers to the program that they run.
enum class ExitStatus {
  success = 0,
  problems_found = 1,
  bad_usage = 2,
  own_failure = 125,
  cannot_execute = 126,
  not_found = 127,
};

// what() is one line for the user.
class Failure : public std::runtime_error {
 public:
  Failure(ExitStatus status, const std::string& message) : std::runtime_error(message), status_(status) {}
  [[nodiscard]] ExitStatus status() const { return status_; }

 private:
  ExitStatus status_;
};

}  // namespace opencudart::cli
