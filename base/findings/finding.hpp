// A mistake that was found in the program, and the way by which it reaches the user.
#pragma once

#include <atomic>
#include <vector>

#include "base/findings/kind.hpp"

namespace opencudart::findings {

struct Place {
  std::string function;
  std::string file;  // Empty if it is unknown.
  unsigned line = 0;
};

// From "/home/main.cu:31". Any other text names no file.
Place place_in(std::string function, std::string_view file_and_line);

// All text must be printable already.
struct Finding {
  Kind kind = Kind::fault;
  std::string headline;
  std::vector<std::string> lines;
  std::string kernel;
  std::vector<Place> places;  // The first is where it was noticed.
  std::string subject;        // With the headline, this tells findings apart whose places are unknown.

  // The headline after `prefix`, and the lines under it.
  [[nodiscard]] std::string text(std::string_view prefix = "opencudart: ") const;
};

// How often a finding has occurred. It lasts as long as the process.
using Count = std::atomic<uint64_t>;

// Whether the process runs under `opencudart check`.
bool is_checking();
bool is_wanted(Kind kind);

// Tells the user, unless the finding is filtered out or suppressed, or its places have had one of its kind.
// It counts this occurrence, and the caller may count further ones. Under a debugger, a new finding stops the
// program.
Count& report(const Finding& finding);

// Both write where the reports go, with nothing kept or counted. The second also stops for a debugger.
void write_report(const Finding& finding);
void show(const Finding& finding);

// For the summary. `what` is a whole sentence, and is said once.
void note_unchecked(std::string_view what);
void note_launch();

// Passes on the counts that have grown. The process may end at any time after that.
void flush_counts();

}  // namespace opencudart::findings
