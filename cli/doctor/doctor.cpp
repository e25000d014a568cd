#include "cli/doctor/doctor.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/settings/kinds.hpp"
#include "base/settings/unknown_variables.hpp"
#include "base/text/cuda_version.hpp"
#include "cli/doctor/program_check.hpp"
#include "cli/inspect/program.hpp"
#include "cli/loader_lists.hpp"
#include "cli/options.hpp"
#include "cli/shell.hpp"
#include "takeover/inspect/linkage.hpp"

namespace opencudart::cli {
namespace fs = std::filesystem;
namespace {

// A library need not be executable, nor on PATH.
fs::path file_named(const std::string& name) {
  if (std::error_code absent; fs::is_regular_file(name, absent)) {
    return name.find('/') == std::string::npos ? "./" + name : name;
  }
  if (const std::optional<fs::path> program = find_program(name)) return *program;
  throw Failure(ExitStatus::bad_usage, fmt::format("there is no program or library {}", name));
}

void describe_installation(const Installation& installation, Report& report) {
  report.heading("opencudart " OPENCUDART_VERSION);
  for (const int major : installation.majors()) {
    const std::optional<ElfFile> file = ElfFile::open(installation.runtime(major));
    const std::optional<int> version = file ? takeover::version_of_ours(*file) : std::nullopt;
    const std::string folder = installation.runtime_folder(major);
    if (version) {
      Report::fact("CUDA " + cuda_version_text(*version), folder);
    } else {
      report.problem(fmt::format("the runtime in {} is not this opencudart's", folder),
                     {"Install it again."});
    }
  }
}

void check_variables(const Installation& installation, Report& report) {
  for (const Option& option : options()) {
    const std::string value = variable(option.variable.c_str());
    if (settings::trimmed(value).empty()) continue;
    Report::fact("setting", option.variable + '=' + value);
    if (const std::string fault = option.fault_of(installation, value); !fault.empty())
      report.problem(fmt::format("{}: {}", option.variable, fault),
                     {"Correct it: the runtime will ignore it."});
  }
  for (const settings::UnknownVariable& unknown : settings::unknown_variables())
    report.problem(unknown.message(), {"Correct its name, or unset it."});
}

}  // namespace

ExitStatus doctor(const Installation& installation, const std::vector<std::string>& programs) {
  std::vector<fs::path> files(programs.size());
  std::ranges::transform(programs, files.begin(), file_named);

  Report report;
  describe_installation(installation, report);
  check_variables(installation, report);
  const WithoutPreloadLibrary for_now;
  const Machine machine = examine_machine(installation, report);
  for (const fs::path& file : files) ProgramCheck{installation, machine, report}.examine(file);

  const int problems = report.problems();
  report.heading(problems == 0 ? "No problems."
                               : fmt::format("{} problem{}.", problems, problems == 1 ? "" : "s"));
  return problems == 0 ? ExitStatus::success : ExitStatus::problems_found;
}

}  // namespace opencudart::cli
