#include "cli/outputs.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/files/output_file.hpp"
#include "base/settings/output_formats.hpp"
#include "base/settings/settings.hpp"
#include "cli/failure.hpp"

namespace opencudart::cli {
namespace fs = std::filesystem;
namespace {

struct NamedOutput {
  std::string source;  // The flag or the variable.
  fs::path file;
};

// The runtime locks the files that it has open, so a file that cannot be locked is another rank's, as under
// mpirun.
class ExclusiveUse {
 public:
  explicit ExclusiveUse(const fs::path& file) {
    std::error_code absent;
    if (is_regular_file(file, absent)) descriptor_ = open(file.c_str(), O_WRONLY | O_CLOEXEC);
    is_held_ = descriptor_ >= 0 && (flock(descriptor_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK);
  }
  ExclusiveUse(const ExclusiveUse&) = delete;
  ExclusiveUse& operator=(const ExclusiveUse&) = delete;
  ~ExclusiveUse() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  [[nodiscard]] bool is_held() const { return is_held_; }
  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  int descriptor_ = -1;
  bool is_held_ = false;
};

// Then the shell has already emptied it, or was asked not to.
bool is_redirection(const fs::path& file) {
  std::error_code unreadable;
  return std::ranges::any_of(fs::directory_iterator{"/proc/self/fd", unreadable},
                             [&](const fs::path& descriptor) {
                               return FileId::of(descriptor.c_str()).is(FileId::of(file.c_str()));
                             });
}

// Where the file will be made, even through a link that leads nowhere yet.
fs::path final_place(fs::path file) {
  constexpr int most_links = 40;  // As in the kernel.
  std::error_code ignored;
  for (int links = 0; links < most_links && is_symlink(file, ignored); ++links)
    file = file.parent_path() / read_symlink(file, ignored);
  const fs::path place = weakly_canonical(absolute(file), ignored);
  return place.empty() ? file : place;
}

// Outputs can share a terminal, a pipe and the file behind stdout or stderr.
bool would_clash(const fs::path& one, const fs::path& other) {
  const FileId file = FileId::of(one.c_str());
  if (!file.exists()) return final_place(one) == final_place(other);
  return is_regular_file(one) && standard_descriptor_of(file) < 0 && file.is(FileId::of(other.c_str()));
}

bool is_one_for_each_process(std::string_view name) {
  for (size_t at = 0; (at = name.find('%', at)) != std::string_view::npos; at += 2) {
    if (name.substr(at, 2) == "%p") return true;
  }
  return false;
}

[[noreturn]] void refuse_output(const NamedOutput& output, const std::string& obstacle) {
  const bool may_be_the_program = output.source.starts_with("--") && is_regular_file(output.file) &&
                                  access(output.file.c_str(), X_OK) == 0;
  throw Failure(
      ExitStatus::bad_usage,
      fmt::format("{}: will not write {}, which {}{}", output.source, output.file.lexically_normal().native(),
                  obstacle, may_be_the_program ? " (is the FILE before the program missing?)" : ""));
}

}  // namespace

std::vector<fs::path> check_outputs(const std::set<std::string>& flags) {
  std::vector<NamedOutput> checked;
  std::vector<fs::path> to_empty;
  for (const auto* setting : {&settings::trace, &settings::timeline, &settings::report,
                              &settings::cpu_coverage, &settings::check_sarif}) {
    const auto destination = setting->kind.parse(settings::detail::text_of(setting->variable));
    if (!destination || destination->place != settings::Destination::Place::file) continue;
    const bool is_flag = flags.contains(setting->flag);
    const NamedOutput output{is_flag ? setting->flag : setting->variable,
                             settings::expand_file_name(destination->path)};
    for (const NamedOutput& other : checked) {
      if (would_clash(output.file, other.file)) refuse_output(output, "is also the file of " + other.source);
    }
    checked.push_back(output);

    // A variable's file is only added to: the variable may be from an outer run, which is still going.
    const bool replaces =
        is_flag && !is_one_for_each_process(destination->path) && !is_redirection(output.file);
    const std::optional<ExclusiveUse> use =
        replaces ? std::make_optional<ExclusiveUse>(output.file) : std::nullopt;
    const bool empties = use && use->is_held();
    const std::string obstacle = obstacle_to_output(
        output.file, setting->kind.format, empties ? settings::Extent::whole : settings::Extent::start);
    if (!obstacle.empty()) refuse_output(output, obstacle);
    if (empties) to_empty.push_back(output.file);
  }
  return to_empty;
}

void start_afresh(const fs::path& output) {
  if (const ExclusiveUse use{output}; use.is_held() && ftruncate(use.descriptor(), 0) != 0)
    settings::warn(fmt::format("cannot empty {}: {}", output.native(), std::strerror(errno)));
}

}  // namespace opencudart::cli
