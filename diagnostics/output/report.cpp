#include "diagnostics/output/report.hpp"

#include <unistd.h>

#include <array>
#include <cstdlib>

namespace opencudart::diagnostics {

void Report::stack(std::span<const Frame> frames) {
  constexpr size_t most_frames = 8;
  constexpr size_t longest_name = 100;  // Templates run to thousands.
  for (const Frame& frame : frames.first(std::min(frames.size(), most_frames))) {
    line("  in {:.{}}{} at {}{}", frame.function.empty() ? "?" : frame.function, longest_name,
         frame.function.size() > longest_name ? "..." : "", frame.folder, frame.place);
  }
}

Reporter::Reporter(std::unique_ptr<Output> output) : log_{std::move(output), "%v"} {
  const char* no_colour = std::getenv("NO_COLOR");
  may_use_colour_ = no_colour == nullptr || *no_colour == '\0';
}

void Reporter::send(const Report& report) const {
  if (report.kind && findings::is_checking()) {
    findings::Finding finding{.kind = *report.kind, .headline = report.headline, .places = report.places};
    for (const std::string_view line : settings::split(report.details, "\n")) {
      if (!line.empty()) finding.lines.emplace_back(line);
    }
    findings::report(finding);
    return findings::flush_counts();
  }
  const bool in_colour = may_use_colour_ && isatty(log_.file().descriptor()) != 0;
  const char* colour = report.tone == Report::Tone::fault ? "\033[1;31m" : "\033[1;36m";
  log_.write(fmt::format("{}opencudart[{}]:{} {}{}", in_colour ? colour : "", getpid(),
                         in_colour ? "\033[0m" : "", report.headline, report.details));
}

void Reporter::send_from_signal_handler(std::string_view headline) const {
  std::array<char, 256> line{};
  const auto* end =
      fmt::format_to_n(line.data(), line.size(), "opencudart[{}]: {}\n", getpid(), headline).out;
  log_.file().write({line.data(), end});
}

}  // namespace opencudart::diagnostics
