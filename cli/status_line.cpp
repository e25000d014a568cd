#include "cli/status_line.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <tuple>

#include "base/threads/signals.hpp"
#include "cli/shell.hpp"

namespace opencudart::cli {
namespace {

// Each sequence saves the cursor with ESC 7, and puts it back with ESC 8.
constexpr std::string_view release_last_row = "\0337\033[r\033[999H\033[2K\0338";
// A resized terminal has dropped the region, and the line may be anywhere under the cursor.
constexpr std::string_view release_after_resize = "\0337\033[r\0338\033D\0337\r\033[J\0338\033[A";
// If the cursor is on the last row, this scrolls by one. Elsewhere it does nothing.
constexpr std::string_view leave_last_row = "\033D\033[A";

// After a resize, the line must go before the program writes over it.
constexpr std::array signals{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGABRT, SIGWINCH};

constinit std::array<struct sigaction, signals.size()> earlier_actions{};
constinit std::atomic<bool> is_shown = false;
constinit winsize size_when_shown{};

winsize terminal_size() {
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  return size;
}

bool is_resized() {
  const winsize size = terminal_size();
  return size.ws_row != size_when_shown.ws_row || size.ws_col != size_when_shown.ws_col;
}

// In one piece, which the terminal never mixes with the program's writes.
void send(std::string_view text) { std::ignore = write(STDERR_FILENO, text.data(), text.size()); }

// Safe in a signal handler.
void erase() {
  if (!is_shown.exchange(false)) return;
  send(is_resized() ? release_after_resize : release_last_row);
  lockf(STDERR_FILENO, F_ULOCK, 0);
  for (size_t index = 0; index < signals.size(); ++index)
    sigaction(signals[index], &earlier_actions[index], nullptr);
}

void erase_and_pass_on(int signal) {
  const int earlier_errno = errno;
  erase();
  std::raise(signal);
  errno = earlier_errno;
}

void erase_at_signals() {
  struct sigaction action{};
  action.sa_handler = erase_and_pass_on;
  action.sa_flags = SA_RESTART;
  sigfillset(&action.sa_mask);
  for (size_t index = 0; index < signals.size(); ++index)
    sigaction(signals[index], &action, &earlier_actions[index]);
}

// A debugger, a pager or an editor reads single keys, and wants the whole screen. A CI job may have a
// terminal, but its log is a file. The lock keeps two commands from sharing the row.
bool terminal_is_free() {
  const std::string kind = variable("TERM");
  termios modes{};
  return !kind.empty() && kind != "dumb" && variable("CI").empty() && tcgetpgrp(STDERR_FILENO) == getpgrp() &&
         tcgetattr(STDERR_FILENO, &modes) == 0 && (modes.c_lflag & ICANON) != 0 &&
         terminal_size().ws_row > 2 && terminal_size().ws_col > 1 && lockf(STDERR_FILENO, F_TLOCK, 0) == 0;
}

}  // namespace

StatusLine::~StatusLine() {
  const DeferredSignals while_erasing;
  erase();
}

void StatusLine::update(std::string_view text) {
  const Clock::time_point now = Clock::now();
  if (now < next_) return;
  next_ = now + std::chrono::milliseconds{200};
  const DeferredSignals while_drawing;
  if (!terminal_is_free()) return erase();

  const bool is_new = !is_shown.exchange(true);
  if (is_new) {
    size_when_shown = terminal_size();
    erase_at_signals();
  }
  const auto seconds = std::chrono::duration_cast<std::chrono::seconds>(now - start_).count();
  std::string line = fmt::format("opencudart {}:{:02}  {}", seconds / 60, seconds % 60, text);
  // Each byte must fill one column.
  std::ranges::replace_if(line, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  line.resize(std::min<size_t>(line.size(), size_when_shown.ws_col - 1));
  send(fmt::format("{}\0337\033[1;{}r\033[{}H\033[0;2m{}\033[K\033[m\0338", is_new ? leave_last_row : "",
                   size_when_shown.ws_row - 1, size_when_shown.ws_row, line));
}

}  // namespace opencudart::cli
