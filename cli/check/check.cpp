#include "cli/check/check.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "base/files/read_file.hpp"
#include "base/findings/log.hpp"
#include "base/findings/progress.hpp"
#include "base/settings/output_formats.hpp"
#include "base/settings/settings.hpp"
#include "cli/check/child.hpp"
#include "cli/check/sarif.hpp"
#include "cli/status_line.hpp"

namespace opencudart::cli {
namespace {

using findings::Log;
using findings::Progress;

// They would hide a use after free, or what a copy reads.
constexpr std::array speed_ups{settings::fast.variable, settings::no_queue.variable,
                               settings::sleep_on_wait.variable, settings::copy_threads.variable};

std::string make_log() {
  std::string path = absolute(std::filesystem::temp_directory_path()) / "opencudart-check-XXXXXX";
  const int file = mkstemp(path.data());
  // A write to a mapped hole would be fatal on a full disk.
  const std::array<char, sizeof(Progress)> zeros{};
  if (file < 0 || write(file, zeros.data(), zeros.size()) != std::ssize(zeros))
    throw Failure(ExitStatus::own_failure, fmt::format("cannot make {}: {}", path, std::strerror(errno)));
  close(file);
  return path;
}

std::string status_of(const Progress& progress) {
  const uint64_t kernels = progress.kernels;
  const uint64_t blocks = progress.blocks;
  if (blocks == 0) return fmt::format("{} kernel{} checked", kernels, kernels == 1 ? "" : "s");
  const std::string name(progress.name.begin(), std::find(progress.name.begin(), progress.name.end(), '\0'));
  return fmt::format("checking kernel {}, block {} of {}: {}", kernels, progress.blocks_started.load(),
                     blocks, name);
}

Ending run_with_status(const Installation& installation, const Request& request, const std::string& log) {
  const Progress* progress = Progress::in_log(log.c_str());
  StatusLine status;
  return run_in_child([&] { run(installation, request); },
                      [&] { status.update(progress != nullptr ? status_of(*progress) : "checking"); });
}

std::string places_of(const findings::Finding& finding) {
  std::vector<std::string> names;
  for (const findings::Place& place : finding.places) {
    std::string name =
        fmt::format("{}:{}", std::filesystem::path{place.file}.filename().native(), place.line);
    if (!place.file.empty() && std::ranges::count(names, name) == 0) names.push_back(std::move(name));
  }
  return names.empty() ? finding.headline.substr(0, 100) : fmt::format("{}", fmt::join(names, " and "));
}

findings::Finding summary_of(const Log& log, const Ending& ending) {
  findings::Finding summary;
  size_t suppressed = 0;
  bool lacks_lines = false;
  for (const auto& [finding, is_suppressed, count] : log.entries) {
    suppressed += is_suppressed ? 1 : 0;
    if (is_suppressed) continue;
    summary.lines.push_back(fmt::format("{:<15}{:>12}  {}", name_of(finding.kind),
                                        count == 1 ? "once" : fmt::format("{} times", count),
                                        places_of(finding)));
    lacks_lines |=
        std::ranges::any_of(finding.places, [](const findings::Place& it) { return it.file.empty(); });
  }
  const size_t count = summary.lines.size();
  summary.headline = count == 0 ? "no findings" : fmt::format("{} finding{}", count, count == 1 ? "" : "s");
  if (suppressed != 0) summary.headline += fmt::format(", and {} suppressed", suppressed);
  if (lacks_lines) summary.lines.emplace_back("For source lines, build with nvcc -g -lineinfo.");
  if (!log.has_launches) summary.lines.emplace_back("No kernel ran.");
  summary.lines.insert(summary.lines.end(), log.unchecked.begin(), log.unchecked.end());
  if (ending.signal != 0)
    summary.lines.push_back(fmt::format("The program was ended by a signal: {}.", strsignal(ending.signal)));
  return summary;
}

void write_sarif(const Log& log) {
  const auto destination = settings::read(settings::check_sarif);
  if (!destination || destination->place != settings::Destination::Place::file) return;
  const std::string path = settings::expand_file_name(destination->path);
  std::string obstacle = obstacle_to_output(path, settings::OutputFormat::sarif, settings::Extent::whole);
  if (obstacle.empty() &&
      !(std::ofstream{path} << to_sarif(log, std::filesystem::current_path()) << std::flush))
    obstacle = "cannot be written";
  if (!obstacle.empty())
    throw Failure(ExitStatus::own_failure,
                  fmt::format("there is no SARIF log in {}, which {}", path, obstacle));
}

}  // namespace

bool suits_check(std::string_view variable) {
  return variable != settings::driver.variable && std::ranges::count(speed_ups, variable) == 0;
}

ExitStatus check(const Installation& installation, const Request& request) {
  std::ranges::for_each(speed_ups, unsetenv);
  setenv(settings::copy_threads.variable, "0", 1);
  // To name a kind that needs a flag of its own is to ask for it.
  const auto kinds = settings::peek(settings::check_kinds).value_or(findings::KindFilter::by_default);
  if (kinds[static_cast<size_t>(findings::Kind::leak)]) setenv(settings::leaks.variable, "1", 0);
  if (kinds[static_cast<size_t>(findings::Kind::nan)]) setenv(settings::cpu_trap_nan.variable, "1", 0);

  const std::string path = make_log();
  setenv(findings::log_variable, path.c_str(), 1);
  const Ending ending = run_with_status(installation, request, path);
  const Log log = Log::parse(read_file(path).erase(0, sizeof(Progress)));
  unlink(path.c_str());
  unsetenv(findings::log_variable);

  const bool has_not_started = ending.status >= static_cast<int>(ExitStatus::own_failure) &&
                               ending.status <= static_cast<int>(ExitStatus::not_found);
  if (!has_not_started || log.has_launches || !log.entries.empty())
    findings::write_report(summary_of(log, ending));
  write_sarif(log);
  const int exit_code = settings::read(settings::check_exit_code).value_or(1);
  if (exit_code != 0 && !std::ranges::all_of(log.entries, &Log::Entry::is_suppressed))
    return static_cast<ExitStatus>(exit_code);
  if (ending.signal != 0) end_by(ending.signal);
  return static_cast<ExitStatus>(ending.status);
}

}  // namespace opencudart::cli
