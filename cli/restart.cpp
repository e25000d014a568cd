#include "cli/restart.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "cli/failure.hpp"
#include "cli/inspect/needs.hpp"
#include "cli/loader_lists.hpp"
#include "cli/preload/protocol.hpp"
#include "cli/shell.hpp"

namespace opencudart::cli {
namespace {

Majors majors_used_by(const std::filesystem::path& program) {
  const WithoutPreloadLibrary for_now;
  if (const auto python = python_environment_of(program)) return majors_of(*python);
  return majors_of(program);
}

void choose_runtime_for(const char* file) {
  const Installation installation = Installation::own();
  const Majors used = majors_used_by(std::filesystem::absolute(file));
  if (std::ranges::find_first_of(used, installation.majors()) != used.end()) keep_only(installation, used);
}

}  // namespace

void restart(const char* file, char** arguments) {
  // Both are saved before either is shortened.
  for (const char* list : preload::loader_lists) {
    if (std::getenv(list) != nullptr)
      setenv(fmt::format("{}{}", preload::saved_prefix, list).c_str(), variable(list).c_str(), 1);
  }
  try {
    choose_runtime_for(file);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the program can run with both.
  }
  execv(file, arguments);
  throw Failure(ExitStatus::cannot_execute, fmt::format("cannot run {}: {}", file, std::strerror(errno)));
}

}  // namespace opencudart::cli
