#include "base/settings/output_formats.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <memory>

#include "base/files/output_file.hpp"

namespace opencudart::settings {
namespace {

// In the pattern, # stands for a number. A line that a full disk has cut short need match only as far as it
// goes.
bool starts_like(std::string_view line, std::string_view pattern, bool is_cut) {
  for (const char wanted : pattern) {
    if (line.empty()) return is_cut;
    const size_t length = wanted == '#' ? std::min(line.find_first_not_of("0123456789"), line.size())
                                        : (line.front() == wanted ? 1 : 0);
    if (length == 0) return false;
    line.remove_prefix(length);
  }
  return true;
}

bool is_line_of(OutputFormat format, std::string_view line, bool is_first) {
  const bool is_cut = !is_first && !line.ends_with('\n');
  const auto is_like = [&](std::string_view pattern) { return starts_like(line, pattern, is_cut); };
  if (format == OutputFormat::trace) return is_like("#:#:#.# [#:#] ") || is_like("crashed during  [#:#] ");
  return is_like("opencudart[#]: ") || (!is_first && (line == "\n" || is_like("  ")));
}

// Only the start of a line is kept, since a file of the user's may be one line of many gigabytes.
bool holds_lines(std::FILE* file, OutputFormat format, Extent extent) {
  std::array<char, 1024> part{};
  bool is_first = true;
  for (bool starts_a_line = true; std::fgets(part.data(), part.size(), file) != nullptr; is_first = false) {
    const std::string_view text = part.data();
    if (text.empty() || (starts_a_line && !is_line_of(format, text, is_first))) return false;
    if (extent == Extent::start) return true;
    starts_a_line = text.ends_with('\n');
  }
  return !is_first && std::ferror(file) == 0;
}

bool reads_as(std::FILE* file, std::string_view expected) {
  std::string text(expected.size(), '\0');
  return std::fread(text.data(), 1, text.size(), file) == text.size() && text == expected;
}

bool holds_timeline(std::FILE* file, Extent extent) {
  constexpr std::string_view first_event =
      "\n"
      R"({"ph":"M","name":"process_name","pid":)";
  if (!reads_as(file, timeline_opening) || !reads_as(file, first_event)) return false;
  return extent == Extent::start ||
         (std::fseek(file, -std::ssize(timeline_closing), SEEK_END) == 0 && reads_as(file, timeline_closing));
}

// Another tool's coverage may have been added to ours.
bool holds_coverage(std::FILE* file) {
  if (!reads_as(file, coverage_opening)) return false;
  for (std::array<char, 1024> part{}; std::fgets(part.data(), part.size(), file) != nullptr;) {
    const std::string_view line = part.data();
    if (line.starts_with("TN:") && line != coverage_opening) return false;
  }
  return true;
}

bool holds(std::FILE* file, OutputFormat format, Extent extent) {
  switch (format) {
    case OutputFormat::timeline: return holds_timeline(file, extent);
    case OutputFormat::coverage: return holds_coverage(file);
    case OutputFormat::sarif: return reads_as(file, sarif_opening);
    default: return holds_lines(file, format, extent);
  }
}

}  // namespace

std::string expand_file_name(std::string_view name) {
  std::string path;
  while (!name.empty()) {
    const bool is_escape = name.starts_with("%p") || name.starts_with("%%");
    path += name.starts_with("%p") ? std::to_string(getpid()) : std::string{name.front()};
    name.remove_prefix(is_escape ? 2 : 1);
  }
  return path;
}

std::string obstacle_to_output(const std::string& path, OutputFormat format, Extent extent) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || S_ISCHR(status.st_mode)) return "";
  if (S_ISDIR(status.st_mode)) return "is a folder";
  if (S_ISBLK(status.st_mode)) return "is a disk";

  const std::string needs_file = fmt::format("and a {} needs a file", noun_for(format));
  if (!S_ISREG(status.st_mode)) return is_made_of_lines(format) ? "" : "is a pipe or a socket, " + needs_file;
  if (standard_descriptor_of({status.st_dev, status.st_ino}) >= 0)
    return is_made_of_lines(format) ? "" : "is the program's stdout or stderr, " + needs_file + " of its own";
  if (status.st_size == 0) return "";

  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file{std::fopen(path.c_str(), "re"), std::fclose};
  if (!file) return fmt::format("is not empty, and cannot be read: {}", std::strerror(errno));
  if (holds(file.get(), format, extent)) return "";
  return fmt::format("holds something other than an earlier {}", noun_for(format));
}

}  // namespace opencudart::settings
