// A message for the user: a headline, and lines of detail under it.
#pragma once

#include <memory>
#include <span>

#include "base/findings/finding.hpp"
#include "diagnostics/events/stack.hpp"
#include "diagnostics/events/text.hpp"
#include "diagnostics/output/output.hpp"

namespace opencudart::diagnostics {

// All text must be printable already.
struct Report {
  enum class Tone { fault, notice };

  template <typename... Values>
  void line(fmt::format_string<const Values&...> format, const Values&... values) {
    details += "\n  ";
    append(details, format, values...);
  }

  void stack(std::span<const Frame> frames);

  Tone tone;
  std::string headline;
  std::string details;
  std::optional<findings::Kind> kind;  // If `opencudart check` counts it.
  std::vector<findings::Place> places;
};

class Reporter {
 public:
  explicit Reporter(std::unique_ptr<Output> output);

  void send(const Report& report) const;

  // One short line. It takes no lock and allocates nothing.
  void send_from_signal_handler(std::string_view headline) const;

 private:
  Log log_;
  bool may_use_colour_;
};

}  // namespace opencudart::diagnostics
