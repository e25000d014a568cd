#include "runtime/diagnostics/report.hpp"

#include <unistd.h>

#include <cstdlib>

#include "settings/settings.hpp"

namespace opencudart::runtime {

void Report::stack(std::span<const Frame> frames) {
  constexpr size_t most_frames = 8;
  constexpr size_t longest_name = 100;  // Templates run to thousands.
  for (const Frame& frame : frames.first(std::min(frames.size(), most_frames))) {
    line("  in {:.{}}{} at {}{}", frame.function.empty() ? "?" : frame.function, longest_name,
         frame.function.size() > longest_name ? "..." : "", frame.folder, frame.place);
  }
}

Reporter::Reporter(const settings::PathOr::Value& target)
    : log_{Log::open(settings::report.variable, target, "%v")} {
  if (!log_) log_ = Log::open(settings::report.variable, {.is_keyword = true}, "%v");
  const char* no_colour = std::getenv("NO_COLOR");
  in_colour_ = isatty(log_->descriptor()) != 0 && (no_colour == nullptr || *no_colour == '\0');
}

void Reporter::send(const Report& report) const {
  const char* colour = report.tone == Report::Tone::fault ? "\033[1;31m" : "\033[1;36m";
  log_->write(fmt::format("{}opencudart[{}]:{} {}{}", in_colour_ ? colour : "", getpid(),
                          in_colour_ ? "\033[0m" : "", report.headline, report.details));
}

}  // namespace opencudart::runtime
