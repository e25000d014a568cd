#include "runtime/diagnostics/timeline_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <tuple>

#include "runtime/diagnostics/size_limit.hpp"

namespace opencudart::runtime {
namespace {

constexpr std::string_view file_start = R"({"traceEvents":[)";
constexpr std::string_view closing = "\n],\"otherData\":{\"writer\":\"opencudart\"}}\n";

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

// Where its events end, or 0 if the file is not a timeline of ours.
off_t end_of_events(int descriptor) {
  std::array<char, closing.size()> tail{};
  const off_t end = lseek(descriptor, -static_cast<off_t>(tail.size()), SEEK_END);
  const bool is_read = end >= 0 && pread(descriptor, tail.data(), tail.size(), end) > 0;
  return is_read && std::string_view{tail.data(), tail.size()} == closing ? end : 0;
}

}  // namespace

// Nothing allocates while the file is locked: an exception would leave other processes waiting.
void add_to_timeline(OutputFile& file, std::string_view events) {
  std::string text = std::string{file_start}.append(events).append(closing);
  const SizeLimitMuted muted;
  const int descriptor = file.descriptor();
  set_lock(descriptor, F_WRLCK);

  const off_t end = end_of_events(descriptor);
  if (end != 0) {
    text.erase(0, file_start.size());
  } else {
    text.erase(file_start.size(), 1);  // The first event's comma.
    std::ignore = ftruncate(descriptor, 0);
  }
  const bool is_written = write_at(descriptor, text, end);
  const int error = errno;
  if (!is_written && ftruncate(descriptor, end) == 0 && end != 0)
    write_at(descriptor, closing, end);  // There is no more room: keep what it held.
  set_lock(descriptor, F_UNLCK);

  errno = error;
  if (!is_written) file.complain();
}

}  // namespace opencudart::runtime
