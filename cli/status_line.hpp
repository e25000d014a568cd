// A line that shows how long work is going, on the last row of the terminal behind stderr. That row is taken
// out of the terminal's scrolling region, so other processes can go on writing above it.
#pragma once

#include <chrono>
#include <string_view>

namespace opencudart::cli {

// There is one at a time. It is erased when it is destroyed, and before a signal ends or stops the process.
class StatusLine {
 public:
  StatusLine() = default;
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine();

  // Call it often. It shows the time so far and the text, once the work has proved long, and only for as long
  // as the terminal is free for it.
  void update(std::string_view text);

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now();
  Clock::time_point next_ = start_ + std::chrono::seconds{2};
};

}  // namespace opencudart::cli
