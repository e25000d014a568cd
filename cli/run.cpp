#include "cli/run.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "cli/failure.hpp"
#include "cli/inspect/linkage.hpp"
#include "cli/inspect/program.hpp"
#include "cli/inspect/python.hpp"
#include "cli/linking.hpp"
#include "cli/options.hpp"
#include "cli/shell.hpp"
#include "settings/settings.hpp"

namespace opencudart::cli {
namespace fs = std::filesystem;
namespace {

using settings::warn;

// What can be learnt about a command before it runs.
struct Needs {
  Majors majors;
  bool has_address_sanitizer = false;
};

void warn_of_nvidias_copy(const Installation& installation, const fs::path& file, int major) {
  warn(fmt::format("{} has NVIDIA's CUDA {} runtime linked in statically, where opencudart cannot reach it.",
                   file.native(), major));
  for (const std::string& line : relink_advice(installation, major, file)) warn(line);
}

Needs examine_binary(const Installation& installation, const fs::path& program) {
  if (!ElfFile::open(program)) return {};
  std::vector<fs::path> files = libraries_of(program).found;
  files.insert(files.begin(), program);

  Needs needs;
  for (const fs::path& path : files) {
    const std::optional<ElfFile> file = ElfFile::open(path);
    if (!file) continue;
    const auto [kind, major] = linkage_of(*file);
    if (kind == Linkage::Kind::dynamic) needs.majors.insert(major);
    if (kind == Linkage::Kind::nvidias_inside) warn_of_nvidias_copy(installation, path, major);
    needs.has_address_sanitizer |= file->soname().starts_with("libasan.so");
  }
  return needs;
}

Needs examine_python(const Installation& installation, const PythonEnvironment& python) {
  // Beside another framework, the script may well not use the one that is out of reach.
  if (python.frameworks.size() == 1) examine_binary(installation, python.frameworks.front());
  Needs needs;
  for (const fs::path& runtime : python.runtimes) {
    if (const auto major = major_of_runtime(runtime.filename().native())) needs.majors.insert(*major);
  }
  return needs;
}

Needs examine(const Installation& installation, const fs::path& program,
              const std::vector<std::string>& command) {
  if (gains_privileges(program)) {
    warn(fmt::format("{} runs with raised privileges, so it ignores preloading and opencudart's settings.",
                     program.native()));
  }
  if (const auto python = python_environment_of(program)) return examine_python(installation, *python);

  Needs needs = examine_binary(installation, program);
  if (!needs.majors.empty()) return needs;
  // It may be a wrapper, as in `mpirun -n 2 ./app`. That guess is good for a warning, but not to choose by.
  const auto wrapped = std::find_if(command.begin() + 1, command.end(), [](const std::string& word) {
    return word.find('/') != std::string::npos && find_program(word);
  });
  if (wrapped != command.end()) {
    needs.has_address_sanitizer |= examine_binary(installation, *wrapped).has_address_sanitizer;
  }
  return needs;
}

// With nothing to go by, all of them. Each has its own SONAME and symbol version, so whatever a script goes
// on to start binds to the right one, and the other is never called.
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

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

void prepend(const char* name, const std::string& item) {
  const std::string_view rest = variable(name);
  setenv(name, rest.empty() ? item.c_str() : fmt::format("{}:{}", item, rest).c_str(), 1);
}

// The user's libraries stay ahead of ours, since they may wrap the runtime or need to be first, but only as
// far as another runtime.
void preload(const std::vector<std::string>& ours) {
  std::vector<std::string> list = split(variable("LD_PRELOAD"), " :");
  std::erase_if(list, [&](const std::string& library) { return std::ranges::count(ours, library) != 0; });
  const auto other_runtime = std::ranges::find_if(
      list, [](const fs::path& library) { return library.filename().native().starts_with("libcudart.so"); });
  list.insert(other_runtime, ours.begin(), ours.end());
  setenv("LD_PRELOAD", fmt::format("{}", fmt::join(list, ":")).c_str(), 1);
}

// Preloading wins over a program's RPATH, which LD_LIBRARY_PATH does not. The search path is for the names
// that are no SONAME: dlopen("libcudart.so").
void direct_the_loader(const Installation& installation, const Majors& majors) {
  std::vector<std::string> libraries;
  for (const int major : majors) libraries.push_back(installation.runtime(major));
  if (cpu_driver_is_chosen()) libraries.push_back(installation.cpu_driver());
  preload(libraries);
  std::for_each(libraries.rbegin(), libraries.rend(),
                [](const fs::path& library) { prepend("LD_LIBRARY_PATH", library.parent_path()); });
}

// The runtime only appends, so that the processes of a run can share a file, and locks the files that it has
// open. A locked one is another rank's, as under mpirun. One that is also our stdout or stderr is the
// shell's.
void start_afresh(const fs::path& output) {
  std::error_code absent;
  if (!is_regular_file(output, absent) || equivalent(output, "/proc/self/fd/1", absent) ||
      equivalent(output, "/proc/self/fd/2", absent)) {
    return;
  }
  const int file = open(output.c_str(), O_WRONLY | O_CLOEXEC);
  if (file < 0) return;  // The runtime will warn.
  const bool is_in_use = flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  if (!is_in_use && ftruncate(file, 0) != 0)
    warn(fmt::format("cannot empty {}: {}", output.native(), std::strerror(errno)));
  close(file);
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

  const Needs needs = examine(installation, *program, command);
  direct_the_loader(installation.for_the_loader(),
                    choose(installation, chosen_major, needs.majors, command.front()));
  // The sanitizer refuses to start behind a preloaded library, for fear that it replaces malloc. Ours do not.
  if (needs.has_address_sanitizer) prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
  std::ranges::for_each(outputs, start_afresh);
  become(command);
}

}  // namespace opencudart::cli
