#include "driver_layer/cpp/modules/compiler_log.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace opencudart::driver::detail {
namespace {

using Severity = Diagnostic::Severity;

constexpr std::array<std::pair<std::string_view, Severity>, 4> labels{{{"info", Severity::info},
                                                                       {"warning", Severity::warning},
                                                                       {"error", Severity::error},
                                                                       {"fatal", Severity::fatal}}};

std::string_view without_margins(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

// What stands before the first colon may give a line, a severity or both:
//   ptxas application ptx input, line 5; error   : Unknown symbol '%r1'
//   PTX line 5: expected ';'
Diagnostic parse_line(std::string_view text, Severity otherwise) {
  Diagnostic parsed{.severity = otherwise, .message = std::string{text}};
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return parsed;
  const std::string_view head = without_margins(text.substr(0, colon));

  constexpr std::string_view line_mark = " line ";
  if (const std::size_t mark = head.rfind(line_mark); mark != std::string_view::npos) {
    std::from_chars(head.begin() + mark + line_mark.size(), head.end(), parsed.line);
  }
  const auto* label = std::ranges::find_if(labels, [&](const auto& it) { return head.ends_with(it.first); });
  if (label != labels.end()) parsed.severity = label->second;
  if (label != labels.end() || parsed.line != 0) parsed.message = without_margins(text.substr(colon + 1));
  return parsed;
}

}  // namespace

std::vector<Diagnostic> parse_log(std::string_view log, Severity otherwise) {
  std::vector<Diagnostic> messages;
  while (!log.empty()) {
    const std::string_view line = log.substr(0, log.find('\n'));
    log.remove_prefix(std::min(line.size() + 1, log.size()));
    if (const auto text = without_margins(line); !text.empty())
      messages.push_back(parse_line(text, otherwise));
  }
  return messages;
}

}  // namespace opencudart::driver::detail
