#include "cli/run.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/settings/driver_choice.hpp"
#include "base/settings/settings.hpp"
#include "cli/failure.hpp"
#include "cli/inspect/needs.hpp"
#include "cli/inspect/program.hpp"
#include "cli/loader_lists.hpp"
#include "cli/options.hpp"
#include "cli/outputs.hpp"
#include "cli/preload/protocol.hpp"
#include "cli/python_packages.hpp"
#include "cli/shell.hpp"
#include "takeover/inspect/plan.hpp"

namespace opencudart::cli {
namespace fs = std::filesystem;
namespace {

using settings::warn;

// Nothing of ours gets into such a program, so it cannot be told of as it loads.
void check_is_within_reach(const Installation& installation, const fs::path& program) {
  const std::string_view flag = takeover::flag_that_needs_our_runtime(/*has_interposer=*/false);
  const auto tell = [&](const std::string& message) {
    if (!flag.empty()) throw Failure(ExitStatus::own_failure, message);
    warn(message);
  };
  if (gains_privileges(program)) {
    tell(fmt::format("{} runs with raised privileges, so it ignores preloading and {}.", program.native(),
                     flag.empty() ? "opencudart's settings" : flag));
  }
  const std::optional<ElfFile> file = ElfFile::open(program);
  if (file && file->is_cut_short()) {
    throw Failure(ExitStatus::cannot_execute,
                  fmt::format("cannot run {}: the file is damaged, or has been cut short", program.native()));
  }
  const auto plan = file && file->is_linked_statically()
                        ? takeover::plan_for(*file, installation.folder(), flag)
                        : std::nullopt;
  if (plan && plan->obstacle) tell(takeover::message_for(program.native(), *plan, *plan->obstacle, flag));
}

Majors majors_needed_by(const fs::path& program) {
  const WithoutPreloadLibrary for_now;
  const auto python = python_environment_of(program);
  return python ? majors_of(*python) : majors_of(program);
}

// With nothing to go by, all of them. The preloaded library then has the choice made for each program that a
// script goes on to start.
Majors choose(const Installation& installation, std::optional<int> chosen, const Majors& needed,
              const std::string& program) {
  if (chosen) {
    if (!needed.empty() && !needed.contains(*chosen)) {
      warn(fmt::format("{} needs CUDA {}, so it will not use the runtime that --cuda {} chooses.", program,
                       *needed.begin(), *chosen));
    }
    return {*chosen};
  }
  Majors served = needed;  // Takeover tells of the others as they load.
  std::erase_if(served, [&](int major) { return !installation.majors().contains(major); });
  return served.empty() ? installation.majors() : served;
}

// NVTX serves one tool.
void ask_for_nvtx_ranges(const Installation& installation) {
  constexpr const char* tool = "NVTX_INJECTION64_PATH";
  const fs::path other = variable(tool);
  if (!diagnostics_are_on() || !exists(installation.interposer())) return;
  if (other.empty() || other.filename() == installation.interposer().filename()) {
    setenv(tool, installation.interposer().c_str(), 1);
  } else {
    warn(fmt::format("the timeline will have no NVTX ranges, since {} gives them to {}", tool,
                     other.native()));
  }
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

  check_is_within_reach(installation, *program);
  const Majors needed = majors_needed_by(*program);
  const Installation for_the_loader = installation.for_the_loader();
  direct_the_loader(for_the_loader, choose(installation, chosen_major, needed, command.front()));
  // For a program whose own default options hide those of the preloaded library.
  if (variable("ASAN_OPTIONS").find(preload::address_sanitizer_option) == std::string::npos)
    prepend_to_variable("ASAN_OPTIONS", preload::address_sanitizer_option);
  if (cpu_driver_is_chosen()) prepare_python_packages(for_the_loader);
  if (settings::peek(settings::timeline)) ask_for_nvtx_ranges(for_the_loader);
  // A module that is never loaded would have none of its kernels listed.
  if (settings::peek(settings::cpu_coverage)) setenv("CUDA_MODULE_LOADING", "EAGER", 1);
  std::ranges::for_each(outputs, start_afresh);
  become(command);
}

}  // namespace opencudart::cli
