#include "runtime/diagnostics/timeline_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <tuple>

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

}  // namespace

void add_to_timeline(OutputFile& file, std::string_view events) {
  const int descriptor = file.descriptor();
  set_lock(descriptor, F_WRLCK);

  std::string text(closing.size(), '\0');
  off_t end = lseek(descriptor, -static_cast<off_t>(closing.size()), SEEK_END);
  if (end >= 0 && pread(descriptor, text.data(), text.size(), end) > 0 && text == closing) {
    text = events;
  } else {
    end = 0;
    std::ignore = ftruncate(descriptor, 0);
    text = std::string{file_start}.append(events.substr(1));
  }
  if (!write_at(descriptor, text.append(closing), end)) {
    file.complain();
    if (ftruncate(descriptor, end) == 0 && end != 0)
      write_at(descriptor, closing, end);  // The disk is full: keep what it held.
  }
  set_lock(descriptor, F_UNLCK);
}

}  // namespace opencudart::runtime
