#include "diagnostics/output/timeline_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <optional>

#include "base/settings/output_formats.hpp"
#include "diagnostics/output/size_limit.hpp"

namespace opencudart::diagnostics {
namespace {

constexpr std::string_view closing = settings::timeline_closing;

// A lock of the process's own, which a forked child cannot prolong.
void set_lock(int descriptor, short type) {
  struct flock whole_file{.l_type = type, .l_whence = SEEK_SET};
  while (fcntl(descriptor, F_SETLKW, &whole_file) != 0 && errno == EINTR) {
  }
}

bool write_at(int descriptor, std::string_view text, off_t offset) {
  while (!text.empty()) {
    const ssize_t written = pwrite(descriptor, text.data(), text.size(), offset);
    if (written <= 0) return false;
    text.remove_prefix(written);
    offset += written;
  }
  return true;
}

// Where its events end, which is 0 for an empty file. Nothing if it is not a timeline of ours.
std::optional<off_t> end_of_events(int descriptor) {
  const off_t size = lseek(descriptor, 0, SEEK_END);
  if (size <= 0) return 0;
  std::array<char, closing.size()> tail{};
  const off_t end = size - std::ssize(tail);
  const bool is_read = end > 0 && pread(descriptor, tail.data(), tail.size(), end) > 0;
  return is_read && std::string_view{tail.data(), tail.size()} == closing ? std::optional{end} : std::nullopt;
}

// `text` is a whole timeline. Returns errno, or 0.
int write_events(int descriptor, std::string& text, off_t end) {
  if (end != 0) {
    text.erase(0, settings::timeline_opening.size());
  } else {
    text.erase(settings::timeline_opening.size(), 1);  // The first event's comma.
  }
  if (write_at(descriptor, text, end)) return 0;
  const int error = errno;
  // There is no more room: keep what it held.
  if (ftruncate(descriptor, end) == 0 && end != 0) write_at(descriptor, closing, end);
  return error;
}

}  // namespace

// Nothing allocates while the file is locked: an exception would leave other processes waiting.
void add_to_timeline(Output& output, std::string_view events) {
  std::string text = std::string{settings::timeline_opening}.append(events).append(closing);
  const SizeLimitMuted muted;
  const int descriptor = output.file().descriptor();
  if (descriptor < 0) return output.complain_of_errno();

  set_lock(descriptor, F_WRLCK);
  const std::optional<off_t> end = end_of_events(descriptor);
  const int error = end ? write_events(descriptor, text, *end) : 0;
  set_lock(descriptor, F_UNLCK);

  errno = error;
  if (error != 0) output.complain_of_errno();
  if (!end) output.complain("something else has written to it");
}

}  // namespace opencudart::diagnostics
