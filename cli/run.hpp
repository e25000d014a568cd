// opencudart run: starts a program on our runtime.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/installation.hpp"

namespace opencudart::cli {

struct Request {
  std::vector<std::string> command;
  std::optional<int> major;
  std::vector<std::filesystem::path> outputs;  // Files that should hold this run alone.
};

// Becomes the program, so that the streams, the signals and the exit status are its own. The settings are
// already in the environment. Throws Failure if the program cannot be started.
[[noreturn]] void run(const Installation& installation, const Request& request);

}  // namespace opencudart::cli
