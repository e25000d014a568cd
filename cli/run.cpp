#include "cli/run.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/settings/settings.hpp"
#include "cli/failure.hpp"
#include "cli/inspect/needs.hpp"
#include "cli/inspect/program.hpp"
#include "cli/linking.hpp"
#include "cli/loader_lists.hpp"
#include "cli/options.hpp"
#include "cli/outputs.hpp"
#include "cli/preload/protocol.hpp"
#include "cli/shell.hpp"

namespace opencudart::cli {
namespace fs = std::filesystem;
namespace {

using settings::warn;

// Returns the versions that it links dynamically.
Majors examine_binary(const Installation& installation, const fs::path& binary) {
  const Needs needs = needs_of(binary);
  for (const auto& [file, major, is_ours] : needs.static_runtimes) {
    if (is_ours) continue;
    warn(
        fmt::format("{} has NVIDIA's CUDA {} runtime linked in statically, where opencudart cannot reach it.",
                    file.native(), major));
    for (const std::string& line : relink_advice(installation, major, file)) warn(line);
  }
  return needs.majors;
}

Majors examine(const Installation& installation, const fs::path& program,
               const std::vector<std::string>& command) {
  const WithoutPreloadLibrary for_now;
  if (gains_privileges(program)) {
    warn(fmt::format("{} runs with raised privileges, so it ignores preloading and opencudart's settings.",
                     program.native()));
  }
  if (const auto python = python_environment_of(program)) {
    // Beside another framework, the script may well not use the one that is out of reach.
    if (python->frameworks.size() == 1) examine_binary(installation, python->frameworks.front());
    return majors_of(*python);
  }

  Majors majors = examine_binary(installation, program);
  if (!majors.empty()) return majors;
  // It may be a wrapper, as in `mpirun -n 2 ./app`. That guess is good for a warning, but not to choose by.
  const auto wrapped = std::find_if(command.begin() + 1, command.end(), [](const std::string& word) {
    return word.find('/') != std::string::npos && find_program(word);
  });
  if (wrapped != command.end()) examine_binary(installation, *wrapped);
  return {};
}

// With nothing to go by, all of them. The preloaded library then has the choice made for each program that a
// script goes on to start.
Majors choose(const Installation& installation, std::optional<int> chosen, const Majors& needed,
              const std::string& program) {
  if (chosen) {
    if (!needed.empty() && !needed.contains(*chosen)) {
      warn(fmt::format("{} needs CUDA {}, so with --cuda {} its calls will not reach opencudart.", program,
                       *needed.begin(), *chosen));
    }
    return {*chosen};
  }
  Majors served;
  for (const int major : needed) {
    if (installation.majors().contains(major)) {
      served.insert(major);
    } else {
      warn(fmt::format("{} needs CUDA {}, and this opencudart serves {}. {}", program, major,
                       installation.describe_majors(), missing_major_advice(major)));
    }
  }
  return served.empty() ? installation.majors() : served;
}

[[noreturn]] void become(std::vector<std::string> command) {
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(), [](std::string& word) { return word.data(); });
  execvp(arguments.front(), arguments.data());

  const int error = errno;
  std::string message = fmt::format("cannot run {}: {}", command.front(), std::strerror(error));
  if (error == ENOENT && find_program(command.front())) {
    message += " (the file is there, but its interpreter is not)";
  } else if (error == ENOENT && find_program("./" + command.front())) {
    message += fmt::format(" (for the one in this folder, write ./{})", command.front());
  }
  throw Failure(error == ENOENT ? ExitStatus::not_found : ExitStatus::cannot_execute, message);
}

}  // namespace

void run(const Installation& installation, const Request& request) {
  const auto& [command, chosen_major, outputs] = request;
  if (cpu_driver_is_chosen() && !exists(installation.cpu_driver())) {
    throw Failure(ExitStatus::own_failure,
                  fmt::format("the CPU driver is not at {}", installation.cpu_driver().native()));
  }
  const std::optional<fs::path> program = find_program(command.front());
  if (!program) become(command);  // For execvp to say what is wrong.

  const Majors needed = examine(installation, *program, command);
  direct_the_loader(installation.for_the_loader(),
                    choose(installation, chosen_major, needed, command.front()));
  // For a program whose own default options hide those of the preloaded library.
  if (variable("ASAN_OPTIONS").find(preload::address_sanitizer_option) == std::string::npos)
    prepend_to_variable("ASAN_OPTIONS", preload::address_sanitizer_option);
  std::ranges::for_each(outputs, start_afresh);
  become(command);
}

}  // namespace opencudart::cli
