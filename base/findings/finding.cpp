#include "base/findings/finding.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <csignal>

#include "base/files/output_file.hpp"
#include "base/findings/log.hpp"
#include "base/findings/suppressions.hpp"
#include "base/settings/output_formats.hpp"
#include "base/settings/settings.hpp"
#include "base/threads/fork_safe_locks.hpp"
#include "base/threads/published.hpp"
#include "base/threads/tracer.hpp"

namespace opencudart::findings {
namespace {

constexpr size_t most_findings = 1000;

enum class Lock { findings, count };

struct Counted {
  Count count = 1;
  uint64_t logged = 1;
  bool is_logged = false;
};

struct Reporter {
  Reporter();

  std::optional<OutputFile> output;
  bool is_shared_file = false;
  std::optional<OutputFile> log;
  KindFilter::Value kinds = settings::read(settings::check_kinds).value_or(KindFilter::by_default);
  settings::NameFilter::Value kernels =
      settings::read(settings::check_kernels).value_or(settings::NameFilter::Value{});
  std::optional<Suppressions> suppressions;

  // Guarded by the lock.
  std::map<uint64_t, Counted> counts;
  size_t shown = 0;
  std::set<std::string, std::less<>> unchecked;
};

Reporter::Reporter() {
  using enum settings::Destination::Place;
  const auto destination = settings::peek(settings::report).value_or(settings::Destination::Value{});
  const std::string path = settings::expand_file_name(destination.path);
  if (destination.place == file &&
      obstacle_to_output(path, settings::OutputFormat::report, settings::Extent::start).empty())
    is_shared_file = output.emplace(path, O_WRONLY | O_APPEND).descriptor() >= 0;
  if (!is_shared_file && destination.place != nowhere)
    output.emplace(destination.place == standard_output ? STDOUT_FILENO : STDERR_FILENO);

  // These come only from tools that have been asked for.
  kinds.set(static_cast<size_t>(Kind::nan)).set(static_cast<size_t>(Kind::leak));
  if (const std::string_view name = settings::detail::text_of(log_variable); !name.empty())
    log.emplace(std::string{name}, O_WRONLY | O_APPEND);
  if (const auto chosen = settings::read(settings::check_suppressions)) suppressions.emplace(*chosen);
}

Reporter& reporter() {
  static constinit Published<Reporter> instance;
  return instance.get(std::make_unique<Reporter>);
}

std::unique_lock<std::mutex> locked() {
  return std::unique_lock{ForkSafeLocks<Lock>::mutex_of(Lock::findings)};
}

uint64_t id_of(const Finding& finding) {
  std::set<std::string> parts;
  for (const Place& place : finding.places)
    parts.insert(place.file.empty() ? finding.headline + finding.subject
                                    : fmt::format("{}:{}", place.file, place.line));
  std::string key{name_of(finding.kind)};
  for (const std::string& part : parts) key += '\n' + part;
  return std::hash<std::string>{}(parts.empty() ? key + finding.headline + finding.subject : key);
}

void stop_for_debugger() {
  const std::string debugger = name_of_tracer();
  if (debugger.find("gdb") != std::string::npos || debugger.find("lldb") != std::string::npos)
    std::raise(SIGTRAP);
}

}  // namespace

Place place_in(std::string function, std::string_view file_and_line) {
  Place place{std::move(function)};
  const size_t colon = file_and_line.rfind(':');
  const std::string_view line = file_and_line.substr(colon + 1);
  if (colon != std::string_view::npos &&
      std::from_chars(line.data(), line.data() + line.size(), place.line).ec == std::errc{})
    place.file = file_and_line.substr(0, colon);
  return place;
}

std::string Finding::text(std::string_view prefix) const {
  std::string whole = fmt::format("{}{}\n", prefix, headline);
  for (const std::string& line : lines) whole += fmt::format("  {}\n", line);
  return whole;
}

bool is_checking() {
  static const bool has_log = !settings::detail::text_of(log_variable).empty();
  return has_log;
}

bool is_wanted(Kind kind) { return reporter().kinds[static_cast<size_t>(kind)]; }

void write_report(const Finding& finding) {
  Reporter& to = reporter();
  if (to.output)
    to.output->write(to.is_shared_file ? finding.text(fmt::format("opencudart[{}]: ", getpid()))
                                       : finding.text());
}

void show(const Finding& finding) {
  write_report(finding);
  stop_for_debugger();
}

Count& report(const Finding& finding) {
  static constinit Count ignored = 0;
  Reporter& to = reporter();
  const std::string_view kernel = std::string_view{finding.kernel}.substr(0, finding.kernel.find('(', 1));
  const bool is_chosen = finding.kernel.empty() || to.kernels.admits(kernel);
  if (!is_wanted(finding.kind) || !is_chosen) return ignored;
  const bool is_suppressed = to.suppressions && to.suppressions->covers(finding);
  const uint64_t id = id_of(finding) + (is_suppressed ? 1 : 0);

  auto lock = locked();
  const auto [entry, is_new] = to.counts.try_emplace(id);
  Counted& counted = entry->second;
  if (!is_new) ++counted.count;
  if (!is_new) return counted.count;
  const bool is_too_many = !is_suppressed && ++to.shown > most_findings;
  counted.is_logged = to.log && !is_too_many;
  if (counted.is_logged) to.log->write(finding_record(id, finding, is_suppressed));
  lock.unlock();

  if (is_too_many) {
    note_unchecked("Findings past the first 1,000 of a process were left out.");
  } else if (!is_suppressed) {
    show(finding);
  }
  return counted.count;
}

void note_unchecked(std::string_view what) {
  Reporter& to = reporter();
  const auto lock = locked();
  if (to.log && !to.unchecked.contains(what))
    to.log->write(unchecked_record(*to.unchecked.emplace(what).first));
}

void note_launch() {
  static constinit std::atomic<bool> is_noted = false;
  if (Reporter& to = reporter(); to.log && !is_noted.exchange(true)) to.log->write(launch_record);
}

void flush_counts() {
  Reporter& to = reporter();
  std::string records;
  const auto lock = locked();
  for (auto& [id, counted] : to.counts) {
    const uint64_t count = counted.count;
    if (counted.is_logged && count != counted.logged) records += count_record(id, count - counted.logged);
    counted.logged = count;
  }
  if (to.log && !records.empty()) to.log->write(records);
}

}  // namespace opencudart::findings
